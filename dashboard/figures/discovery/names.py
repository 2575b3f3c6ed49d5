"""What verdicts are called in figures, and their colours."""

from typing import Any

from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, PINK, faded
from dashboard.text import label
from engine.data.ids import text_of

COLOURS = {
    "x_causes_y": ANSWER,
    "y_causes_x": CONTRAST,
    "confounded": PINK,
    "independent": faded(BASELINE, 0.25),
    "unstructured": BASELINE,
    "undecided": BASELINE,
}


def clipped(value: Any, most: int = 18) -> str:
    """A name or value as plain text that fits a figure."""
    text = text_of(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def short(value: Any, most: int = 18) -> str:
    """`clipped`, for a Plotly label."""
    return label(clipped(value, most))


def verdict_name(verdict: str, x: str, y: str) -> str:
    """A verdict or an explanation in a few words, with `x` and `y` as they are given."""
    return {
        "x_causes_y": f"{x} → {y}",
        "y_causes_x": f"{y} → {x}",
        "confounded": "Hidden common cause",
        "independent": "No dependence found",
        "unstructured": "No simple structure",
        "undecided": "Undecided",
    }[verdict]


def state_name(state: int) -> str:
    """States are numbered from 0, as in the downloads."""
    return f"State {state}"
