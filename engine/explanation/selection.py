"""From edge weights to the K edges of an explanation."""

import numpy as np

from engine.explanation.scenes import Scenes


def places(weights: np.ndarray, owner: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each item's place among those of its owner, from 0 for the heaviest. Ties stay in order."""
    order = np.lexsort((-weights, owner))
    place = np.empty(len(order), np.int64)
    place[order] = np.arange(len(order)) - starts[owner[order]]
    return place


def select(scenes: Scenes, weights: np.ndarray, k: int | np.ndarray, connected: bool) -> np.ndarray:
    """A mask of each scene's `k` heaviest edges. `k` may differ between scenes.

    A `connected` explanation grows from the node, or from a graph's heaviest edge, each time
    by the heaviest edge that touches it.
    """
    sizes = np.full(len(scenes), k)
    owner = scenes.edge_scene
    if not connected or not len(weights):
        return places(weights, owner, scenes.edge_starts) < sizes[owner]
    order = np.lexsort((-weights, owner))
    near, far = scenes.edges[order].T.copy()
    reached = np.zeros(len(scenes.nodes), bool)
    reached[scenes.centres if scenes.hops is not None else _seeds(scenes, near, sizes)] = True
    free = np.ones(len(order), bool)
    allowance = sizes[owner]
    for step in range(sizes.max()):
        touching = ((reached[near] | reached[far]) & free & (allowance > step)).nonzero()[0]
        if not len(touching):
            break
        best = _firsts(touching, owner)
        free[best] = False
        reached[near[best]] = reached[far[best]] = True
    chosen = np.empty(len(order), bool)
    chosen[order] = ~free
    return chosen


def main_piece(scenes: Scenes, keep: np.ndarray) -> np.ndarray:
    """The edges of `keep` that are joined to the node, or that form a graph's largest piece."""
    piece = scenes.with_edges(keep).pieces()
    edge_piece = piece[scenes.edges[:, 0]]
    if scenes.hops is not None:
        return keep & (edge_piece == piece[scenes.centres][scenes.edge_scene])
    size = np.bincount(edge_piece, keep)[edge_piece]
    first = places(size, scenes.edge_scene, scenes.edge_starts) == 0
    return keep & np.isin(edge_piece, edge_piece[first])


def _seeds(scenes: Scenes, near: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """An end of each graph's heaviest edge, among the pieces that have room for the explanation."""
    owner = scenes.edge_scene
    piece = scenes.pieces()[near]
    room = np.bincount(piece)[piece]
    largest = np.zeros(len(scenes), np.int64)
    np.maximum.at(largest, owner, room)
    return near[_firsts(np.flatnonzero(room >= np.minimum(sizes, largest)[owner]), owner)]


def _firsts(edges: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """The first of the sorted `edges` in each scene."""
    scene = owner[edges]
    if scene[0] == scene[-1]:
        return edges[:1]
    return edges[np.concatenate([[True], scene[1:] != scene[:-1]])]
