"""The rows of a study as plain arrays, dealt into folds."""

from dataclasses import dataclass

import numpy as np

from engine.data.splits import stratified_folds

FOLDS = 5


@dataclass(frozen=True)
class Sample:
    """`outcome` is 0 or 1 if it is binary, and standardised if not.

    In the user's units it is `offset + scale * outcome`.
    """

    features: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    binary: bool
    offset: float
    scale: float
    folds: np.ndarray

    @classmethod
    def of(
        cls, features: np.ndarray, treated: np.ndarray, outcome: np.ndarray, seed: int
    ) -> "Sample":
        low, high = outcome.min(), outcome.max()
        unit = (outcome - low) / (high - low)
        binary = bool(np.isin(unit, (0, 1)).all())
        centre, spread = (0.0, 1.0) if binary else (unit.mean(), unit.std())
        return cls(
            features,
            treated,
            (unit - centre) / spread,
            binary,
            float(low + centre * (high - low)),
            float(spread * (high - low)),
            stratified_folds(treated.astype(int), FOLDS, seed),
        )

    def __len__(self) -> int:
        return len(self.treated)


def with_arm(features: np.ndarray, treated: np.ndarray | bool) -> np.ndarray:
    """`features` and one more column: −½ for a control, +½ for a treated row."""
    joined = np.empty((len(features), features.shape[1] + 1), np.float32)
    joined[:, :-1] = features
    joined[:, -1] = np.where(treated, 0.5, -0.5)
    return joined


def at_most(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """`rows`, or a random `most` of them in order."""
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def best_for_others(losses: np.ndarray) -> np.ndarray:
    """For each fold, the stage at which the other folds' held-out loss was least.

    `losses` is stages × folds. A fold that chose its own stage would flatter its own rows.
    """
    return (losses.sum(axis=1, keepdims=True) - losses).argmin(axis=0)
