"""The factual and the debiased list side by side, with a line for each item that is on both."""

import textwrap

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, chart, faded
from dashboard.text import label

ROW = 27  # Pixels.
_SIDES = {
    "factual": (0.0, CONTRAST, "middle left", "debiased"),
    "debiased": (1.0, ANSWER, "middle right", "factual"),
}


def short(name: object, letters: int) -> str:
    """A user's name for a label, cut to about `letters` characters."""
    text = " ".join(str(name).split())
    return label(text if len(text) <= letters else f"{text[: letters - 1]}…")


def side_by_side(moved: pd.DataFrame, k: int, debias: float) -> go.Figure:
    """`moved` is from `one_user.movements`. Each point's first custom value is its item."""
    shown = min(k, len(moved))
    stayed = moved[moved[list(_SIDES)].max(axis=1) <= k]
    change = stayed["factual"] - stayed["debiased"]
    lines = [
        _lines(stayed[change == 0], faded(BASELINE, 0.35)),
        _lines(stayed[change < 0], faded(CONTRAST, 0.6)),
        _lines(stayed[change > 0], faded(ANSWER, 0.6)),
    ]
    titles = [
        (0.08, "right", CONTRAST, "<b>Factual</b>: what the log suggests"),
        (0.92, "left", ANSWER, f"<b>Debiased</b>: at strength {debias:g}"),
    ]
    return chart(
        *lines,
        *(_side(moved, k, side) for side in _SIDES),
        height=ROW * shown + 40,
        showlegend=False,
        dragmode=False,
        margin={"l": 0, "r": 0, "t": 5, "b": 0},
        xaxis={"visible": False, "range": [-2.7, 3.7], "fixedrange": True},
        yaxis={"visible": False, "range": [shown + 0.6, -0.6], "fixedrange": True},
        annotations=[
            {"x": x, "y": -0.1, "xanchor": anchor, "text": text, "showarrow": False}
            | {"font": {"color": colour, "size": 15}}
            for x, anchor, colour, text in titles
        ],
    )


def _lines(rows: pd.DataFrame, colour: str) -> go.Scatter:
    ranks = [y for ends in rows[list(_SIDES)].to_numpy().tolist() for y in (*ends, None)]
    return go.Scatter(
        x=[0.08, 0.92, None] * len(rows),
        y=ranks,
        mode="lines",
        line={"color": colour, "width": 2},
        hoverinfo="skip",
    )


def _side(moved: pd.DataFrame, k: int, side: str) -> go.Scatter:
    x, colour, position, other = _SIDES[side]
    rows = moved[moved[side] <= k]
    alone = (rows[other] > k).tolist()
    texts = []
    for name, rank, there, only_here in zip(
        rows["name"], rows[side], rows[other], alone, strict=True
    ):
        if side == "factual":
            text = (
                f"falls to {there:,} · <b>{short(name, 28)}</b>" if only_here else short(name, 40)
            )
            texts.append(f"{text}  {rank} ")
        else:
            text = f"<b>{short(name, 28)}</b> · was {there:,}" if only_here else short(name, 40)
            texts.append(f" {rank}  {text}")
    names = ["<br>".join(map(label, textwrap.wrap(str(name), 50)[:4])) for name in rows["name"]]
    return go.Scatter(
        x=[x] * len(rows),
        y=rows[side].tolist(),
        mode="markers+text",
        text=texts,
        textposition=position,
        textfont={"size": 14},
        marker={"size": 12, "color": [colour if each else faded(BASELINE, 0.6) for each in alone]},
        customdata=rows.assign(name=names).reset_index().to_numpy().tolist(),
        hovertemplate="%{customdata[3]}<br>factual rank %{customdata[1]:,}, debiased "
        "%{customdata[2]:,}<br>liked by %{customdata[4]:,}<extra></extra>",
        unselected={"marker": {"opacity": 1}},
    )
