"""A pair's verdict as a diagram, the evidence behind it, and how stable it is."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.discovery.names import COLOURS, short, verdict_name
from dashboard.figures.style import ANSWER, BASELINE, category, chart, faded
from engine.discovery.result import EXPLANATIONS, PairResult, Stability

_HIDDEN_AXIS = {"visible": False, "fixedrange": True}


def diagram(verdict: str, x: Any, y: Any, colour: str = ANSWER, height: int = 90) -> go.Figure:
    """Two boxes, with the arrows that the verdict claims."""
    is_fork = verdict == "confounded"
    level = 0.18 if is_fork else 0.5

    def box(text: str, at: float, up: float, anchor: str, tint: str) -> dict[str, Any]:
        place = {"x": at, "y": up, "xanchor": anchor, "showarrow": False, "borderpad": 5}
        return place | {"text": text, "bordercolor": tint, "bgcolor": faded(tint, 0.12)}

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> dict[str, Any]:
        ends = {"ax": start[0], "ay": start[1], "x": end[0], "y": end[1], "text": ""}
        return ends | {
            "axref": "x",
            "ayref": "y",
            "arrowhead": 2,
            "arrowwidth": 2,
            "arrowcolor": colour,
        }

    parts = [
        box(short(x, 14), 0.38, level, "right", BASELINE),
        box(short(y, 14), 0.62, level, "left", BASELINE),
    ]
    if is_fork:
        parts.append(box("<i>hidden cause</i>", 0.5, 0.84, "center", colour))
        parts += [arrow((0.44, 0.68), (0.33, 0.36)), arrow((0.56, 0.68), (0.67, 0.36))]
    elif verdict in ("x_causes_y", "y_causes_x"):
        ends = [(0.4, level), (0.6, level)]
        parts.append(arrow(*(ends if verdict == "x_causes_y" else ends[::-1])))
    else:
        sign = "— ? —" if verdict == "undecided" else "no link"
        parts.append({"text": sign, "x": 0.5, "y": level, "showarrow": False})
    axis = _HIDDEN_AXIS | {"range": [0, 1]}
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    return chart(height=height, annotations=parts, xaxis=axis, yaxis=axis, margin=margin)


def _share_bars(
    result: PairResult, shares: dict[str, float], texts: list[str], **layout: Any
) -> go.Figure:
    x, y = short(result.x.name, 10), short(result.y.name, 10)
    colours = COLOURS | {"independent": BASELINE}
    if result.finding.reverse:  # Blue is the better direction, as in the score curve.
        colours |= {"x_causes_y": COLOURS["y_causes_x"], "y_causes_x": COLOURS["x_causes_y"]}
    trace = go.Bar(
        x=list(shares.values()),
        orientation="h",
        marker={"color": [colours[name] for name in shares]},
        text=texts,
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )
    names = [verdict_name(name, x, y) for name in shares]
    return chart(
        trace,
        xaxis={"range": [0, 1.3], "tickformat": ".0%", "tickvals": [0, 0.5, 1], "fixedrange": True},
        yaxis={"tickvals": list(range(len(names))), "ticktext": names, "autorange": "reversed"},
        margin={"t": 0},
        **layout,
    )


def _percent(share: float) -> str:
    """A share that never rounds to a certainty."""
    return ">99%" if share > 0.995 else "<1%" if share < 0.005 else f"{share:.0%}"


def evidence_bars(result: PairResult, height: int = 225) -> go.Figure:
    """Each explanation's share of the evidence."""
    finding = result.finding
    shares = {name: finding.shares[name] for name in EXPLANATIONS if name in finding.shares}
    texts = []
    for name, share in shares.items():
        if finding.evidence[name] == -math.inf:
            texts.append("too few values")
        elif name == "independent" and finding.variant == "recommended":
            texts.append("p < 0.001" if finding.p_value < 0.001 else f"p = {finding.p_value:.2g}")
        else:
            texts.append(_percent(share).replace("<", "&lt;"))
    return _share_bars(result, shares, texts, x="Share of the evidence", height=height)


def resampled_verdicts(result: PairResult, stability: Stability) -> go.Figure:
    texts = [f"{share:.0%}" for share in stability.verdicts.values()]
    return _share_bars(result, stability.verdicts, texts, x="Share of resamples", height=250)


def kept_states(result: PairResult, stability: Stability) -> go.Figure:
    """How often each of the cause's commonest values stayed in its state."""
    mapping = result.mapping()
    states = mapping.compression.states
    shown = np.sort(np.argsort(-mapping.counts.sum(axis=1), kind="stable")[:30])
    shown = shown[np.argsort(states[shown], kind="stable")]
    trace = go.Bar(
        y=stability.kept[shown],
        marker={"color": [category(state) for state in states[shown]]},
        hovertemplate="%{y:.0%}<extra></extra>",
    )
    values = [short(mapping.cause.values[at]) for at in shown]
    return chart(
        trace,
        x=short(mapping.cause.name, 40),
        y="Kept its state",
        height=250,
        xaxis={"tickvals": list(range(len(values))), "ticktext": values},
        yaxis={"range": [0, 1], "tickformat": ".0%"},
        margin={"t": 10},
    )
