"""The attention weights, and each branch's share of the decision."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from dashboard.figures import style
from dashboard.figures.classification.quality import (
    FEATURES_COLOUR,
    INK,
    PERCENT,
    STRUCTURE_COLOUR,
    commonest,
    unit_square,
)
from dashboard.text import label
from engine.classification.result import Result, Stability

MOST_POINTS = 1000
WEIGHT_AXIS, SHARE_AXIS = "Attention on structure", "Structure's share of the decision"


def split_bars(names: Sequence[str], structure: Sequence[float], axis: str = "") -> go.Figure:
    """For each name, one bar that structure and features divide between them."""
    parts = (
        ("Structure", np.asarray(structure), STRUCTURE_COLOUR),
        ("Features", 1 - np.asarray(structure), FEATURES_COLOUR),
    )
    return divided_bars(names, parts, axis)


def divided_bars(
    names: Sequence[str], parts: Iterable[tuple[str, np.ndarray, str]], axis: str
) -> go.Figure:
    """For each name, one bar that `parts` fill: each is a title, its fractions and a colour."""
    bars = [
        go.Bar(
            x=values,
            y=list(names),
            name=title,
            orientation="h",
            marker_color=colour,
            text=[f"{value:.0%}" if value > 0.1 else "" for value in values],
            textposition="inside",
            insidetextanchor="middle",
            textfont_color=INK,
            hovertemplate="%{y}, %{fullData.name}: %{x:.1%}<extra></extra>",
        )
        for title, values, colour in parts
    ]
    return style.chart(
        *bars,
        x=axis,
        height=(85 if axis else 45) + 32 * len(names),
        barmode="stack",
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        xaxis={"tickformat": ".0%", "range": [0, 1.01], "visible": bool(axis)},
        yaxis={"type": "category", "autorange": "reversed"},
    )


def overall_bars(result: Result, chosen: np.ndarray | int) -> go.Figure:
    """The mean weights and shares of the `chosen` graphs."""
    means = [float(np.mean(values[chosen])) for values in (result.votes.weight, result.votes.share)]
    return split_bars(["Attention weight", "Share of decision"], means)


def class_bars(result: Result, values: np.ndarray, axis: str) -> go.Figure:
    """The mean of `values` in each class: the true one, or where that is blank the predicted."""
    codes = np.where(result.truth >= 0, result.truth, result.predicted)[result.fresh]
    shown, values = commonest(codes, 12), values[result.fresh]
    names = [label(result.names[code]) for code in shown]
    return split_bars(names, [values[codes == code].mean() for code in shown], axis)


def graph_points(
    result: Result, groups: Mapping[str, tuple[np.ndarray, str]] | None = None, height: int = 320
) -> go.Figure:
    """One point for each graph, in `groups` of {name: (mask, colour)}.

    A point's `customdata` is its graph's position. Training graphs start hidden, because
    both branches know them by heart.
    """
    right = result.predicted == result.truth
    groups = groups or {
        "Training": (result.trained, style.BASELINE),
        "No class given": (~result.trained & ~result.tested, style.PINK),
        "Right": (result.tested & right, style.ANSWER),
        "Wrong": (result.tested & ~right, style.WARNING),
    }
    traces, rate = [], MOST_POINTS / len(right)
    for name, (mask, colour) in groups.items():
        chosen = _sample(np.flatnonzero(mask), max(50, int(rate * mask.sum())))
        if len(chosen):
            traces.append(_points(result, chosen, name, colour))
    # Weights can lie close together, so their axis shows the part in use, but never a sliver.
    weights = result.votes.weight
    span = [max(weights.min() - 0.08, -0.02), min(weights.max() + 0.08, 1.02)]
    return style.chart(
        *traces,
        x=WEIGHT_AXIS,
        y=SHARE_AXIS,
        height=height,
        showlegend=True,
        xaxis={"tickformat": ".0%", "range": span},
        yaxis=PERCENT,
    )


def seed_points(result: Result, stability: Stability) -> go.Figure:
    """Each graph's weight and share under the run's seed, against those under the others."""
    chosen = _sample(np.flatnonzero(result.fresh), MOST_POINTS // 4)
    traces = [
        go.Scatter(
            x=np.tile(values[0, chosen], len(values) - 1),
            y=values[1:, chosen].ravel(),
            mode="markers",
            name=name,
            marker={"color": colour, "size": 6, "opacity": 0.6, "symbol": symbol},
            hovertemplate="%{x:.0%} here, %{y:.0%} under another seed<extra></extra>",
        )
        for name, values, colour, symbol in (
            (SHARE_AXIS, stability.shares, style.CONTRAST, "diamond"),
            (WEIGHT_AXIS, stability.weights, style.ANSWER, "circle"),
        )
    ]
    return unit_square(traces, "This seed", "Other seeds")


def _points(result: Result, chosen: np.ndarray, name: str, colour: str) -> go.Scatter:
    ids, predicted = result.given.index[chosen], result.predicted[chosen]
    texts = [
        f"Graph {label(graph)}, predicted {label(result.names[code])}"
        for graph, code in zip(ids.tolist(), predicted, strict=True)
    ]
    hidden = name == "Training" and not result.trained.all()
    return go.Scatter(
        x=result.votes.weight[chosen],
        y=result.votes.share[chosen],
        mode="markers",
        name=name,
        text=texts,
        customdata=chosen[:, None].tolist(),
        marker={"color": colour, "size": 9, "symbol": "x" if name == "Wrong" else "circle"},
        opacity=0.8,
        unselected={"marker": {"opacity": 0.6}},
        hovertemplate="%{text}<br>Weight %{x:.0%}, share %{y:.0%}<extra></extra>",
        visible="legendonly" if hidden else True,
    )


def _sample(positions: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(positions)[:most])
