"""Drawings of a case, of a step in its distillation, and of a recurring shape."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.figures.graphs import draw_graph
from dashboard.figures.network import Drawing
from engine.data.graphs import GraphSet
from engine.explanation.result import Shape

_MOST_NODES = 400


def case_drawing(
    graphs: GraphSet,
    index: int,
    weights: Mapping[int, float],
    highlighted: Collection[int],
    removed: Collection[int] = (),
    **look: Any,
) -> Drawing:
    """A case with just the edges that have `weights`. Edges go by their rows in `graphs.edges`.

    Three hops from a node are often a hairball, in which its explanation would be lost.
    """
    rows = np.sort(np.fromiter(weights, np.int64))
    place = {row: number for number, row in enumerate(rows.tolist())}
    keep = np.zeros(graphs.n_edges, bool)
    keep[rows] = True
    drawing = draw_graph(
        graphs.with_edges(keep),
        index,
        hops=len(rows),
        most_nodes=_MOST_NODES,
        weights={place[row]: weight for row, weight in weights.items()},
        highlighted=[place[row] for row in highlighted],
        removed=[place[row] for row in removed],
        **look,
    )
    row_at: dict[Hashable, int] = dict(enumerate(place))
    edges = tuple(replace(edge, key=row_at[edge.key]) for edge in drawing.edges)
    return replace(drawing, edges=edges)


def shape_drawing(graphs: GraphSet, shape: Shape) -> Drawing:
    """The shape alone. In a node task, the explained node glows."""
    nodes, ends = np.unique(graphs.edges[shape.rows], return_inverse=True)
    alone = GraphSet.from_arrays(
        [len(nodes)],
        ends.reshape(-1, 2),
        node_ids=graphs.node_ids[nodes],
        node_labels=None if graphs.node_labels is None else graphs.node_labels[nodes],
        edge_labels=None if graphs.edge_labels is None else graphs.edge_labels[shape.rows],
        label_names=graphs.label_names,
        edge_label_names=graphs.edge_label_names,
    )
    centre = -1 if graphs.cases is None else graphs.cases[shape.example]
    return draw_graph(
        alone, 0, marked=np.flatnonzero(nodes == centre).tolist(), meaning="", height=160
    )
