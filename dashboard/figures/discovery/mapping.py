"""One direction of a pair: its Sankey, its heat map, and its score by number of states."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.discovery.names import short, state_name
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, SEQUENTIAL, category, chart, faded
from dashboard.text import label
from engine.discovery.result import Mapping, PairResult


@dataclass(frozen=True)
class Condensed:
    """A mapping with few enough rows and columns to draw, the rows in order of their state."""

    causes: list[str]
    states: np.ndarray
    effects: list[str]
    counts: np.ndarray


def condense(mapping: Mapping, most_causes: int, most_effects: int) -> Condensed:
    """Keep the commonest values. The rest of each state are summed, and numbers form ranges."""
    counts, states = mapping.counts, mapping.compression.states
    ranks = np.argsort(np.argsort(-counts.sum(axis=1), kind="stable"))
    shown = min(mapping.compression.size, most_causes)
    own = len(states) if len(states) <= most_causes else most_causes - shown
    causes, row_states, rows = [], [], []
    for state in range(shown):
        members = states == state
        rest = members & (ranks >= own)
        for value in np.flatnonzero(members & ~rest if rest.sum() > 1 else members):
            causes.append(short(mapping.cause.values[value]))
            row_states.append(state)
            rows.append(counts[value])
        if rest.sum() > 1:
            causes.append(f"{rest.sum():,} {'more' if rest.sum() < members.sum() else 'values'}")
            row_states.append(state)
            rows.append(counts[rest].sum(axis=0))
    effects, groups = _effect_groups(mapping, most_effects)
    table = np.array([[row[group].sum() for group in groups] for row in rows])
    return Condensed(causes, np.array(row_states), effects, table)


def _effect_groups(mapping: Mapping, most: int) -> tuple[list[str], list[np.ndarray]]:
    values, totals = mapping.effect.values, mapping.counts.sum(axis=0)
    if len(values) <= most:
        return [short(value) for value in values], list(np.arange(len(values))[:, None])
    if mapping.effect.cuts is not None or all(isinstance(v, numbers.Real) for v in values):
        band = (np.cumsum(totals) - totals / 2) * most // totals.sum()
        groups = [np.flatnonzero(band == number) for number in np.unique(band)]
        ends = [dict.fromkeys(short(values[at], 12) for at in group[[0, -1]]) for group in groups]
        return [" – ".join(pair) for pair in ends], groups
    order = np.argsort(-totals, kind="stable")
    kept, rest = np.sort(order[: most - 1]), order[most - 1 :]
    return [*(short(values[at]) for at in kept), f"{len(rest):,} more"], [*kept[:, None], rest]


def _stacked(sizes: np.ndarray) -> list[float]:
    """The middles of a column of nodes that keeps its order."""
    heights = 0.72 * sizes / sizes.sum() + 0.28 / len(sizes)
    return (np.cumsum(heights) - heights / 2).tolist()


def sankey(mapping: Mapping, height: int = 330) -> go.Figure:
    """Cause value → hidden state → effect value, with widths in rows."""
    shown = condense(mapping, 15, 15 if len(mapping.effect.values) <= 15 else 8)
    size, first_state = shown.states.max() + 1, len(shown.causes)
    flows = np.array([shown.counts[shown.states == state].sum(axis=0) for state in range(size)])
    links = [
        (row, first_state + state, shown.counts[row].sum(), state)
        for row, state in enumerate(shown.states)
    ]
    links += [
        (first_state + state, first_state + size + effect, flows[state, effect], state)
        for state, effect in np.argwhere(flows)
    ]
    sources, targets, widths, link_states = (
        np.array(part).tolist() for part in zip(*links, strict=True)
    )
    used = flows.sum(axis=0) > 0  # Plotly drops a node without links, and shifts the positions.
    layers = shown.counts.sum(axis=1), flows.sum(axis=1), flows.sum(axis=0)[used]
    trace = go.Sankey(
        arrangement="fixed",
        valueformat=",",
        valuesuffix=" rows",
        textfont={"size": 12, "shadow": "none"},
        node={
            "label": [*shown.causes, *map(state_name, range(size)), *shown.effects],
            "color": [*map(category, [*shown.states, *range(size)]), *[BASELINE] * len(used)],
            "x": np.repeat([0.001, 0.5, 0.999], [len(layer) for layer in layers]).tolist(),
            "y": [middle for layer in layers for middle in _stacked(layer)],
            "pad": 0.28 * (height - 40) / max(max(map(len, layers)) - 1, 1),
            "thickness": 10,
            "line": {"width": 0},
            "hovertemplate": "%{label}: %{value}<extra></extra>",
        },
        link={
            "source": sources,
            "target": targets,
            "value": widths,
            "color": [faded(category(state), 0.3) for state in link_states],
            "hovertemplate": "%{source.label} → %{target.label}: %{value}<extra></extra>",
        },
    )
    heads = short(mapping.cause.name, 16), "hidden state", short(mapping.effect.name, 16)
    annotations = [
        {"text": f"<b>{text}</b>", "x": x, "xanchor": anchor, "y": 1, "yanchor": "bottom"}
        | {"xref": "paper", "yref": "paper", "showarrow": False}
        for text, x, anchor in zip(heads, (0, 0.5, 1), ("left", "center", "right"), strict=True)
    ]
    return chart(trace, height=height, annotations=annotations)


def _ticks(texts: list[str], downward: bool = False) -> dict[str, object]:
    """By position, since two clipped values may read alike."""
    return {
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "range": [len(texts) - 0.5, -0.5] if downward else [-0.5, len(texts) - 0.5],
        "showgrid": False,
        "zeroline": False,
    }


def _shaded(shares: np.ndarray, is_labelled: bool, **hover: Any) -> list[Any]:
    """A heat map's own labels assume a white page, so these are traces that follow the theme."""
    style = {"zmin": 0, "colorscale": SEQUENTIAL, "showscale": False, "xgap": 1, "ygap": 1}
    traces, is_deep = [go.Heatmap(z=shares, **style, **hover)], shares > 0.72 * shares.max()
    for cells, colour in ((is_deep, "white"), (~is_deep, None)) if is_labelled else ():
        rows, columns = np.nonzero(cells)
        texts = {"text": [f"{share:.0%}" for share in shares[cells]], "textfont_color": colour}
        traces.append(
            go.Scatter(x=columns, y=rows, mode="text", hoverinfo="skip", showlegend=False, **texts)
        )
    return traces


