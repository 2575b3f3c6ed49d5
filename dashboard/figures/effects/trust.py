"""Overlap, balance, the placebo, and how strong a hidden confounder would have to be."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.effects.intervals import dots, intervals, named_rows, rule
from dashboard.figures.effects.units import Units, short
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, PAIR, WARNING, chart
from engine.effects.result import Overlap, Sensitivity, UsedRows

BALANCED = 0.1
MOST_COVARIATES = 12


def overlap(rows: UsedRows, found: Overlap, units: Units) -> go.Figure:
    figure = chart(
        x="Estimated chance of treatment",
        y="Rows of the arm (%), controls downward",
        barmode="overlay",
        bargap=0.05,
        xaxis={"range": [0, 1], "tickformat": ".0%"},
    )
    for treated, colour in zip((True, False), PAIR, strict=True):
        counts, edges = np.histogram(rows.propensity[rows.treated == treated], 40, (0, 1))
        figure.add_bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=100 * counts / counts.sum(),
            base=0 if treated else -100 * counts / counts.sum(),
            width=0.024,
            name=units.arm(treated),
            marker={"color": colour},
            customdata=counts,
            hovertemplate="%{customdata:,} rows near %{x:.0%}",
        )
    return figure.update_layout(shapes=[rule(end, WARNING, "dot") for end in found.band])


def balance(table: pd.DataFrame) -> go.Figure:
    """The covariates with the widest gaps, whether before weighting or after."""
    widest = table[["before", "after"]].abs().max(axis=1).nlargest(MOST_COVARIATES)
    table = table.loc[widest.index]
    return chart(
        dots(table["before"], "Before", CONTRAST, "circle-open"),
        dots(table["after"], "After weighting", ANSWER),
        x="Treated less control (standard deviations)",
        yaxis=named_rows([short(name) for name in table["covariate"]]),
        shapes=[rule(0), rule(-BALANCED, WARNING, "dot"), rule(BALANCED, WARNING, "dot")],
    )


def placebo(table: pd.DataFrame, units: Units) -> go.Figure:
    names = [f"Placebo {draw}" for draw in table["draw"]]
    figure = intervals(table, names, units.axis(), units.factor, "Adjusted")
    return figure.add_trace(
        dots(units.factor * table["raw"], "Raw difference", CONTRAST, "circle-open")
    )


def sensitivity(found: Sensitivity) -> go.Figure:
    """Along each curve, a·b / (1 − a) is what it is where both shares equal the strength."""
    columns = found.columns
    named = (columns["treatment"] * columns["outcome"]).nlargest(1).index
    widest = np.max(columns[["treatment", "outcome"]].to_numpy(float), axis=0, initial=0)
    right, top = np.clip(np.maximum(1.3 * widest, 2.2 * found.to_zero), 0.02, 1)
    figure = chart(
        x="Share of the treatment that it explains",
        y="Share of the outcome",
        xaxis={"range": [-0.03 * right, right], "tickformat": ".1~%"},
        yaxis={"range": [-0.04 * top, top], "tickformat": ".1~%"},
    )
    shares = right * np.geomspace(1e-4, 1, 120)
    for strength, name, dash in (
        (found.to_zero, "Erases the effect", "solid"),
        (found.to_doubt, "Puts it in doubt", "dot"),
    ):
        if 0 < strength < 1:
            curve = strength**2 / (1 - strength) * (1 - shares) / shares
            line = {"color": WARNING, "dash": dash}
            figure.add_scatter(x=shares, y=curve.clip(0, 2), name=name, line=line, hoverinfo="skip")
    names = [short(name, 20) for name in columns["column"]]
    return figure.add_scatter(
        x=columns["treatment"].to_numpy(),
        y=columns["outcome"].to_numpy(),
        name="Your covariates",
        mode="markers+text",
        marker={"color": BASELINE, "size": 9},
        text=[name if row in named else "" for row, name in enumerate(names)],
        textposition="top right",
        hovertext=names,
        hoverinfo="text+x+y",
    )
