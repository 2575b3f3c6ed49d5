"""The hidden common cause: a latent class model, P(x, y) = Σ_z P(z) P(x | z) P(y | z)."""

import functools
import math

import numpy as np

from engine.core.compiled import compiled

# More rows reveal fainter classes, which EM is slower to reach. Stopping short of one would hand
# the verdict to a direct cause with many states.
_USUAL_ROWS = 10_000
_USUAL_STEPS, _MOST_STEPS = 200, 4000
_MOST_CELL_STEPS = 5_000_000
_TOLERANCE = 0.003  # On the χ² size of one step.
_FLOOR = 0.01  # A pseudo-count that keeps every probability above zero.

_vectorised = functools.partial(compiled, fastmath=True, error_model="numpy")


@_vectorised
def _update(profile: np.ndarray, pull: np.ndarray) -> float:
    """EM's multiplicative step, to the power 1.5 for speed. Returns its size."""
    total, step, norm = 0.0, 0.0, 0.0
    for value in range(len(profile)):
        total += profile[value] * pull[value] + _FLOOR
    for value in range(len(profile)):
        ratio = (pull[value] + _FLOOR / profile[value]) / total
        step += total * profile[value] * (ratio - 1.0) ** 2
        profile[value] *= ratio * math.sqrt(ratio)
        norm += profile[value]
    for value in range(len(profile)):
        profile[value] /= norm
    return step


@_vectorised
def _improve(
    counts: np.ndarray, shares: np.ndarray, of_rows: np.ndarray, of_columns: np.ndarray, steps: int
) -> None:
    (size, width), classes = counts.shape, len(shares)
    by_row, by_column = np.empty((classes, size)), np.empty((classes, width))
    by_class, ratios = np.empty(classes), np.empty(width)
    for _ in range(steps):
        for z in range(classes):
            by_class[z] = 0.0
            for column in range(width):
                by_column[z, column] = 0.0
        for row in range(size):
            for column in range(width):
                ratios[column] = 0.0
            for z in range(classes):
                weight = shares[z] * of_rows[z, row]
                for column in range(width):
                    ratios[column] += weight * of_columns[z, column]
            for column in range(width):
                ratios[column] = counts[row, column] / ratios[column]
            for z in range(classes):
                weight, total = shares[z] * of_rows[z, row], 0.0
                for column in range(width):
                    total += ratios[column] * of_columns[z, column]
                    by_column[z, column] += ratios[column] * weight
                by_row[z, row] = shares[z] * total
                by_class[z] += of_rows[z, row] * total
        step = _update(shares, by_class)
        for z in range(classes):
            step += _update(of_rows[z], by_row[z]) + _update(of_columns[z], by_column[z])
        if step < _TOLERANCE:
            break


def fit_classes(
    counts: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """P(z), P(row | z) and P(column | z) by EM, with a class for each of the rows' `states`.

    Starting from a softened grouping needs no random restarts, and makes sure that the
    confounder is compared with a direct cause where the two are most alike.
    """
    classes = states.max() + 1
    membership = 0.7 * (np.arange(classes)[:, None] == states) + 0.3 / classes
    of_rows, of_columns = membership * counts.sum(axis=1) + 0.1, membership @ counts + 0.1
    sizes = of_rows.sum(axis=1)
    of_rows /= sizes[:, None]
    of_columns /= of_columns.sum(axis=1, keepdims=True)
    shares = sizes / sizes.sum()
    wanted = int(_USUAL_STEPS * (counts.sum() / _USUAL_ROWS) ** 2)
    steps = min(wanted, _MOST_CELL_STEPS // counts.size, _MOST_STEPS)
    _improve(counts, shares, of_rows, of_columns, max(steps, _USUAL_STEPS))
    return shares, of_rows, of_columns