def heat_map(
    mapping: Mapping, height: int = 360, grouped: bool = True, numbers: np.ndarray | None = None
) -> go.Figure:
    """P(effect | cause), with each hidden state's rows in a frame. `numbers` renames the states."""
    shown = condense(mapping, 22, 24)
    shares = shown.counts / shown.counts.sum(axis=1, keepdims=True)
    tips = [
        [
            f"{cause} → {effect}: {count / row.sum():.0%} ({count:,} of {row.sum():,} rows)"
            for effect, count in zip(shown.effects, row, strict=True)
        ]
        for cause, row in zip(shown.causes, shown.counts, strict=True)
    ]
    has_room = shares.shape[1] <= 12 and len(shares) <= 15
    frames, names = [], []
    for state in np.unique(shown.states) if grouped else ():
        number = state if numbers is None else numbers[state]
        rows, colour = np.flatnonzero(shown.states == state), category(number)
        frames.append(
            {"type": "rect", "x0": -0.5, "x1": shares.shape[1] - 0.5, "y0": rows[0] - 0.46}
            | {"y1": rows[-1] + 0.46, "line": {"color": colour, "width": 2}}
        )
        names.append(
            {"text": state_name(number), "xref": "paper", "x": 1, "xanchor": "left"}
            | {"y": rows.mean(), "showarrow": False, "font": {"color": colour}}
        )
    return chart(
        *_shaded(shares, has_room, hovertext=tips, hoverinfo="text"),
        x=short(mapping.effect.name, 40),
        y=short(mapping.cause.name, 40),
        height=height,
        xaxis=_ticks(shown.effects),
        yaxis=_ticks(shown.causes, downward=True),
        shapes=frames,
        annotations=names,
        margin={"r": 62, "t": 10},
    )


def score_curve(result: PairResult, height: int = 360) -> go.Figure:
    """Each direction's best score for each number of states, relative to the best of all."""
    mappings = result.mapping(), result.mapping(not result.finding.reverse)
    best = max(max(mapping.compression.best_scores.values()) for mapping in mappings)
    traces = []
    for mapping, colour in zip(mappings, (ANSWER, CONTRAST), strict=True):
        scores = {k: v for k, v in mapping.compression.best_scores.items() if k <= 30}
        gaps = best - np.array(list(scores.values()))
        traces.append(
            go.Scatter(
                x=list(scores),
                y=-np.log10(1 + gaps),
                customdata=gaps,
                name=f"{short(mapping.cause.name)} as the cause",
                mode="lines+markers",
                line={"color": colour},
                marker={"size": [14 if k == mapping.compression.size else 6 for k in scores]},
                hovertemplate="%{x} states: %{customdata:,.1f} below the best<extra></extra>",
            )
        )
    steps = np.array([0, 3, 10, 30, 100, 300, 1000, 10**4, 10**5, 10**6, 10**8])
    return chart(
        *traces,
        x="Hidden states",
        y="Score, from the best (nats)",
        height=height,
        xaxis={"dtick": 1 if max(max(trace.x) for trace in traces) <= 16 else 5},
        yaxis={"tickvals": -np.log10(1 + steps), "ticktext": [f"{-step:,}" for step in steps]},
    )


def hidden_cause(result: PairResult, height: int = 260) -> list[go.Figure]:
    """For each column, how each level of the common cause spreads over its commonest values."""
    hidden, figures = result.finding.hidden, []
    if hidden is None:
        return []
    levels = [f"Level {level} ({share:.0%})" for level, share in enumerate(hidden.shares)]
    for variable, given in ((result.x, hidden.of_x), (result.y, hidden.of_y)):
        kept = np.sort(np.argsort(-hidden.shares @ given, kind="stable")[:20])
        values = [short(variable.values[at]) for at in kept]
        traces = _shaded(given[:, kept], len(kept) <= 12, hovertemplate="%{z:.1%}<extra></extra>")
        axes: dict[str, Any] = {"xaxis": _ticks(values), "yaxis": _ticks(levels, downward=True)}
        figures.append(chart(*traces, x=label(variable.name), height=height, **axes))
    return figures
