"""The paper's simulated pairs, whose truth is known."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing

Structure = Literal["x_causes_y", "y_causes_x", "confounded", "independent"]
STRUCTURES: tuple[Structure, ...] = get_args(Structure)
FEWEST_VALUES = 5
MOST_STATES = 5


@dataclass(frozen=True)
class World:
    """A joint distribution of x and y, and how it came about."""

    structure: Structure
    joint: np.ndarray
    states: np.ndarray | None = None  # The hidden state of each value of a direct cause.

    def sample(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        """A table of counts. Values that were never drawn keep their row or column of zeros."""
        return rng.multinomial(rows, self.joint.ravel()).reshape(self.joint.shape)

    def crosstab(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        """A sample whose values are called x1, x2, … and y1, y2, …"""
        labels = [
            pd.Index([f"{name}{value + 1}" for value in range(size)], name=name.upper())
            for name, size in zip("xy", self.joint.shape, strict=True)
        ]
        return pd.DataFrame(self.sample(rows, rng), *labels)


def draw_world(
    structure: Structure,
    rng: np.random.Generator,
    *,
    most_values: int = 15,
    fewest_values: int = FEWEST_VALUES,
    concentration: float | None = None,
) -> World:
    """Draw X → Y′ → Y, its reverse, X ← X′ ← Z → Y′ → Y, or independence.

    Each distribution is |N(0, 1)| normalised, as in the paper, or else Dirichlet: a
    `concentration` of 0.3 gives sparse tables, and one of 10 gives weak causes.
    """
    if structure not in STRUCTURES:
        raise InputError(f"There is no structure '{structure}'. Choose from {listing(STRUCTURES)}.")
    a, b, hidden = rng.integers(fewest_values, most_values + 1, 3)

    def distributions(count: int, size: int) -> np.ndarray:
        if concentration is not None:
            return rng.dirichlet(np.full(size, concentration), count)
        weights = np.abs(rng.normal(size=(count, size)))
        return weights / weights.sum(axis=1, keepdims=True)

    def mechanism(causes: int, effects: int) -> tuple[np.ndarray, np.ndarray]:
        count = int(rng.integers(2, min(MOST_STATES, causes - 1) + 1))
        states = rng.permutation(np.r_[np.arange(count), rng.integers(count, size=causes - count)])
        return states, distributions(count, effects)[states]

    if structure == "independent":
        return World(structure, distributions(1, a).T * distributions(1, b))
    if structure == "confounded":
        (_, x_given), (_, y_given) = mechanism(hidden, a), mechanism(hidden, b)
        return World(structure, (x_given.T * distributions(1, hidden)) @ y_given)
    states, effect_given = mechanism(a, b)
    joint = distributions(1, a).T * effect_given
    return World(structure, joint if structure == "x_causes_y" else joint.T, states)


def teaching_world(name: str) -> World:
    """The lesson's worlds. "A" is a direct cause, and "B" a hidden common cause.

    In "C" the common cause can be read off x exactly, so its table is that of a direct cause.
    """
    y_given = np.array([[10, 6, 2, 1, 3, 2], [2, 5, 9, 6, 1, 1], [2, 1, 3, 4, 6, 8]]) / 24
    if name == "B":
        x_given = np.array([[9, 1, 5, 2, 6, 1], [1, 8, 5, 7, 1, 2], [2, 3, 1, 6, 4, 8]]) / 24
        return World("confounded", x_given.T @ y_given / 3)
    states = np.array([0, 1, 0, 2, 1, 2] if name == "A" else [2, 0, 0, 1, 2, 1])
    joint = y_given[states] * np.array([5, 4, 3, 4, 5, 3])[:, None] / 24
    return World("x_causes_y", joint, states) if name == "A" else World("confounded", joint)
