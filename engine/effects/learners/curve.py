"""A linear score passed through a link whose bend is learnt.

Spending, earnings and counts often grow by factors rather than by amounts. The link
(exp(bend·s) − 1) / bend covers that, the straight line (bend 0) and saturation (bend < 0).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import exprel

from engine.core.stored import require, stored
from engine.effects.learners.formula import Formula
from engine.effects.learners.regression import Prior, Shrinkage, strongest_columns
from engine.effects.learners.task import Task


def _link(score: np.ndarray, bend: float) -> np.ndarray:
    return score * exprel(np.minimum(bend * score, 20))


@stored("effects.Curve")
@dataclass(frozen=True)
class Curve:
    """level + link(score). Beyond the scores seen in training, it goes on in a straight line."""

    score: Formula
    level: float
    bend: float
    low: float
    high: float

    def __post_init__(self) -> None:
        require(isinstance(self.score, Formula), "a curve without a score")
        require(np.isfinite([self.level, self.bend, self.low, self.high]).all(), "a broken curve")

    def __call__(self, features: np.ndarray) -> np.ndarray:
        score = self.score(features)
        seen = score.clip(self.low, self.high)
        slope = np.exp(np.minimum(self.bend * seen, 20))
        return self.level + _link(seen, self.bend) + slope * (score - seen)

    def columns_needed(self) -> int:
        return self.score.columns_needed()


def fit_curve(features: np.ndarray, target: np.ndarray) -> Curve:
    """Gauss–Newton on the level, the bend and the shrunk slopes together."""
    used = strongest_columns(features.T, Task.plain(target, logistic=False))
    centre = features[:, used].mean(axis=0, dtype=float)
    columns = (features[:, used] - centre).T
    shrinkage = Shrinkage([Prior.FREE, Prior.FREE] + [Prior.POOLED] * len(used))
    shrinkage.variance[1] = 1.0  # A weak score says little about the bend.

    def misfit(values: np.ndarray) -> np.ndarray:
        return target - values[0] - _link(values[2:] @ columns, values[1])

    def cost(values: np.ndarray) -> float:
        return float((misfit(values) ** 2).sum()) + shrinkage.penalty(values)

    values = np.r_[target.mean(), np.zeros(1 + len(used))]
    for _ in range(10):
        score, bend = values[2:] @ columns, values[1]
        by_bend = (_link(score, bend + 1e-4) - _link(score, bend - 1e-4)) / 2e-4
        by_slope = columns * np.exp(np.minimum(bend * score, 20))
        jacobian = np.vstack([np.ones(len(target)), by_bend, by_slope])
        working = misfit(values) + values @ jacobian
        goal = shrinkage.solve(
            jacobian @ jacobian.T, jacobian @ working, working @ working, len(target), rounds=1
        )
        steps = (values + (goal - values) / 2**halvings for halvings in range(8))
        before = cost(values)
        values = next((step for step in steps if cost(step) <= before), values)

    slopes, score = np.zeros(features.shape[1]), values[2:] @ columns
    slopes[used] = values[2:]
    formula = Formula(float(-centre @ values[2:]), slopes)
    return Curve(formula, *map(float, (values[0], values[1], score.min(), score.max())))
