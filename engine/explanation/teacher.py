"""What each edge contributes, found by asking the target about altered copies of a scene."""

from collections.abc import Callable

import numpy as np

from engine.data.graph_arrays import starts_of
from engine.explanation.groups import Groups
from engine.explanation.scenes import Ask, Scenes

SHAPLEY_STEPS = 32  # A larger scene gains its edges in this many random blocks.
_SUREST = 1e-7

Keep = Callable[[np.ndarray, np.ndarray], np.ndarray]


def loss(probability: np.ndarray) -> np.ndarray:
    """Cross-entropy, given the probability of the class."""
    return -np.log(np.maximum(probability, _SUREST))


def log_odds(probability: np.ndarray) -> np.ndarray:
    return loss(1 - probability) - loss(probability)


def ask_copies(ask: Ask, scenes: Scenes, which: np.ndarray, keep: Keep) -> np.ndarray:
    """The class probabilities of a copy of each scene in `which`, many copies to a call.

    `keep(edge, copy)` says which edges stay: it is given, for every edge of every copy, the
    edge's position in `scenes` and the copy's position in `which`.
    """
    answers = []
    for part in scenes.parts(which):
        copies, origin = scenes.take(which[part])
        answers.append(ask(copies.with_edges(keep(origin, copies.edge_scene + part.start))))
    return np.concatenate(answers)


def chance(
    ask: Ask, scenes: Scenes, classes: np.ndarray, which: np.ndarray, keep: Keep
) -> np.ndarray:
    """Like `ask_copies`, but only the probability of each scene's own class."""
    if not len(which):
        return np.empty(0)
    return ask_copies(ask, scenes, which, keep)[np.arange(len(which)), classes[which]]


def chance_without(
    ask: Ask, scenes: Scenes, classes: np.ndarray, groups: Groups, alive: np.ndarray
) -> np.ndarray:
    """For each `alive` group, the class's probability on the other alive groups of its scene."""
    removed = np.flatnonzero(alive)

    def keep(edge: np.ndarray, copy: np.ndarray) -> np.ndarray:
        group = groups.of_edge[edge]
        return alive[group] & (group != removed[copy])

    return chance(ask, scenes, classes, groups.scene[removed], keep)


def granger(
    ask: Ask, scenes: Scenes, classes: np.ndarray, groups: Groups, alive: np.ndarray | None = None
) -> np.ndarray:
    """Each group's Granger contribution: the loss without it, minus the loss with it."""
    present = np.ones(len(groups.scene), bool) if alive is None else alive
    everyone = np.arange(len(scenes))
    before = chance(ask, scenes, classes, everyone, lambda edge, _: present[groups.of_edge[edge]])
    contribution = np.zeros(len(present))
    after = chance_without(ask, scenes, classes, groups, present)
    contribution[present] = loss(after) - loss(before)[groups.scene[present]]
    return contribution


def shapley(
    ask: Ask,
    scenes: Scenes,
    classes: np.ndarray,
    groups: Groups,
    pairs: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each group's Shapley value for the class's probability.

    That is the mean gain when the group is added, over `pairs` random orders and their reverses.
    Causes that back each other up share the credit, since each sometimes comes first.
    """
    steps = np.minimum(groups.counts, SHAPLEY_STEPS)
    which = np.repeat(np.arange(len(scenes)), steps + 1)
    first = starts_of(steps + 1)
    added = np.arange(len(which)) - first[which]

    def gains(step: np.ndarray) -> np.ndarray:
        joins = step[groups.of_edge]
        value = chance(ask, scenes, classes, which, lambda edge, copy: joins[edge] < added[copy])
        before = first[groups.scene] + step
        return (value[before + 1] - value[before]) / np.bincount(before)[before]

    total = np.zeros(len(groups.scene))
    for _ in range(pairs):
        place = groups.places(rng.random(len(total)))
        step = place * steps[groups.scene] // groups.counts[groups.scene]
        total += gains(step) + gains(steps[groups.scene] - 1 - step)
    return total / (2 * pairs)


def eliminate(
    ask: Ask, scenes: Scenes, classes: np.ndarray, groups: Groups, share: float = 0.1
) -> np.ndarray:
    """Backward elimination: each group's place in its scene, from 0 for the last one standing.

    A round drops the `share` of the groups whose loss hurts the class least.
    """
    alive = np.ones(len(groups.scene), bool)
    place = np.zeros(len(alive), np.int64)
    left = groups.counts
    while alive.any():
        harm = np.full(len(alive), -np.inf)
        harm[alive] = -chance_without(ask, scenes, classes, groups, alive)
        place[alive] = groups.places(harm)[alive]
        left = left - np.maximum(share * left, 1).astype(np.int64)
        alive &= (place < left[groups.scene]) & (left > 1)[groups.scene]
    return place
