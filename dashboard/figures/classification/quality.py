"""How good the predictions are."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures import style
from dashboard.text import label
from engine.classification import scores
from engine.classification.result import FEATURES, FUSED, STRUCTURE, Result

STRUCTURE_COLOUR, FEATURES_COLOUR = style.PAIR
MODEL_COLOURS = {FUSED: style.ANSWER, STRUCTURE: STRUCTURE_COLOUR, FEATURES: FEATURES_COLOUR}
MOST_IN_MATRIX, MOST_CURVES = 15, 6
INK = "#111"  # Text on a bar, in either theme.
PERCENT = {"tickformat": ".0%", "range": [-0.03, 1.03]}


def commonest(codes: np.ndarray, most: int) -> np.ndarray:
    """The `most` commonest of the classes that occur in `codes`, in their own order."""
    counts = np.bincount(codes[codes >= 0])
    return np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))])


def accuracy_bars(table: pd.DataFrame, axis: str, row_height: int = 30) -> go.Figure:
    """One bar with its interval for each row of model, accuracy, low and high."""
    bars = go.Bar(
        x=table["accuracy"],
        y=table["model"],
        orientation="h",
        marker_color=[MODEL_COLOURS.get(name, style.BASELINE) for name in table["model"]],
        error_x=_interval(table),
        texttemplate="%{x:.1%}",
        textposition="inside",
        insidetextanchor="start",
        textfont_color=INK,
        customdata=table[["low", "high"]],
        hovertemplate="%{y}: %{x:.1%} (%{customdata[0]:.0%}–%{customdata[1]:.0%})<extra></extra>",
    )
    return style.chart(
        bars,
        x=axis,
        height=65 + row_height * len(table),
        xaxis={"tickformat": ".0%", "range": [0, 1.02]},
        yaxis={"autorange": "reversed"},
        margin={"t": 5},
    )


def confusion_matrix(result: Result) -> go.Figure:
    """True against predicted class, shaded by each row's shares."""
    truth, predicted = result.truth[result.tested], result.predicted[result.tested]
    counts = scores.confusion(truth, predicted, len(result.classes))
    shown = commonest(np.r_[truth, predicted], MOST_IN_MATRIX)
    names, cells = [label(result.names[code]) for code in shown], counts[np.ix_(shown, shown)]
    squares = go.Heatmap(
        z=cells / np.maximum(counts[shown].sum(axis=1, keepdims=True), 1),
        x=names,
        y=names,
        text=cells,
        hovertemplate="True %{y}, predicted %{x}: %{text} (%{z:.0%})<extra></extra>",
        colorscale=[[0, style.faded(style.ANSWER, 0.08)], [1, style.faded(style.ANSWER, 0.5)]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    # A heatmap's own text ignores the background that shows through, and vanishes on a dark one.
    numbers = go.Scatter(
        x=names * len(names),
        y=np.repeat(names, len(names)).tolist(),
        text=cells.ravel().astype(str).tolist(),
        mode="text",
        textfont_weight="bold",
        hoverinfo="skip",
    )
    edges = [-0.5, len(names) - 0.5]
    return style.chart(
        squares,
        numbers,
        x="Predicted class",
        y="True class",
        height=300,
        xaxis={"type": "category", "range": edges},
        yaxis={"type": "category", "range": edges[::-1], "showgrid": False},
    )


def roc_curves(result: Result) -> go.Figure | None:
    """With two classes, the model and each branch; with more, each class against the rest."""
    truth, votes = result.truth[result.tested], result.votes
    if len(result.classes) == 2:
        models = {FUSED: votes.fused}
        if votes.structure is not None and votes.features is not None:
            models |= {STRUCTURE: votes.structure, FEATURES: votes.features}
        lines = [(name, MODEL_COLOURS[name], 1, chances) for name, chances in models.items()]
    else:
        lines = [
            (label(result.names[code]), style.category(code), code, votes.fused)
            for code in commonest(truth, MOST_CURVES)
        ]
    traces = []
    for name, colour, code, chances in lines:
        if curve := scores.roc(truth == code, chances[result.tested, code]):
            kept = np.unique(np.linspace(0, len(curve.true_positive) - 1, 300).astype(int))
            traces.append(
                go.Scatter(
                    x=curve.false_positive[kept],
                    y=curve.true_positive[kept],
                    mode="lines",
                    name=f"{name}: {curve.area:.2f}",
                    line_color=colour,
                )
            )
    if not traces:
        return None
    legend = {"orientation": "v", "x": 1, "xanchor": "right", "y": 0.03}
    return unit_square(traces, "False positive rate", "True positive rate", legend=legend)


def calibration(result: Result) -> go.Figure:
    """Stated confidence against accuracy."""
    right = (result.predicted == result.truth)[result.tested]
    groups = scores.reliability(result.votes.fused[result.tested].max(axis=1), right)
    points = go.Scatter(
        x=groups["confidence"],
        y=groups["accuracy"],
        mode="lines+markers",
        line_color=style.ANSWER,
        error_y=_interval(groups),
        customdata=groups["graphs"],
        hovertemplate="%{customdata} graphs: %{x:.0%} sure, %{y:.0%} right<extra></extra>",
        showlegend=False,
    )
    return unit_square([points], "Probability given to the predicted class", "Share right")


def loss_curves(losses: pd.DataFrame) -> go.Figure:
    """The network's loss by epoch."""
    looks = {"training": ("Training", style.BASELINE), "validation": ("Validation", style.ANSWER)}
    lines = [
        go.Scatter(x=losses["epoch"], y=losses[column], name=name, line_color=colour)
        for column, (name, colour) in looks.items()
        if column in losses
    ]
    return style.chart(
        *lines, x="Epoch", y="Cross-entropy (nats)", height=300, yaxis={"rangemode": "tozero"}
    )


def _interval(table: pd.DataFrame) -> dict[str, object]:
    above, below = table["high"] - table["accuracy"], table["accuracy"] - table["low"]
    return {"array": above, "arrayminus": below, "color": "#66707C", "thickness": 1.5, "width": 4}


def unit_square(traces: list[go.Scatter], x: str, y: str, **layout: object) -> go.Figure:
    """Percentages against percentages, with a dotted diagonal."""
    line = {"color": style.BASELINE, "dash": "dot", "width": 1}
    diagonal = go.Scatter(
        x=[0, 1], y=[0, 1], mode="lines", line=line, showlegend=False, hoverinfo="skip"
    )
    figure = style.chart(diagonal, *traces, x=x, y=y, height=300, xaxis=PERCENT, yaxis=PERCENT)
    return figure.update_layout(layout)
