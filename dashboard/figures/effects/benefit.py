"""Who benefits: groups, drivers, the rule tree and the Qini curve."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.effects.intervals import dots, intervals, rule
from dashboard.figures.effects.units import Units, short
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, chart, faded
from dashboard.text import label
from engine.effects.result import Estimate


def groups(table: pd.DataFrame, units: Units) -> go.Figure:
    names = [f"{short(row.group)} ({row.rows:,})" for row in table.itertuples()]
    figure = intervals(table, names, units.axis(), units.factor, "Measured")
    return figure.add_trace(
        dots(units.factor * table["predicted"], "Predicted", CONTRAST, "diamond-open")
    )


def drivers(table: pd.DataFrame, units: Units) -> go.Figure:
    table = table.rename(columns={"importance": "estimate"})
    names = [short(name) for name in table["column"]]
    return intervals(table, names, "Rise in the effects' squared error", units.factor**2)


def rule_tree(rules: pd.DataFrame, units: Units) -> go.Figure:
    """From left to right, which leaves room for long conditions."""
    nodes: dict[int, Any] = {row["node"]: row for row in rules.to_dict("records")}
    boxes, x, y = [], [], []

    def place(node: int, depth: int, first_leaf: int) -> tuple[float, int]:
        """The node's height, and the next free row."""
        row, level, free = nodes[node], float(first_leaf), first_leaf + 1
        if not row["leaf"]:
            upper, free = place(2 * node + 1, depth + 1, first_leaf)
            lower, free = place(2 * node + 2, depth + 1, free)
            level = (upper + lower) / 2
            x.extend([depth + 1, depth, depth + 1, None])
            y.extend([upper, level, lower, None])
        found = Estimate(row["estimate"], row["low"], row["high"])
        text = f"{short(row['condition'], 30)}<br><b>{units.number(found.estimate)}</b> "
        boxes.append(
            {
                "x": depth,
                "y": level,
                "text": text + f"({units.interval(found)})",
                "hovertext": f"{label(row['rule'])}: {row['share']:.0%} of rows",
                "showarrow": False,
                "bgcolor": ANSWER if row["leaf"] else "#66707C",
                "font": {"color": "white", "size": 12},
                "borderpad": 5,
            }
        )
        return level, free

    _, leaves = place(0, 0, 0)
    hidden = {"visible": False, "fixedrange": True}
    return chart(
        go.Scatter(x=x, y=y, mode="lines", line={"color": BASELINE}, hoverinfo="skip"),
        height=300,
        annotations=boxes,
        xaxis=hidden | {"range": [-0.4, int(np.log2(max(nodes) + 1)) + 0.6]},
        yaxis=hidden | {"range": [leaves - 0.5, -0.5]},
    )


def qini(gains: pd.DataFrame, top: int, units: Units) -> go.Figure:
    percent = gains["top_percent"].to_numpy()
    gain, low, high = units.factor * gains[["gain", "low", "high"]].to_numpy().T
    return chart(
        go.Scatter(
            x=np.r_[percent, percent[::-1]],
            y=np.r_[low, high[::-1]],
            name="95% interval",
            mode="none",
            fill="toself",
            fillcolor=faded(ANSWER, 0.18),
            hoverinfo="skip",
        ),
        go.Scatter(
            x=percent,
            y=gain,
            name="Most promising first",
            line={"color": ANSWER},
            hovertemplate="Top %{x}%: %{y:,.3~r}<extra></extra>",
        ),
        go.Scatter(
            x=[0, 100],
            y=[0, gain[-1]],
            name="At random",
            mode="lines",
            line={"color": BASELINE, "dash": "dash"},
        ),
        x="Share treated (%)",
        y="Net gain a head" + " (points)" * units.question.share,
        shapes=[rule(top, ANSWER, "dot", 1.5)],
    )
