"""The part of the data that each case is explained in: its graph, or its neighbourhood."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.data.graph_arrays import spans
from engine.data.graphs import GraphSet


@dataclass(frozen=True, eq=False)
class Scenes:
    """Small graphs side by side, each a view of `graphs`. Copies are cheap: only positions move."""

    graphs: GraphSet
    nodes: np.ndarray  # Positions among the nodes of `graphs`.
    node_starts: np.ndarray
    rows: np.ndarray  # Positions among the edges of `graphs`.
    edge_starts: np.ndarray
    edges: np.ndarray  # E × 2 positions in `nodes`.
    hops: np.ndarray | None = None  # Distances from a scene's first node, which is its case.

    @classmethod
    def of_graphs(cls, graphs: GraphSet, chosen: np.ndarray) -> "Scenes":
        """The `chosen` graphs, whole."""
        return cls(graphs, *_gather(graphs, chosen))

    def __len__(self) -> int:
        return len(self.node_starts) - 1

    @cached_property
    def node_counts(self) -> np.ndarray:
        return self.node_starts[1:] - self.node_starts[:-1]

    @cached_property
    def edge_counts(self) -> np.ndarray:
        return self.edge_starts[1:] - self.edge_starts[:-1]

    @cached_property
    def node_scene(self) -> np.ndarray:
        return np.arange(len(self)).repeat(self.node_counts)

    @cached_property
    def edge_scene(self) -> np.ndarray:
        return np.arange(len(self)).repeat(self.edge_counts)

    @property
    def centres(self) -> np.ndarray:
        """In a node task, the position in `nodes` of each scene's case."""
        return self.node_starts[:-1]

    def take(self, chosen: np.ndarray) -> tuple["Scenes", np.ndarray]:
        """The `chosen` scenes, which may repeat, and where their edges stand among these."""
        nodes, node_starts, origin, edge_starts, edges = _gather(self, chosen)
        hops = None if self.hops is None else self.hops[nodes]
        rows = self.rows[origin]
        taken = Scenes(self.graphs, self.nodes[nodes], node_starts, rows, edge_starts, edges, hops)
        return taken, origin

    def with_edges(self, keep: np.ndarray) -> "Scenes":
        """The same nodes, with only the edges where `keep` is true."""
        kept = keep.nonzero()[0]
        starts, edges = kept.searchsorted(self.edge_starts), self.edges.take(kept, axis=0)
        return Scenes(
            self.graphs, self.nodes, self.node_starts, self.rows[kept], starts, edges, self.hops
        )

    def as_graphs(self) -> GraphSet:
        """The scenes as a set of graphs, numbered from 0, for a model that knows only those."""
        graphs = self.graphs
        on_nodes = graphs.task == "node"
        return GraphSet.from_arrays(
            self.node_counts,
            self.edges,
            task=graphs.task,
            classes=graphs.all_classes.take(
                np.full(len(self.nodes) if on_nodes else len(self), -1), allow_fill=True
            ),
            node_ids=graphs.node_ids.take(self.nodes),
            node_labels=None if graphs.node_labels is None else graphs.node_labels[self.nodes],
            edge_labels=None if graphs.edge_labels is None else graphs.edge_labels[self.rows],
            node_features=graphs.node_features[self.nodes],
            feature_names=graphs.feature_names,
            cases=self.centres if on_nodes else None,
        )

    def pieces(self) -> np.ndarray:
        """A number for each node, shared by the nodes that edges join."""
        return connected_pieces(self.edges, len(self.nodes))

    def parts(self, chosen: np.ndarray, size: int = 8_000) -> Iterator[slice]:
        """Cut `chosen` into runs of about `size` nodes, which stay in the processor's cache."""
        total = np.cumsum(self.node_counts[chosen] + self.edge_counts[chosen] // 8 + 1)
        cuts = np.flatnonzero(np.diff(total // size)) + 1
        bounds = [0, *cuts.tolist(), len(chosen)] if len(chosen) else []
        return (slice(start, end) for start, end in pairwise(bounds))


Ask = Callable[[Scenes], np.ndarray]  # The target: one row of class probabilities for each scene.


def connected_pieces(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Each node's connected component."""
    from scipy.sparse import coo_array, csgraph  # Slow to import, and pages open without it.

    matrix = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(n_nodes, n_nodes))
    return csgraph.connected_components(matrix, directed=False)[1]


def _gather(source: GraphSet | Scenes, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
    """The nodes and their starts, the edges and their starts, and the edges' new ends."""
    if len(chosen) == 1:  # One case on its own is the call whose speed people feel.
        first, last = source.node_starts[chosen[0] : chosen[0] + 2].tolist()
        start, end = source.edge_starts[chosen[0] : chosen[0] + 2].tolist()
        nodes, node_starts = np.arange(first, last), np.array([0, last - first])
        rows, edge_starts = np.arange(start, end), np.array([0, end - start])
        return nodes, node_starts, rows, edge_starts, source.edges[start:end] - first
    nodes, node_starts = spans(source.node_starts, chosen)
    rows, edge_starts = spans(source.edge_starts, chosen)
    shift = np.repeat(node_starts[:-1] - source.node_starts[chosen], np.diff(edge_starts))
    return nodes, node_starts, rows, edge_starts, source.edges.take(rows, axis=0) + shift[:, None]
