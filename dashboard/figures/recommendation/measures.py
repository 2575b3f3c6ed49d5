"""Measures over all users: the cost of debiasing, the methods compared, and the lesson's bias."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, TRUTH, chart
from engine.recommendation.tradeoff import COUNTERFACTUAL, K, at_strength


def tradeoff_curves(tradeoff: pd.DataFrame, measure: str, title: str, debias: float) -> go.Figure:
    """Accuracy against `measure`, for both methods, with a ring where the slider stands."""
    curves = [
        go.Scatter(
            x=rows[measure].tolist(),
            y=rows["ndcg"].tolist(),
            customdata=rows["strength"].tolist(),
            name=method,
            mode="lines+markers",
            line={"color": ANSWER}
            if method == COUNTERFACTUAL
            else {"color": BASELINE, "dash": "dot"},
            hovertemplate="strength %{customdata}: %{x:.1%}, NDCG %{y:.4f}",
        )
        for method, rows in tradeoff.groupby("method")
    ]
    marks = [
        go.Scatter(
            x=[point[measure]],
            y=[point["ndcg"]],
            name=name,
            mode="markers",
            marker=marker,
            hoverinfo="skip",
        )
        for name, point, marker in (
            ("Factual", at_strength(tradeoff, 0), {"color": CONTRAST, "size": 11}),
            (
                "The slider",
                at_strength(tradeoff, debias),
                {"color": ANSWER, "size": 17, "symbol": "circle-open", "line": {"width": 3}},
            ),
        )
    ]
    return chart(
        *curves,
        *marks,
        x=title,
        y=f"Accuracy (NDCG@{K})",
        height=350,
        margin={"t": 65},  # The legend takes two rows.
        xaxis={"tickformat": ".3~%"},
    )


def method_intervals(accuracy: pd.DataFrame, measure: str, title: str) -> go.Figure:
    colours = [
        ANSWER if name.endswith("debiased") else CONTRAST if name.endswith("factual") else BASELINE
        for name in accuracy["method"]
    ]
    points = go.Scatter(
        x=accuracy[measure].tolist(),
        y=accuracy["method"].tolist(),
        mode="markers",
        marker={"color": colours, "size": 12},
        error_x={"array": (accuracy[f"{measure}_high"] - accuracy[measure]).tolist()}
        | {"color": BASELINE},
        hovertemplate="%{y}: %{x:.4f}<extra></extra>",
    )
    return chart(points, x=title, height=80 + 32 * len(accuracy), yaxis={"autorange": "reversed"})


def concentration(counts: dict[str, np.ndarray]) -> go.Figure:
    """How much of the log, and of each kind of list, the most frequent items take."""
    colours = {"The log": BASELINE, "Factual lists": CONTRAST, "Debiased lists": ANSWER}
    steps, curves = np.linspace(0, 1, 101) ** 2, []
    for name, each in counts.items():
        shares = np.cumsum([0, *np.sort(each)[::-1]]) / max(each.sum(), 1)
        y = np.interp(steps, np.linspace(0, 1, len(shares)), shares)
        curves.append(go.Scatter(x=steps, y=y, name=name, line_color=colours[name]))
    return chart(
        *curves,
        x="Share of the items, most frequent first",
        y="Share of the rows or places",
        hovermode="x unified",
        xaxis={"tickformat": ".0%"},
        yaxis={"tickformat": ".0%"},
    )


def promoted_bars(lesson: pd.DataFrame, debias: float, revealed: bool) -> go.Figure:
    """The promoted films' share of the log and of the lists, beside their fair share."""
    rows = lesson.set_index("debias")
    shares = {
        "True tastes": (rows["fair_promoted"][0], TRUTH),
        "The log": (rows["logged_promoted"][0], BASELINE),
        "Factual lists": (rows["promoted"][0], CONTRAST),
        "Debiased lists": (rows["promoted"][debias] if revealed else 0, ANSWER),
    }
    values, colours = zip(*shares.values(), strict=True)
    texts = [f"{value:.0%}" for value in values]
    bars = go.Bar(
        x=list(shares),
        y=values,
        marker_color=colours,
        text=texts if revealed else [*texts[:3], "?"],
        textposition="outside",
        textfont_size=15,
        cliponaxis=False,
        hoverinfo="skip",
    )
    return chart(
        bars, y="Share of promoted films", height=270, yaxis={"tickformat": ".0%", "range": [0, 1]}
    )


def appeal_curve(lesson: pd.DataFrame, debias: float) -> go.Figure:
    """How much viewers would truly like their lists, at each strength."""
    strengths = lesson["debias"].tolist()
    best = go.Scatter(
        x=strengths,
        y=lesson["best_appeal"].tolist(),
        name="Lists from the true tastes",
        mode="lines",
        line={"color": TRUTH, "dash": "dash"},
    )
    found = go.Scatter(
        x=strengths,
        y=lesson["appeal"].tolist(),
        name="The model's lists",
        line_color=ANSWER,
        marker_size=[16 if each == debias else 7 for each in strengths],
    )
    return chart(
        best,
        found,
        x="Strength of debiasing",
        y="True chance of a like",
        height=270,
        yaxis={"tickformat": ".0%"},
    )
