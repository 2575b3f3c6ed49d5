"""Linear regression that learns from the data how hard to shrink each coefficient."""

from enum import IntEnum

import numpy as np

from engine.effects.learners.task import Task

_WIDEST_PRIOR = 100.0
_MOST_SLOPES = 300


class Prior(IntEnum):
    FREE = 0  # Hardly shrunk.
    POOLED = 1  # Heavy-tailed, on a scale shared with the other pooled coefficients.
    OWN = 2  # Shrunk on its own evidence alone.


class Shrinkage:
    """Gaussian priors whose variances follow MacKay's fixed point for the marginal likelihood.

    A pooled variance is a shared scale times a local factor. So many weak slopes are shrunk
    together as by ridge regression, and a few strong ones escape as under the lasso.
    """

    def __init__(self, priors: list[Prior]) -> None:
        self.priors = np.empty(0, int)
        self.variance = np.empty(0)
        self.shared = 0.02
        self.noise = 1.0
        self.extend(priors)

    def extend(self, priors: list[Prior]) -> None:
        start = {Prior.FREE: _WIDEST_PRIOR, Prior.POOLED: self.shared, Prior.OWN: 1.0}
        self.priors = np.append(self.priors, priors)
        self.variance = np.append(self.variance, [start[prior] for prior in priors])

    def solve(
        self, gram: np.ndarray, moment: np.ndarray, total: float | None, count: int, rounds: int
    ) -> np.ndarray:
        """The posterior mean, from X'WX, X'Wy and y'Wy. With no `total` the noise stays 1."""
        pooled, own = self.priors == Prior.POOLED, self.priors == Prior.OWN
        for left in range(rounds, -1, -1):
            self.inverse = np.linalg.inv(gram + np.diag(self.noise / self.variance))
            mean = self.inverse @ moment
            if not left:
                break
            known = (1 - self.inverse.diagonal() * self.noise / self.variance).clip(1e-12, 1)
            if total is not None:
                misfit = total - 2 * mean @ moment + mean @ gram @ mean
                self.noise = max(misfit / max(count - known.sum(), 1), 1e-5)
            if pooled.any():
                local = (mean[pooled] ** 2 / self.shared + 1) / (known[pooled] + 1)
                shared = (mean[pooled] ** 2 / local).sum() / known[pooled].sum()
                self.shared = float(np.clip(shared, 1e-3 * self.noise / count, _WIDEST_PRIOR))
                self.variance[pooled] = self.shared * local
            self.variance[own] = mean[own] ** 2 / known[own]
            self.variance = self.variance.clip(1e-10, _WIDEST_PRIOR)
        return mean

    def penalty(self, coefficients: np.ndarray) -> float:
        return float(self.noise * (coefficients**2 / self.variance).sum())


class Regression:
    """A shrunk linear or logistic fit that terms can be added to. `design` is terms × rows,
    and its first term is the constant."""

    def __init__(self, design: np.ndarray, priors: list[Prior], task: Task) -> None:
        self.design, self.task, self.shrinkage = design, task, Shrinkage(priors)
        self.coefficients = np.zeros(len(design))
        self.coefficients[0] = task.flat_score()
        self.score = self.coefficients @ design
        self._refit(newton_steps=4, rounds=6)

    def add(self, terms: np.ndarray) -> None:
        self.design = np.vstack([self.design, terms])
        self.shrinkage.extend([Prior.OWN] * len(terms))
        self.coefficients = np.append(self.coefficients, np.zeros(len(terms)))
        self._refit(newton_steps=3, rounds=3)

    def _refit(self, newton_steps: int, rounds: int) -> None:
        task = self.task
        for _ in range(newton_steps if task.logistic else 1):
            residual, curvature = task.slopes(self.score)
            weighted = self.design * np.sqrt(curvature)
            goal = self.shrinkage.solve(
                weighted @ weighted.T,
                self.design @ (curvature * self.score + residual),
                None if task.logistic else task.weight @ task.target**2,
                len(residual),
                2 if task.logistic else rounds,
            )
            self._step_towards(goal)

    def _step_towards(self, goal: np.ndarray) -> None:
        """Halve a Newton step that overshoots, as it can where the classes separate."""
        before = self.task.loss(self.score) + self.shrinkage.penalty(self.coefficients)
        for _ in range(8):
            score = goal @ self.design
            if self.task.loss(score) + self.shrinkage.penalty(goal) <= before:
                self.coefficients, self.score = goal, score
                return
            goal = (goal + self.coefficients) / 2


def strongest_columns(columns: np.ndarray, task: Task) -> np.ndarray:
    """The rows of `columns` (features × rows) that get a slope: all, unless there are hundreds."""
    if len(columns) <= _MOST_SLOPES:
        return np.arange(len(columns))
    residual, _ = task.slopes(np.full(len(task.target), task.flat_score()))
    strength = np.abs(columns @ residual) / (columns.std(axis=1) + 1e-9)
    return np.sort(np.argsort(-strength)[:_MOST_SLOPES])
