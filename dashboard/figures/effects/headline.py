"""The histogram of individual effects, the averages beside it, and one row's two outcomes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.effects.intervals import dots, named_rows, rule
from dashboard.figures.effects.units import Units, short
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, PAIR, TRUTH, chart, faded
from engine.effects.result import Estimate

_BINS = 48
_HEIGHT = 290


def histogram(
    effect: np.ndarray,
    units: Units,
    average: Estimate | None = None,
    reference: np.ndarray | None = None,
    truth: np.ndarray | None = None,
) -> go.Figure:
    """Counted here, so that its size does not grow with the rows. Far tails join the end bins."""
    if reference is not None:  # Only its width is of interest.
        reference = reference - reference.mean() + effect.mean()
    shown = [values for values in (effect, reference, truth) if values is not None]
    ends = [np.quantile(values, [0.002, 0.998]) for values in shown]
    ends += [] if average is None else [np.array([average.low, average.high])]
    edges = np.histogram_bin_edges(np.concatenate(ends), _BINS)
    centres = units.factor * (edges[1:] + edges[:-1]) / 2

    def shares(values: np.ndarray) -> np.ndarray:
        return 100 * np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / len(values)

    heights, hover = shares(effect), "%{y:.1f}% of rows near %{x:,.3~r}"
    figure = chart(x=units.axis(), y="Rows (%)", height=_HEIGHT, barmode="overlay", bargap=0.06)
    top = heights.max()
    for values, name, colour in (
        (reference, "If nothing varied", BASELINE),
        (effect, "Estimated effects", ANSWER),
    ):
        if values is not None:
            marker = {"color": faded(colour, 0.75 if values is effect else 0.45)}
            figure.add_bar(x=centres, y=shares(values), name=name, marker=marker)
            top = max(top, shares(values).max())
    if truth is not None:
        line = {"color": TRUTH, "shape": "hvh", "width": 1.5}
        figure.add_scatter(x=centres, y=shares(truth), name="True effects", mode="lines", line=line)
        top = max(top, shares(truth).max())
    figure.update_traces(hovertemplate=hover)
    top = min(top, 2 * heights.max())  # A spike in the reference must not flatten the answer.
    if average is not None:
        figure.add_trace(_average(average, units, 1.07 * top, "Average", ANSWER))
        figure.add_shape(rule(units.factor * average.estimate, ANSWER, "dot", 1.5))
    return figure.update_layout(yaxis_range=[0, 1.15 * top], showlegend=True)


def _average(found: Estimate, units: Units, y: float, name: str, colour: str) -> go.Scatter:
    estimate, low, high = (units.factor * value for value in vars(found).values())
    return go.Scatter(
        x=[estimate],
        y=[y],
        name=name,
        mode="markers",
        marker={"color": colour, "size": 10, "symbol": "diamond"},
        error_x={"array": [high - estimate], "arrayminus": [estimate - low], "color": colour},
        hovertemplate=f"{units.number(found.estimate)} ({units.interval(found)})<extra></extra>",
    )


def averages(adjusted: dict[str, Estimate], raw: Estimate, units: Units) -> go.Figure:
    found = adjusted | {"Raw difference": raw}
    traces = [
        _average(value, units, row, name, ANSWER if name in adjusted else CONTRAST).update(
            mode="markers+text", text=[units.number(value.estimate)], textposition="top center"
        )
        for row, (name, value) in enumerate(found.items())
    ]
    return chart(
        *traces,
        x="Percentage points" if units.question.share else units.axis("Change in"),
        height=_HEIGHT,
        yaxis=named_rows(list(found)),
        shapes=[rule(0)],
        showlegend=False,
    )


def two_outcomes(outcomes: pd.DataFrame, names: list[str], units: Units) -> go.Figure:
    """For each row of `outcomes`, a line from the outcome without treatment to the one with it."""
    title = units.axis("Expected")
    if units.question.share:
        title = f"Chance of {short(units.question.outcome)} (%)"
    figure = chart(x=title, height=150 + 50 * len(names), yaxis=named_rows(names))
    for treated, column in enumerate(("if_control", "if_treated")):
        values = outcomes[column].to_numpy()
        trace = dots(units.factor * values, f"If {units.arm(bool(treated))}", PAIR[1 - treated])
        figure.add_trace(
            trace.update(
                mode="markers+text",
                marker_size=16,
                text=[units.level(value) for value in values],
                textposition="top center" if treated else "bottom center",
                cliponaxis=False,
            )
        )
    for row, (start, end) in enumerate(outcomes[["if_control", "if_treated"]].to_numpy()):
        ends = {"x0": units.factor * start, "x1": units.factor * end, "y0": row, "y1": row}
        figure.add_shape(type="line", line={"color": ANSWER, "width": 3}, layer="below", **ends)
    return figure
