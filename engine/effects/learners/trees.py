"""Gradient-boosted trees on binned features.

A fit needs some thirty small boosters. At these sizes a library spends longer on each call than
on its trees, and its trees would have to be converted for the model file.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.progress import Progress
from engine.core.stored import require, stored
from engine.effects.learners.kernels import NO_CUT, add_trees, grow_tree
from engine.effects.learners.task import Grid, Task
from engine.effects.sample import at_most, best_for_others

_STRIDE = 5  # Trees between two looks at the held-out rows.
_PATIENCE = 3  # Looks without progress before boosting stops.
_ROWS_A_TREE = 30_000
# Each fold draws its own, so the five models together still see most of a far larger table.
_MOST_TRAINING_ROWS = 100_000
_MOST_HELD_ROWS = 30_000


@stored("effects.Forest")
@dataclass(frozen=True)
class Forest:
    """Complete trees, one a row, laid out as `kernels` describes."""

    split_on: np.ndarray
    cuts: np.ndarray
    leaves: np.ndarray

    def __post_init__(self) -> None:
        # The compiled code checks no bounds.
        trees, inner = self.cuts.shape
        require(inner > 0 and inner & (inner + 1) == 0, "trees that are not complete")
        require(self.split_on.shape == (trees, inner), "trees with splits missing")
        require(self.leaves.shape == (trees, inner + 1), "trees with leaves missing")
        require(self.split_on.dtype == np.uint32, "trees with columns of the wrong type")
        require(self.cuts.dtype == self.leaves.dtype == np.float32, "trees of the wrong type")
        require(np.isfinite(self.leaves).all(), "leaves that are not numbers")

    def __call__(self, features: np.ndarray) -> np.ndarray:
        require(features.shape[1] >= self.columns_needed(), "too few columns for these trees")
        score = np.zeros(len(features))
        add_trees(features, self.split_on, self.cuts, self.leaves, score)
        return score

    def columns_needed(self) -> int:
        return int(self.split_on.max(initial=0)) + 1


@dataclass(frozen=True)
class Style:
    """How trees are grown. `least` and `ridge` are in rows of average weight."""

    depth: int = 4
    rate: float = 0.12
    least: float = 8.0
    ridge: float = 10.0
    most: int = 200


class Booster:
    """Grows trees on `rows`, and keeps the score of those and of the `held` rows up to date."""

    def __init__(
        self,
        grid: Grid,
        task: Task,
        rows: np.ndarray,
        held: np.ndarray,
        start: np.ndarray,
        style: Style,
        rng: np.random.Generator,
    ) -> None:
        rows = at_most(rows, _MOST_TRAINING_ROWS, rng)
        both = np.concatenate([rows, held])
        self.grid, self.style, self.rng = grid, style, rng
        self.task, self.held_task = task.take(rows), task.take(held)
        self.bins, self.score = grid.bins[both], start[both].astype(float)
        self.held_score = self.score[len(rows) :]  # A view.
        inner, width = 2**style.depth - 1, len(grid.sizes)
        self.split_on = np.zeros((style.most, inner), np.uint32)
        self.cuts = np.zeros((style.most, inner), np.float32)
        self.leaves = np.zeros((style.most, inner + 1), np.float32)
        self.grown = 0
        self.tried = min(width, max(8, width // 2), 200)
        self.sums = np.empty((inner, self.tried, grid.edges.shape[1], 2))
        # Leaves of many rows are sure enough for longer steps.
        self.rate = style.rate * (2 if len(rows) > _ROWS_A_TREE else 1)

    def grow(self, trees: int) -> None:
        grid, new = self.grid, slice(self.grown, self.grown + trees)
        size = len(self.task.target)
        for tree in range(new.start, new.stop):
            count = min(_ROWS_A_TREE, int(0.6 * size) + 1)
            rows = self.rng.choice(size, count, replace=False, shuffle=False)
            # The last column is always tried, because an S-learner's treatment stands there.
            others = self.rng.permutation(len(grid.sizes) - 1)[: self.tried - 1]
            columns = np.append(others, len(grid.sizes) - 1).astype(np.uint32)
            self._add(tree, rows, columns)
        self.grown = new.stop

    def _add(self, tree: int, rows: np.ndarray, columns: np.ndarray) -> None:
        grid, one = self.grid, slice(tree, tree + 1)
        residual, curvature = self.task.take(rows).slopes(self.score[rows])
        unit = float(curvature.mean())
        cuts, leaves = np.zeros(self.cuts.shape[1], np.uint8), np.zeros(self.leaves.shape[1])
        grow_tree(
            self.bins.take(rows, axis=0),
            columns,
            grid.sizes[columns],
            residual,
            curvature,
            self.style.least * unit,
            self.style.ridge * unit,
            self.sums,
            self.split_on[tree],
            cuts,
            leaves,
        )
        # Each column's last edge is infinite, so it serves for a node that does not split.
        self.cuts[tree] = grid.edges[
            self.split_on[tree], np.where(cuts == NO_CUT, -1, cuts.astype(int))
        ]
        self.leaves[tree] = self.rate * (leaves.clip(-2, 2) if self.task.logistic else leaves)
        add_trees(self.bins, self.split_on[one], cuts[None], self.leaves[one], self.score)

    def forest(self, trees: int) -> Forest:
        return Forest(*(a[:trees].copy() for a in (self.split_on, self.cuts, self.leaves)))


def boost_folds(
    grid: Grid,
    task: Task,
    folds: np.ndarray,
    starts: list[np.ndarray],
    style: Style,
    rng: np.random.Generator,
    progress: Progress,
) -> list[Forest]:
    """For each fold, trees that improve on its start, grown on the other folds' rows."""
    boosters = []
    for fold, start in enumerate(starts):
        held = at_most(np.flatnonzero(folds == fold), _MOST_HELD_ROWS, rng)
        boosters.append(Booster(grid, task, np.flatnonzero(folds != fold), held, start, style, rng))
    losses = []
    while True:
        losses.append([booster.held_task.loss(booster.held_score) for booster in boosters])
        totals = np.sum(losses, axis=1)
        earlier = totals[:-_PATIENCE].min(initial=np.inf)
        if totals[-_PATIENCE:].min() > earlier * (1 - 1e-4) or boosters[0].grown >= style.most:
            break
        progress(boosters[0].grown / style.most, "Growing trees")
        for booster in boosters:
            booster.grow(_STRIDE)
    stops = best_for_others(np.array(losses)) * _STRIDE
    return [booster.forest(stop) for booster, stop in zip(boosters, stops, strict=True)]
