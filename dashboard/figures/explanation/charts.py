"""Charts of how faithful explanations are, for one case and for many."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures import style
from dashboard.text import label
from engine.explanation.result import GEM, NEAREST, NO_EDGES, RANDOM

_LINES = {
    GEM: {"color": style.ANSWER, "width": 3},
    NEAREST: {"color": style.CONTRAST, "width": 2},
    RANDOM: {"color": style.BASELINE, "width": 2},
    NO_EDGES: {"color": style.BASELINE, "width": 2, "dash": "dot"},
}
_SHARE = {"range": [0, 1.04], "tickformat": ".0%"}


class Verdict(NamedTuple):
    """What the model says when it is shown some of a case's edges."""

    shown: str
    probability: float  # Of the class that is being explained.
    predicted: str
    colour: str


def verdict_bars(verdicts: Sequence[Verdict], explained: str) -> go.Figure:
    """Each bar has its words above it, which leaves the width of a narrow column to the bar."""
    places = list(range(len(verdicts)))
    bars = go.Bar(
        x=[verdict.probability for verdict in verdicts],
        y=places,
        orientation="h",
        width=0.3,
        marker_color=[verdict.colour for verdict in verdicts],
        hovertemplate="%{x:.1%}<extra></extra>",
    )
    words = [
        {
            "text": f"{v.shown}: <b>{v.probability:.0%}</b>, says <b>{label(v.predicted)}</b>",
            "x": 0,
            "y": place - 0.42,
            "xanchor": "left",
            "showarrow": False,
            "font": {"size": 14},
        }
        for place, v in zip(places, verdicts, strict=True)
    ]
    return style.chart(
        bars,
        x=f"Probability of {label(explained)}",
        height=250,
        margin={"t": 0},
        annotations=words,
        xaxis=_SHARE,
        yaxis={"visible": False, "range": [len(verdicts) - 0.6, -0.7]},
    )


def kept_curves(curves: pd.DataFrame, k: int) -> go.Figure:
    """The share of predictions kept against K, over all the classes in `curves`."""
    totals = curves.assign(hits=curves["kept"] * curves["cases"]).groupby(["method", "k"]).sum()
    shares = totals["hits"] / totals["cases"]
    lines = [
        go.Scatter(
            x=shares[method].index,
            y=shares[method],
            name=method,
            line=line,
            mode="lines+markers" if method == GEM or len(shares[method]) == 1 else "lines",
            hovertemplate="%{y:.0%}",
        )
        for method, line in _LINES.items()
    ]
    mark = {"type": "line", "x0": k, "x1": k, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    return style.chart(
        *lines,
        x="Edges kept (K)",
        y="Predictions kept",
        height=290,
        yaxis=_SHARE,
        hovermode="x unified",
        shapes=[mark | {"line": {"color": style.faded(style.BASELINE, 0.25), "width": 8}}],
    )


def log_odds_histogram(checks: pd.DataFrame) -> go.Figure:
    """How far the predicted class's log-odds fall, on Gem's edges and on random ones."""
    drops = {m: checks["log_odds_drop"][checks["method"] == m] for m in (RANDOM, GEM)}
    edges = np.histogram_bin_edges(pd.concat(drops.values()), 30)
    bars = [
        go.Bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=np.histogram(values, edges)[0],
            name=method,
            marker_color=style.faded(str(_LINES[method]["color"]), 0.7),
            hovertemplate="%{y} near %{x:.1f}",
        )
        for method, values in drops.items()
    ]
    axis = "Log-odds on the whole graph, minus on the K edges"
    return style.chart(*bars, x=axis, y="Cases", height=290, barmode="overlay", bargap=0.05)


def contribution_bars(
    names: Sequence[str], values: np.ndarray, colours: Sequence[str], axis: str, height: int = 330
) -> go.Figure:
    """A bar for each edge, in the order given."""
    places = list(range(len(names)))
    texts = [label(name) for name in names]
    bars = go.Bar(
        x=places,
        y=values,
        marker_color=list(colours),
        customdata=texts,
        hovertemplate="%{customdata}: %{y:.3f}<extra></extra>",
    )
    top = max(0.1, 1.1 * values.max(initial=0))  # Rounding noise must not fill the chart.
    return style.chart(
        bars,
        x="Edge",
        y=axis,
        height=height,
        margin={"t": 10},
        xaxis={"tickvals": places, "ticktext": texts, "tickangle": -60},
        yaxis={"range": [min(-0.05 * top, 1.1 * values.min(initial=0)), top]},
    )


def contest_bars(table: pd.DataFrame) -> go.Figure:
    """Each explainer's share of predictions kept."""
    bars = go.Bar(
        x=table["kept"],
        y=table["method"],
        orientation="h",
        marker_color=[
            style.ANSWER if name.startswith(GEM) else style.BASELINE for name in table["method"]
        ],
        texttemplate="%{x:.0%}",
        textposition="outside",
        hoverinfo="skip",
    )
    return style.chart(
        bars,
        x="Predictions kept",
        height=75 + 35 * len(table),
        xaxis=_SHARE | {"range": [0, 1.1]},
        yaxis={"autorange": "reversed"},
    )
