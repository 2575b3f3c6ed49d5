"""A closer look at one case, at the price of a few hundred questions to the target."""

import numpy as np

from engine.explanation.groups import group_edges
from engine.explanation.scenes import Ask, Scenes
from engine.explanation.selection import places, select
from engine.explanation.settings import Grouping
from engine.explanation.teacher import chance, eliminate

POOL = 60  # Elimination starts from this many of the explainer's edges, or twice K.
_MOST_GROUPS = 200


def refined(
    ask: Ask,
    scene: Scenes,
    wanted: int,
    weights: np.ndarray,
    k: int,
    connected: bool,
    grouping: Grouping,
) -> np.ndarray:
    """Weights from backward elimination, if their top `k` make the class `wanted` likelier."""
    if k >= len(weights):
        return weights
    classes = np.array([wanted])
    in_pool = select(scene, weights, max(POOL, 2 * k), connected)
    pool = scene.with_edges(in_pool)
    groups = group_edges(pool, grouping, _MOST_GROUPS)
    survival = weights - len(weights) - 1  # The explainer's order holds outside the pool.
    survival[in_pool] = weights[in_pool] / 2 - eliminate(ask, pool, classes, groups)[groups.of_edge]
    searched = 1 / (1 + places(survival, scene.edge_scene, scene.edge_starts) / k)
    masks = np.array([select(scene, w, k, connected) for w in (weights, searched)])
    before, after = chance(ask, scene, classes, np.zeros(2, np.int64), lambda e, c: masks[c, e])
    return searched if after > before else weights
