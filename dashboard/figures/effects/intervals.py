"""Estimates with their 95% intervals, one under another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import ANSWER, BASELINE, chart


def rule(x: float, colour: str = BASELINE, dash: str = "solid", width: float = 1) -> dict[str, Any]:
    """A vertical line across a chart."""
    line = {"color": colour, "dash": dash, "width": width}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def named_rows(names: Sequence[str]) -> dict[str, Any]:
    """A y axis of rows 0, 1, … from the top. Names that look alike, or like numbers, stay apart."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names)}
    return ticks | {"range": [len(names) - 0.5, -0.6], "zeroline": False, "fixedrange": True}


def dots(values: Any, name: str, colour: str, symbol: str = "circle") -> go.Scatter:
    """One marker for each of `named_rows`."""
    return go.Scatter(
        x=np.asarray(values),
        y=np.arange(len(values)),
        name=name,
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": 9},
        hovertemplate="%{x:,.4~r}",
    )


def intervals(
    table: pd.DataFrame,
    names: Sequence[str],
    title: str,
    factor: float = 1.0,
    name: str = "Estimate",
    colour: str = ANSWER,
) -> go.Figure:
    """`table` has `estimate`, `low` and `high`. `names` are ready for Plotly."""
    estimate, low, high = factor * table[["estimate", "low", "high"]].to_numpy(float).T
    trace = dots(estimate, name, colour).update(
        error_x={"array": high - estimate, "arrayminus": estimate - low, "color": colour},
        customdata=np.column_stack([low, high]),
        hovertemplate="%{x:,.3~r} (%{customdata[0]:,.3~r} to %{customdata[1]:,.3~r})",
    )
    height = max(260, 90 + 24 * len(names))
    return chart(trace, x=title, height=height, yaxis=named_rows(names), shapes=[rule(0)])
