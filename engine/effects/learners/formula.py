"""A linear model with a few extra terms: steps, hinges, squares and their products."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.core.stored import require, stored


class Shape(IntEnum):
    """The values are part of the model file."""

    LINE = 0
    STEP = 1
    RISE = 2
    FALL = 3


class Factor(NamedTuple):
    column: int
    shape: int = Shape.LINE
    knot: float = 0.0


Term = tuple[Factor, ...]


def term_values(term: Term, columns: np.ndarray) -> np.ndarray:
    """The product of a term's factors. `columns` is features × rows."""
    product = np.ones(columns.shape[1], np.float32)
    for column, shape, knot in term:
        values = columns[column]
        if shape == Shape.STEP:
            values = values > knot
        elif shape != Shape.LINE:
            values = np.maximum(values - knot if shape == Shape.RISE else knot - values, 0)
        product *= values
    return product


@stored("effects.Formula")
@dataclass(frozen=True)
class Formula:
    """intercept + features·slopes + Σ coefficient·term.

    Each term is held to the `ranges` it had in training, so that a product cannot run away.
    """

    intercept: float
    slopes: np.ndarray
    terms: tuple[Term, ...] = ()
    coefficients: tuple[float, ...] = ()
    ranges: tuple[tuple[float, float], ...] = ()

    def __post_init__(self) -> None:
        require(self.slopes.ndim == 1, "slopes that are not a list")
        require(len(self.terms) == len(self.coefficients) == len(self.ranges), "terms missing")
        require(np.shape(self.ranges)[1:] in ((), (2,)), "ranges without two ends")
        numbers = np.r_[self.intercept, self.slopes, self.coefficients, np.ravel(self.ranges)]
        require(np.isfinite(numbers).all(), "coefficients that are not numbers")
        for column, shape, knot in (factor for term in self.terms for factor in term):
            known = isinstance(column, int) and 0 <= column < len(self.slopes)
            require(known and shape in list(Shape) and np.isfinite(knot), "an unknown term")

    @classmethod
    def flat(cls, value: float) -> "Formula":
        return cls(value, np.zeros(0))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        score = np.empty(len(features))
        for start in range(0, len(features), 8192):  # A block's columns stay in the cache.
            columns = features[start : start + 8192, : len(self.slopes)].T.astype(float, order="C")
            total = self.intercept + self.slopes @ columns
            for term, size, ends in zip(self.terms, self.coefficients, self.ranges, strict=True):
                total += size * term_values(term, columns).clip(*ends)
            score[start : start + 8192] = total
        return score

    def columns_needed(self) -> int:
        return len(self.slopes)
