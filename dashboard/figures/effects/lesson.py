"""The lesson's patients, and its estimates at each strength of confounding."""

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.effects.intervals import rule
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, PAIR, TRUTH, chart, faded
from engine.effects.worlds import LESSON_EFFECT, LESSON_STRENGTHS

_HEIGHT = 280
_SHOWN = 700


def patients(world: pd.DataFrame) -> go.Figure:
    figure = chart(
        x="Severity, as the notes have it",
        y="Health a month later",
        height=_HEIGHT,
        yaxis={"range": [0, 22]},
    )
    for drug, name, colour in zip((1, 0), ("Drug", "No drug"), PAIR, strict=True):
        arm = world[world["drug"] == drug]
        shown = arm[arm.index < _SHOWN]
        figure.add_scatter(
            x=shown["notes"].to_numpy(),
            y=shown["health"].to_numpy(),
            name=f"{name}: mean {arm['health'].mean():.1f}",
            mode="markers",
            marker={"color": faded(colour, 0.7), "size": 6, "symbol": "circle" if drug else "x"},
            hoverinfo="skip",
        )
    return figure


def estimates(table: pd.DataFrame, confounding: float, revealed: bool) -> go.Figure:
    if not revealed:  # The whole line would give the answer away.
        table = table[table["confounding"] == confounding]
    strengths = table["confounding"].to_numpy()
    figure = chart(
        go.Scatter(x=strengths, y=table["raw"], name="Raw difference", line={"color": CONTRAST}),
        x="Confounding",
        y="Effect of the drug on health",
        height=_HEIGHT,
        xaxis={"tickvals": LESSON_STRENGTHS, "range": [-0.15, LESSON_STRENGTHS[-1] + 0.15]},
        yaxis={"range": [-2, 3]},
        shapes=[rule(confounding, faded(BASELINE, 0.25), width=24)],
        showlegend=True,
    )
    if revealed:
        margin = {"array": table["high"] - table["estimate"]}
        line = {"color": ANSWER}
        figure.add_scatter(
            x=strengths, y=table["estimate"], name="Adjusted", line=line, error_y=margin
        )
        line = {"color": TRUTH, "dash": "dash"}
        truth = [LESSON_EFFECT] * len(strengths)
        figure.add_scatter(x=strengths, y=truth, name="Truth", mode="lines", line=line)
    return figure.update_traces(hovertemplate="%{y:.2f}", marker_size=9)
