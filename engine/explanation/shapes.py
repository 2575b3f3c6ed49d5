"""The connected pieces that recur in each class's explanations."""

import numpy as np

from engine.data.graphs import GraphSet
from engine.explanation.result import Shape
from engine.explanation.scenes import connected_pieces
from engine.nn.colours import label_colours, refine, scramble

SHAPES_A_CLASS = 5


def recurring_shapes(
    graphs: GraphSet, case: np.ndarray, rows: np.ndarray, predicted: np.ndarray
) -> tuple[Shape, ...]:
    """The commonest pieces of each class, given the `case` and the row of every selected edge.

    Two pieces are the same shape if their WL colours agree, counting labels and, in a node task,
    where the explained node sits.
    """
    if not len(rows):
        return ()
    keys, ends = np.unique(case[:, None] * graphs.n_nodes + graphs.edges[rows], return_inverse=True)
    owner, nodes = np.divmod(keys, graphs.n_nodes)
    ends = ends.reshape(-1, 2)
    start = label_colours(graphs.node_labels, graphs.n_nodes)[nodes]
    if graphs.cases is not None:
        start += nodes == graphs.cases[owner]
    bonds = label_colours(graphs.edge_labels, graphs.n_edges)[rows]
    piece = connected_pieces(ends, len(nodes))
    identity = np.zeros(piece.max() + 1, np.uint64)
    np.add.at(identity, piece, scramble(refine(start, ends, 4, bonds)[-1]))
    piece_case = np.empty(len(identity), np.int64)
    piece_case[piece] = owner
    kind = np.unique(identity, return_inverse=True)[1]
    # A case counts once for a shape, however many times it holds it.
    firsts = np.unique(kind * len(predicted) + piece_case, return_index=True)[1]
    everywhere = np.bincount(kind[firsts])

    shapes = []
    for of_class in np.unique(predicted[piece_case]).tolist():
        members = firsts[predicted[piece_case[firsts]] == of_class]
        kinds, where, counts = np.unique(kind[members], return_index=True, return_counts=True)
        for best in np.argsort(-counts, kind="stable")[:SHAPES_A_CLASS]:
            example = members[where[best]]
            shapes.append(
                Shape(
                    predicted=of_class,
                    cases=int(counts[best]),
                    elsewhere=int(everywhere[kinds[best]] - counts[best]),
                    example=int(piece_case[example]),
                    rows=rows[piece[ends[:, 0]] == example],
                )
            )
    return tuple(shapes)
