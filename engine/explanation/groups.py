"""Which edges are removed together.

One removal at a time misses causes that back each other up: with two NO₂ groups, each scores 0.
"""

from dataclasses import dataclass

import numpy as np

from engine.data.graph_arrays import starts_of
from engine.explanation.scenes import Scenes, connected_pieces
from engine.explanation.selection import places
from engine.explanation.settings import Grouping
from engine.nn.colours import label_colours, scramble

LARGEST_RING_SYSTEM = 30  # Edges. A larger one is most of a dense graph, and explains nothing.


@dataclass(frozen=True)
class Groups:
    """A partition of the scenes' edges, numbered scene after scene."""

    of_edge: np.ndarray
    scene: np.ndarray  # Of each group.
    starts: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return np.diff(self.starts)

    def places(self, weights: np.ndarray) -> np.ndarray:
        """Each group's place in its scene, from 0 for the heaviest."""
        return places(weights, self.scene, self.starts)


def group_edges(scenes: Scenes, grouping: Grouping, most: int | None = None) -> Groups:
    """Group each scene's edges. Beyond `most` groups in a scene, consecutive ones are joined."""
    if grouping == "none":
        groups = Groups(np.arange(len(scenes.rows)), scenes.edge_scene, scenes.edge_starts)
    else:
        groups = _numbered(scenes, _alike(scenes) if grouping == "alike" else _rings(scenes))
    if most is None or groups.counts.max(initial=0) <= most:
        return groups
    within = groups.of_edge - groups.starts[scenes.edge_scene]
    return _numbered(scenes, within * most // np.maximum(groups.counts, most)[scenes.edge_scene])


def _numbered(scenes: Scenes, keys: np.ndarray) -> Groups:
    kind = np.unique(keys, return_inverse=True)[1]
    width = len(keys) + 1
    distinct, of_edge = np.unique(scenes.edge_scene * width + kind, return_inverse=True)
    scene = distinct // width
    return Groups(of_edge, scene, starts_of(np.bincount(scene, minlength=len(scenes))))


def _alike(scenes: Scenes) -> np.ndarray:
    """The same key for edges whose ends have the same labels and degrees."""
    labels = scenes.graphs.node_labels
    kind = label_colours(None if labels is None else labels[scenes.nodes], len(scenes.nodes))
    degree = np.bincount(scenes.edges.ravel(), minlength=len(scenes.nodes))
    return scramble(kind + degree.astype(np.uint64))[scenes.edges].sum(axis=1)


def _rings(scenes: Scenes) -> np.ndarray:
    """The same key for the edges of a ring, or of fused rings, and one of its own for any other."""
    import networkx as nx

    ends = [(min(pair), max(pair)) for pair in scenes.edges.tolist()]
    blocks = nx.biconnected_components(nx.Graph(ends))
    bridges = {tuple(sorted(block)) for block in blocks if len(block) == 2}
    in_ring = np.array([pair not in bridges and pair[0] != pair[1] for pair in ends], bool)
    system = connected_pieces(scenes.edges[in_ring], len(scenes.nodes))[scenes.edges[:, 0]]
    in_ring &= np.bincount(system, in_ring)[system] <= LARGEST_RING_SYSTEM
    return np.where(in_ring, system, -1 - np.arange(len(ends)))
