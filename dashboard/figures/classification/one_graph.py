"""One graph's votes and patterns, and two graphs under WL."""

import numpy as np
import plotly.graph_objects as go

from dashboard.figures import style
from dashboard.figures.classification.attention import divided_bars
from dashboard.figures.classification.quality import STRUCTURE_COLOUR
from dashboard.figures.graphs import draw_graph
from dashboard.figures.network import Drawing
from dashboard.text import label
from engine.classification.patterns import Patterns, reach
from engine.classification.result import FEATURES, FUSED, STRUCTURE, Result
from engine.classification.steps import Step
from engine.data.graphs import GraphSet

MOST_VOTES, MOST_COLOURS = 4, 30


def vote_bars(result: Result, index: int) -> go.Figure:
    """The probabilities from each branch alone, and from the model."""
    votes = result.votes
    voters = {STRUCTURE: votes.structure, FEATURES: votes.features, FUSED: votes.fused}
    rows = {name: chances[index] for name, chances in voters.items() if chances is not None}
    chances = np.array(list(rows.values()))
    shown = np.sort(np.argsort(-chances.max(axis=0), kind="stable")[:MOST_VOTES])
    parts = [(label(result.names[c]), chances[:, c], style.category(c)) for c in shown]
    if len(shown) < len(result.classes):
        parts.append(("Others", 1 - chances[:, shown].sum(axis=1), style.BASELINE))
    return divided_bars(list(rows), parts, "Probability of each class")


def pattern_drawing(graph: GraphSet, patterns: Patterns | None, row: int | None) -> Drawing:
    """A set's only graph, with the pattern in `row` of the table highlighted."""
    if patterns is None:
        return draw_graph(graph, 0)
    tips = {n: f"Push of its patterns: {p:+.3f}" for n, p in enumerate(patterns.node_pushes[:5000])}
    if row is None:
        return draw_graph(graph, 0, node_tips=tips)
    centres = patterns.table["centres"][row][:100]
    edges = reach(graph, centres, patterns.table["round"][row])
    return draw_graph(
        graph,
        0,
        highlighted=np.flatnonzero(edges)[:600].tolist(),
        marked=centres.tolist(),
        colour=STRUCTURE_COLOUR,
        meaning="Pattern, around the ringed nodes",
        node_tips=tips,
    )


def colour_drawing(pair: GraphSet, side: int, step: Step) -> Drawing:
    """One graph of the pair in its WL colours. A colour that the other graph lacks is grey."""
    nodes = range(*pair.node_starts[side : side + 2])
    colours = _palette(step)
    return draw_graph(
        pair,
        side,
        most_nodes=120,
        node_colours={node: colours[step.colours[node]] for node in nodes},
        node_texts={node: str(step.colours[node] + 1) for node in nodes},
        height=280,
    )


def colour_bars(pair: GraphSet, step: Step) -> go.Figure:
    """Both graphs' histograms of colours, back to back."""
    counts, colours = step.counts[:, :MOST_COLOURS], _palette(step)[:MOST_COLOURS]
    bars = [
        go.Bar(
            x=np.arange(counts.shape[1]) + 1,
            y=sign * counts[side],
            customdata=counts[side],
            marker={"color": colours, "opacity": opacity},
            hovertemplate=label(pair.ids[side]) + ": %{customdata} nodes<extra></extra>",
        )
        for side, sign, opacity in ((0, 1, 1.0), (1, -1, 0.6))
    ]
    top = max(int(counts.max(initial=0)), 1)
    return style.chart(
        *bars,
        x="Colour",
        y="Nodes: second ↓, first ↑",
        height=280,
        barmode="relative",
        showlegend=False,
        margin={"t": 10},
        xaxis={"type": "category"},
        yaxis={
            "tickvals": [-top, 0, top],
            "ticktext": [top, 0, top],
            "range": [-top - 0.3, top + 0.3],
        },
    )


def _palette(step: Step) -> list[str]:
    bright = [colour for colour in style.CATEGORIES if colour != style.BASELINE]
    shared = step.counts.min(axis=0) > 0
    return [bright[c % len(bright)] if both else style.BASELINE for c, both in enumerate(shared)]
