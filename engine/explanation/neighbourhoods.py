"""The edges that a model can see from a node, nearest first."""

import heapq

import numpy as np

from engine.data.graph_arrays import starts_of
from engine.data.graphs import GraphSet
from engine.explanation.memo import remembered
from engine.explanation.scenes import Scenes
from engine.explanation.selection import places
from engine.nn.colours import scramble, wl_colours

Neighbours = tuple[np.ndarray, np.ndarray, np.ndarray]  # Starts, far ends, and edge rows.


def scenes_of(graphs: GraphSet, cases: np.ndarray, hops: int, most: int) -> Scenes:
    """The scene of each case: its graph, or at most `most` edges within `hops` of its node."""
    if graphs.cases is None:
        return Scenes.of_graphs(graphs, cases)
    neighbours = remembered(graphs, _neighbours, _neighbours)
    nodes: list[int] = []
    distances: list[int] = []
    rows: list[int] = []
    ends: list[tuple[int, int]] = []
    node_starts, edge_starts = [0], [0]
    for centre in graphs.cases[cases].tolist():
        distance, found = _search(neighbours, centre, hops, most)
        place = {node: position for position, node in enumerate(distance, len(nodes))}
        nodes += distance
        distances += distance.values()
        rows += found
        ends += [(place[near], place[far]) for near, far in found.values()]
        node_starts.append(len(nodes))
        edge_starts.append(len(rows))
    return Scenes(
        graphs,
        np.array(nodes, np.int64),
        np.array(node_starts),
        np.array(rows, np.int64),
        np.array(edge_starts),
        np.array(ends, np.int64).reshape(-1, 2),
        np.array(distances, np.int64),
    )


def _search(
    neighbours: Neighbours, centre: int, hops: int, most: int
) -> tuple[dict[int, int], dict[int, tuple[int, int]]]:
    """Each node's distance, and each edge's ends.

    "Nearest" is likeliest for a random walk. By hops alone, one hub next door would use up
    the allowance before the node's own motif was reached. For the same reason a node gives at
    most half of the allowance at a time, and then queues again.
    """
    starts, far_ends, edge_rows = neighbours
    distance = {centre: 0}
    found: dict[int, tuple[int, int]] = {}
    queue = [(1, 0, centre, starts.item(centre))]
    while queue and len(found) < most:
        odds, hop, node, start = heapq.heappop(queue)
        last = starts.item(node + 1)
        end = min(last, start + (most + 1) // 2)
        if end < last:
            heapq.heappush(queue, (odds * most, hop, node, end))
        for far, row in zip(
            far_ends[start:end].tolist(), edge_rows[start:end].tolist(), strict=True
        ):
            if len(found) == most:
                break
            found.setdefault(row, (node, far))
            if distance.get(far, hops + 1) > hop + 1:
                distance[far] = hop + 1
                if hop + 1 < hops:
                    first = starts.item(far)
                    degree = starts.item(far + 1) - first
                    heapq.heappush(queue, (odds * degree, hop + 1, far, first))
    return distance, found


def _neighbours(graphs: GraphSet) -> Neighbours:
    """Adjacency lists that start with one neighbour of each kind, so that a cap keeps rare ones."""
    low, high = graphs.edges.T
    apart = np.flatnonzero(low != high)
    near, far = np.concatenate([low, high[apart]]), np.concatenate([high, low[apart]])
    rows = np.concatenate([np.arange(len(low)), apart])
    edge_kind = 0 if graphs.edge_labels is None else graphs.edge_labels.codes[rows] + 1
    label, surroundings = wl_colours(graphs, 1)
    seen_from = scramble(near.astype(np.uint64)) + np.asarray(edge_kind, np.uint64)
    keys = [_repeats(seen_from + colours[far]) for colours in (surroundings, label)]
    # Rare labels come first, and within a label, unusual surroundings.
    order = np.lexsort((np.minimum(keys[0] + 1, keys[1]), near))
    return starts_of(np.bincount(near, minlength=graphs.n_nodes)), far[order], rows[order]


def _repeats(values: np.ndarray) -> np.ndarray:
    """How many equal values come before each."""
    _, kind, counts = np.unique(values, return_inverse=True, return_counts=True)
    return places(np.zeros(len(values)), kind, starts_of(counts))
