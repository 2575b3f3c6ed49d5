"""Attention over two branches that were trained apart.

    logits = base + gain · (w · structure + (1 − w) · features)
    w = σ(bias + slopes · how sure each branch is of this graph)

It is fitted on evidence for graphs that neither branch trained on. The paper trains its
attention with the branches, and its weights then differ from seed to seed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import special

from engine.classification.calibration import Calibration, base_logits, most_probable, total_loss
from engine.core.stored import require, stored

# Prior spreads of the bias, the two slopes and the log gain. The slopes' shrink each graph's
# weight toward the overall one.
SPREADS = np.array([0.5, 0.5, 0.5, 0.3])
BENEFIT_OF_DOUBT = 3.0  # Nats credited to each branch, so that little data means even weights.


@stored("classification.Gate")
@dataclass(frozen=True, eq=False)
class Gate:
    """Each graph's weight on the structure branch."""

    bias: float
    slopes: np.ndarray
    gain: float

    def __post_init__(self) -> None:
        finite = np.isfinite([self.bias, self.gain, *self.slopes]).all()
        require(self.slopes.shape == (2,) and finite, "an unusable gate")

    @classmethod
    def fit(
        cls, structure: np.ndarray, features: np.ndarray, codes: np.ndarray, free: bool
    ) -> Self:
        """Fit on left-out evidence. Unless it is `free`, every weight is one half."""
        base = base_logits(codes)
        sureness = _sureness(structure, features)
        usual = sureness.mean(axis=0)
        design = np.column_stack([np.ones(len(codes)), sureness - usual])

        def model(values: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
            weight, gain = special.expit(design @ values[:3])[:, None], np.exp(values[3])
            mixed = gain * (weight * structure + (1 - weight) * features)
            swing = gain * weight * (1 - weight) * (structure - features)
            return base + mixed, lambda slope: np.r_[
                (slope * swing).sum(axis=1) @ design, (slope * mixed).sum()
            ]

        # The loss says nothing about the weight of a blind branch, whose evidence is near 0.
        # So the prior shares the weight by how much each branch alone lowers the loss.
        blind = total_loss(np.broadcast_to(base, structure.shape), codes)
        saved = [max(blind - total_loss(base + one, codes), 0) for one in (structure, features)]
        lean = np.log((saved[0] + BENEFIT_OF_DOUBT) / (saved[1] + BENEFIT_OF_DOUBT))
        expected = np.array([lean * free, 0, 0, 0])
        values = most_probable(model, codes, expected, SPREADS * [free, free, free, 1])
        return cls(float(values[0] - usual @ values[1:3]), values[1:3], float(np.exp(values[3])))

    def __call__(self, structure: np.ndarray, features: np.ndarray) -> np.ndarray:
        return special.expit(self.bias + _sureness(structure, features) @ self.slopes)


def _sureness(structure: np.ndarray, features: np.ndarray) -> np.ndarray:
    return np.log1p(np.column_stack([np.ptp(structure, axis=1), np.ptp(features, axis=1)]))


@stored("classification.LinearHead")
@dataclass(frozen=True, eq=False)
class LinearHead:
    """logits = codes · matrix + offsets."""

    matrix: np.ndarray
    offsets: np.ndarray

    def __post_init__(self) -> None:
        require(self.matrix.ndim == 2, "a malformed classifier")
        require(self.offsets.shape == self.matrix.shape[1:], "a classifier for other classes")

    @classmethod
    def fit(cls, rows: np.ndarray, codes: np.ndarray, kind: Literal["logistic", "svm"]) -> Self:
        """Logistic regression, or a linear SVM whose margins are calibrated."""
        from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom used.
        from sklearn.svm import LinearSVC

        machine = LinearSVC(dual=False) if kind == "svm" else LogisticRegression(max_iter=1000)
        middle = rows.mean(axis=0)
        scale = max(float((rows - middle).std()), 1e-6)
        machine.fit((rows - middle) / scale, codes)
        matrix = machine.coef_.T / scale
        offsets = machine.intercept_ - middle @ matrix
        if len(offsets) == 1:
            matrix, offsets = matrix * [-0.5, 0.5], offsets * [-0.5, 0.5]
        if kind == "logistic":
            return cls(matrix, offsets)
        fitted = Calibration.fit(rows @ matrix + offsets, codes, usual_scale=2.0)
        offsets = fitted.scale * offsets + fitted.offsets + base_logits(codes)
        return cls(fitted.scale * matrix, offsets)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.matrix + self.offsets
