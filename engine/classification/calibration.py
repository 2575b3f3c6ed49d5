"""From a branch's raw scores to evidence: logits, less the classes' base rates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize, special

from engine.core.stored import require, stored

# Parameters in; logits out, with the map from a gradient on them to one on the parameters.
Model = Callable[[np.ndarray], tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]]


def centred(logits: np.ndarray) -> np.ndarray:
    """Logits that sum to 0 over the classes, which changes no probability."""
    return logits - logits.mean(axis=-1, keepdims=True)


def base_logits(codes: np.ndarray) -> np.ndarray:
    """The logits of a guess that knows only how common each class is."""
    return centred(np.log(np.bincount(codes)))


def total_loss(logits: np.ndarray, codes: np.ndarray) -> float:
    """Cross-entropy, summed over the graphs."""
    return -float(special.log_softmax(logits, axis=1)[np.arange(len(codes)), codes].sum())


def most_probable(
    model: Model, codes: np.ndarray, expected: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """The parameters of least cross-entropy under independent normal priors."""
    rows = np.arange(len(codes))

    def objective(standard: np.ndarray) -> tuple[float, np.ndarray]:
        logits, pull_back = model(expected + spread * standard)
        log_chances = special.log_softmax(logits, axis=1)
        slope = np.exp(log_chances)
        slope[rows, codes] -= 1
        loss = standard @ standard / 2 - log_chances[rows, codes].sum()
        return loss, spread * pull_back(slope) + standard

    start, bounds = np.zeros(len(expected)), [(-12, 12)] * len(expected)
    found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return expected + spread * found.x


@stored("classification.Calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """evidence = scale · scores + offsets. A branch that sees nothing gets a scale near 0."""

    scale: float
    offsets: np.ndarray

    def __post_init__(self) -> None:
        finite = np.isfinite(self.scale) and np.isfinite(self.offsets).all()
        require(self.offsets.ndim == 1 and finite, "an unusable calibration")

    @classmethod
    def fit(cls, scores: np.ndarray, codes: np.ndarray, usual_scale: float) -> Self:
        """Fit on scores of graphs that the branch did not train on."""
        base = base_logits(codes)

        def model(values: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
            scaled = np.exp(values[0]) * scores
            logits = base + scaled + values[1:]
            return logits, lambda slope: np.r_[(slope * scaled).sum(), slope.sum(axis=0)]

        expected = np.r_[np.log(usual_scale), np.zeros(len(base))]
        values = most_probable(model, codes, expected, np.r_[1.0, np.full(len(base), 0.5)])
        return cls(float(np.exp(values[0])), values[1:])

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return centred(self.scale * scores + self.offsets)
