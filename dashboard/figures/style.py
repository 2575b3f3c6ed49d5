"""The colours and the blank chart that every page starts from.

The hues are near Okabe and Ito's, which colour-blind readers can tell apart, and each one
shows on both the light and the dark background.
"""

from typing import Any

import plotly.graph_objects as go

BLUE, ORANGE, GREEN, PINK = "#2F7FC1", "#E08A1E", "#1B9E77", "#CC79A7"
SKY, RED, VIOLET, GREY = "#56B4E9", "#D55E00", "#8E7CC3", "#8A94A0"

# One colour means one thing on every page.
ANSWER = BLUE  # What the method says: an estimate, an explanation, the debiased list.
CONTRAST = ORANGE  # What it is set against: the raw difference, the reverse, the factual list.
TRUTH = GREEN  # Known truth.
BASELINE = GREY  # Controls, peers, references, and whatever is in the background.
WARNING = RED  # Mistakes, removed things, and values past a threshold.
PAIR = (VIOLET, SKY)  # Two sides of equal standing: treated and control, structure and features.
CATEGORIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, VIOLET, GREY)  # Classes, states and labels.


def category(position: int) -> str:
    """The colour of the class, state or label at `position`."""
    return CATEGORIES[position % len(CATEGORIES)]


def faded(colour: str, opacity: float) -> str:
    """A "#RRGGBB" colour that lets the background through."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


SEQUENTIAL = [[0, faded(BLUE, 0.05)], [1, faded(BLUE, 1)]]

# Plotly's own template is slow to copy, and the page or the report supplies the theme anyway.
_TEMPLATE = {"layout": {"colorway": CATEGORIES}}


def chart(*traces: Any, x: str = "", y: str = "", height: int = 340, **layout: Any) -> go.Figure:
    """A figure of `traces` with the axis titles `x` and `y`. `layout` goes to `update_layout`."""
    figure = go.Figure(
        traces,
        layout={
            "template": _TEMPLATE,
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "xaxis": {"title": {"text": x}, "automargin": True},
            "yaxis": {"title": {"text": y}, "automargin": True},
        },
    )
    return figure.update_layout(layout) if layout else figure
