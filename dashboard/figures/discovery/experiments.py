"""The paper's four experiments."""

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import ANSWER, CONTRAST, chart

MEASURES = {
    "right": "Right",
    "wrong": "Wrong",
    "undecided": "Undecided",
    "named": "Confounders named",
}
_VARIED = {1: "Rows", 2: "Most values a column", 3: "Share confounded", 4: "Rows"}


def experiment(table: pd.DataFrame, number: int, measure: str) -> go.Figure:
    """One experiment's share of pairs that were `measure`, for both variants."""
    traces = []
    for variant, colour in (("recommended", ANSWER), ("published", CONTRAST)):
        rows = table[(table["experiment"] == number) & (table["variant"] == variant)]
        traces.append(
            go.Scatter(
                x=rows["value"],
                y=rows[measure],
                name=variant.capitalize(),
                mode="lines+markers",
                line={"color": colour},
                hovertemplate="%{y:.0%}",
            )
        )
    top = 1.0 if measure == "right" else max(0.1, table[measure].max())
    return chart(
        *traces,
        x=_VARIED[number],
        y=MEASURES[measure],
        height=260,
        yaxis={"range": [-0.03 * top, 1.05 * top], "tickformat": ".0%"},
    )
