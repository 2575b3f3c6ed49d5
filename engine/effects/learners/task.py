"""What a learner is asked to fit, and the binned features that it searches."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import expit


class Part(Protocol):
    """A fitted function. A model adds up its parts."""

    def __call__(self, features: np.ndarray) -> np.ndarray: ...

    def columns_needed(self) -> int: ...


@dataclass(frozen=True)
class Task:
    """Weighted squared error, or logistic loss on a score in log-odds."""

    target: np.ndarray
    weight: np.ndarray
    logistic: bool = False

    @classmethod
    def plain(cls, target: np.ndarray, logistic: bool) -> "Task":
        return cls(target.astype(float), np.ones(len(target)), logistic)

    def take(self, rows: np.ndarray) -> "Task":
        return Task(self.target[rows], self.weight[rows], self.logistic)

    def flat_score(self) -> float:
        """The best score that is the same for every row."""
        total, weight = self.target @ self.weight, self.weight.sum()
        if self.logistic:
            return float(np.log((total + 0.5) / (weight - total + 0.5)))
        return float(total / weight)

    def loss(self, score: np.ndarray) -> float:
        """Squared error, or its logistic counterpart, the deviance."""
        if self.logistic:
            return float(2 * self.weight @ (np.logaddexp(0, score) - self.target * score))
        return float(self.weight @ (self.target - score) ** 2)

    def slopes(self, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's weighted residual, and the loss's curvature there."""
        if self.logistic:
            chance = expit(score)
            curvature = np.maximum(chance * (1 - chance), 1e-6)
            return self.weight * (self.target - chance), self.weight * curvature
        return self.weight * (self.target - score), self.weight


@dataclass(frozen=True)
class Grid:
    """Features with their quantile bins. A value is above `edges[j, b]` if its bin is above b."""

    features: np.ndarray
    bins: np.ndarray
    edges: np.ndarray
    centres: np.ndarray  # The mean value in each bin.
    sizes: np.ndarray  # How many bins each column has.

    @classmethod
    def of(cls, features: np.ndarray) -> "Grid":
        count, width = features.shape
        most = 64 if count < 20_000 else 160
        bins = np.empty((count, width), np.uint8)
        edges = np.full((width, most), np.inf, np.float32)
        centres = np.zeros((width, most))
        sizes = np.empty(width, np.int64)
        for column in range(width):
            values = np.ascontiguousarray(features[:, column])
            cuts = _cuts(values, most)
            bins[:, column] = codes = np.searchsorted(cuts, values)
            edges[column, : len(cuts)] = cuts
            sizes[column] = len(cuts) + 1
            counts = np.maximum(np.bincount(codes, minlength=most), 1)
            centres[column] = np.bincount(codes, values, most) / counts
        return cls(features, bins, edges, centres, sizes)

    def take(self, rows: np.ndarray) -> "Grid":
        return Grid(self.features[rows], self.bins[rows], self.edges, self.centres, self.sizes)


def _cuts(values: np.ndarray, most: int) -> np.ndarray:
    """Fewer than `most` cuts, each midway between two neighbouring values."""
    distinct, counts = np.unique(values, return_counts=True)
    after = np.arange(len(distinct) - 1)
    if len(distinct) > most:
        quantiles = np.searchsorted(counts.cumsum(), np.arange(1, most) * len(values) / most)
        after = np.unique(np.minimum(quantiles, len(distinct) - 2))
    return (distinct[after] + distinct[after + 1]) / 2
