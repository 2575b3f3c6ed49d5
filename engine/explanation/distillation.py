"""The paper's teacher: from Granger contributions to a small weighted subgraph."""

from dataclasses import dataclass

import numpy as np

from engine.explanation.groups import Groups
from engine.explanation.scenes import Ask, Scenes
from engine.explanation.selection import main_piece, select
from engine.explanation.teacher import chance, granger, loss

MOST_GROUPS = 128  # Each costs three questions, so a larger scene is visited in blocks.
NEVER = np.iinfo(np.int64).max
_ROUNDING = 1e-6  # The same graph in another batch can differ by this much.


@dataclass(frozen=True)
class Distillation:
    """One value for each edge, from which every step can be replayed."""

    contribution: np.ndarray  # In the whole scene.
    visited_at: np.ndarray  # The step, from 1, or NEVER.
    dropped_at: np.ndarray  # 0 if pruned at the start, else the step, or NEVER.
    rise: np.ndarray  # Of the loss, had it been dropped when visited.
    weights: np.ndarray  # The rise of the K edges that remain, and 0 for the others.


def distil(
    ask: Ask, scenes: Scenes, classes: np.ndarray, groups: Groups, k: int, connected: bool
) -> Distillation:
    """Prune the weaker half, then visit the rest weakest first, keeping what the loss needs."""
    owner = scenes.edge_scene

    def tidy(keep: np.ndarray) -> np.ndarray:
        return main_piece(scenes, keep) if connected and len(keep) else keep

    def loss_on(keep: np.ndarray, which: np.ndarray) -> np.ndarray:
        return loss(chance(ask, scenes, classes, which, lambda edge, _: keep[edge]))

    contribution = granger(ask, scenes, classes, groups)
    room = np.maximum(scenes.edge_counts // 2, 2 * k)
    alive = select(scenes, contribution[groups.of_edge], room, connected)
    survivors = np.bincount(groups.of_edge, alive, len(groups.scene)) > 0
    alive = survivors[groups.of_edge]
    again = granger(ask, scenes, classes, groups, survivors)
    turn = 1 + groups.places(np.where(survivors, -again, -np.inf))[groups.of_edge]

    visited_at, dropped_at = np.full(len(alive), NEVER), np.where(alive, NEVER, 0)
    rise = np.zeros(len(alive))
    current = loss_on(alive, np.arange(len(scenes)))
    for step in range(1, turn[alive].max(initial=0) + 1):
        visited = alive & (turn == step)
        active = np.unique(owner[visited])
        candidate = tidy(alive & ~visited)
        change = np.full(len(scenes), np.inf)
        change[active] = loss_on(candidate, active) - current[active]
        harmless = change <= _ROUNDING
        current[harmless] += change[harmless]
        visited_at[visited], rise[visited] = step, change[owner[visited]]
        dropped = alive & ~candidate & harmless[owner]
        dropped_at[dropped] = step
        alive &= ~dropped
    final = alive & select(scenes, np.where(alive, rise, -np.inf), k, connected)
    weights = np.where(final, rise, 0.0)
    return Distillation(contribution[groups.of_edge], visited_at, dropped_at, rise, weights)
