"""Generated studies with known effects. Seeds below 1,000 are the benchmarks'; tune on others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

FAMILIES = ("smooth", "steps", "interactions", "no effect")
SHAPES = ("linear", "step", "U-shaped")


@dataclass(frozen=True)
class World:
    """`table` has the covariates, then `t` and `y`."""

    table: pd.DataFrame
    effect: np.ndarray


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-12)


def _mixed_columns(
    rng: np.random.Generator, rows: int, width: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Correlated normal, skewed, binary, count and text columns, and a number for each cell."""
    hidden = 0.5 * rng.normal(size=(rows, 3))[:, np.arange(width) // 2 % 3]
    hidden += 0.87 * rng.normal(size=(rows, width))
    cells, numbers = {}, []
    for place, values in enumerate(hidden.T):
        kind = ("normal", "skewed", "normal", "binary", "count", "text")[place % 6]
        number = {
            "normal": values,
            "skewed": np.exp(0.5 * values),
            "binary": (values > 0.3).astype(float),
            "count": np.round(values + 3).clip(0),
            "text": rng.normal(size=4)[np.digitize(values, [-0.7, 0, 0.7])],
        }[kind]
        text = np.array(list("abcd"))[np.digitize(values, [-0.7, 0, 0.7])]
        cells[f"x{place}"] = text if kind == "text" else number
        numbers.append(_standard(number))
    return pd.DataFrame(cells), np.array(numbers)


def _surface(rng: np.random.Generator, x: np.ndarray, family: str, parts: int) -> np.ndarray:
    """A sum of random parts of one family, with mean 0 and spread 1."""
    total = np.zeros(x.shape[1])
    for _ in range(parts):
        a, b, c = x[rng.choice(len(x), 3, replace=False)]
        cuts = rng.uniform(-0.6, 0.6, 3)
        if family == "smooth":
            index = _standard(rng.normal(size=len(x)) @ x)
            options = [
                np.sin(1.3 * a + cuts[0]),
                np.tanh(a + b - c),
                np.exp(-(a**2 + b**2) / 2),
                index,
            ]
        elif family == "steps":
            one, two, three = a > cuts[0], b > cuts[1], c < cuts[2]
            options = [one, one & two, np.where(one, two, 2.0 * three), one & two | three]
        else:
            options = [a * b, a * (b > cuts[1]), np.maximum(a, b), np.tanh(a) * np.tanh(b + c)]
        total += rng.uniform(0.5, 1.5) * rng.choice([-1, 1]) * _standard(options[rng.integers(4)])
    return _standard(total)


def mixed_world(family: str, rows: int, width: int, seed: int) -> World:
    """Confounded, with noise 1, a baseline of spread 2, and effects of spread 0.5 to 1.5."""
    rng = np.random.default_rng([seed, FAMILIES.index(family), width])
    table, x = _mixed_columns(rng, rows, width)
    active, shape = x[:12], "smooth" if family == "no effect" else family
    baseline = 2 * _standard(_surface(rng, active, shape, 5) + 0.5 * _standard(x[:6].sum(axis=0)))
    effect = np.zeros(rows)
    if family != "no effect":
        effect = rng.uniform(0, 1) + rng.uniform(0.5, 1.5) * _surface(rng, active, shape, 2)
    lean = 0.5 * np.tanh(baseline / 2) + 0.5 * _surface(rng, active, shape, 2)
    treated = rng.random(rows) < expit(rng.uniform(-0.8, 0) + lean.clip(-2, 2))
    outcome = baseline + treated * effect + rng.normal(size=rows)
    return World(table.assign(t=treated.astype(int), y=outcome), effect)


def confounded_world(confounding: str, shape: str | None, rows: int, seed: int) -> World:
    """Ten normal columns, noise 1 and an average effect of 1. With a `shape`, the effect has a
    spread of 0.5 along a confounder."""
    rng = np.random.default_rng([seed, len(confounding), rows])
    x = rng.normal(size=(10, rows))
    lean, baseline = 0.5 * x[0] - 0.4 * x[1] + 0.3 * x[2], 1.5 * x[0] + x[1] + 0.5 * x[3]
    if confounding == "quadratic":
        lean += 0.35 * (x[0] ** 2 - 1) + 0.3 * x[1] * x[2]
        baseline += x[0] ** 2 + 0.8 * x[1] * x[2]
    shapes = {
        None: 0 * x[0],
        "linear": x[0],
        "step": np.sign(x[0]),
        "U-shaped": (x[0] ** 2 - 1) / 2**0.5,
    }
    effect, treated = 1 + 0.5 * shapes[shape], rng.random(rows) < expit(lean)
    outcome = baseline + treated * effect + rng.normal(size=rows)
    table = pd.DataFrame(x.T).add_prefix("x")
    return World(table.assign(t=treated.astype(int), y=outcome), effect)
