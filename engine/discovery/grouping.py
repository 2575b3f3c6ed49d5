"""Compiled searches for groups of rows that share one distribution over the columns."""

import math

import numpy as np

from engine.core.compiled import compiled

_TABLED = 8192
_X_LOG_X = np.arange(_TABLED) * np.log(np.maximum(np.arange(_TABLED), 1))
_MOST_SWEEPS = 30


@compiled
def x_log_x(count: int) -> float:
    return _X_LOG_X[count] if count < _TABLED else count * math.log(count)


@compiled
def log_gamma(x: float) -> float:
    """ln Γ(x) to 1e-9 by Stirling's series, in a third of the library's time."""
    shift = 1.0
    while x < 7.0:
        shift *= x
        x += 1.0
    inverse = 1.0 / x
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square / 1260))
    value = (x - 0.5) * math.log(x) - x + 0.9189385332046727 + series
    return value if shift == 1.0 else value - math.log(shift)


@compiled
def _joint_fit(counts: np.ndarray, one: int, other: int) -> float:
    """The log-likelihood of two rows under their pooled distribution."""
    fit, total = 0.0, 0
    for column in range(counts.shape[1]):
        count = counts[one, column] + counts[other, column]
        fit += x_log_x(count)
        total += count
    return fit - x_log_x(total)


@compiled
def merge_rows(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge the two closest rows until one is left. `counts` is overwritten.

    Returns `merges`, of which merges[k] = (kept, absorbed) is the step down to k groups, and
    `fits`, of which fits[k] is the log-likelihood with k groups.
    """
    size = len(counts)
    own, loss = np.empty(size), np.empty((size, size))
    nearest = np.empty(size, np.int64)  # Among earlier rows; -1 is unknown and -2 is absorbed.
    merges, fits = np.empty((size, 2), np.int64), np.empty(size + 1)
    fits[size] = 0.0
    for row in range(size):
        fit, total = 0.0, 0
        for count in counts[row]:
            fit += x_log_x(count)
            total += count
        own[row] = fit - x_log_x(total)
        fits[size] += own[row]
        nearest[row] = -1
        for other in range(row):
            loss[row, other] = own[row] + own[other] - _joint_fit(counts, row, other)

    for groups in range(size - 1, 0, -1):
        least, kept, absorbed = np.inf, 0, 0
        for row in range(1, size):
            if nearest[row] == -1:
                nearest[row] = 0
                for other in range(1, row):
                    if nearest[other] != -2 and loss[row, other] < loss[row, nearest[row]]:
                        nearest[row] = other
            if nearest[row] != -2 and loss[row, nearest[row]] < least:
                least, kept, absorbed = loss[row, nearest[row]], nearest[row], row
        merges[groups, 0], merges[groups, 1] = kept, absorbed
        fits[groups] = fits[groups + 1] - least
        own[kept] += own[absorbed] - least
        for column in range(counts.shape[1]):
            counts[kept, column] += counts[absorbed, column]
        nearest[absorbed], nearest[kept] = -2, -1
        for row in range(size):
            if row == kept or nearest[row] == -2:
                continue
            change = own[row] + own[kept] - _joint_fit(counts, row, kept)
            if nearest[row] == kept or nearest[row] == absorbed:
                nearest[row] = -1
            elif row > kept and change < loss[row, nearest[row]]:
                nearest[row] = kept
            loss[max(row, kept), min(row, kept)] = change
    return merges, fits


@compiled
def _term(count: int, prior: float) -> float:
    return x_log_x(count) if prior == 0.0 else log_gamma(count + prior)


@compiled
def move_rows(
    counts: np.ndarray, states: np.ndarray, groups: int, prior: np.ndarray
) -> tuple[float, float]:
    """Move single rows to better groups, in place, until none gains. A state of -1 is unplaced.

    The score is the log-likelihood if `prior` is zeros, and else the Dirichlet-multinomial log
    evidence. Returns it, and ln ∏_rows Σ_groups exp(change from moving that row there), which
    estimates how much the neighbouring groupings add to a sum over all of them.
    """
    size, width = counts.shape
    sums = np.zeros((groups, width + 1), np.int64)  # The last column holds each group's total.
    terms, gains = np.empty((groups, width + 1)), np.empty(groups)
    totals, members = np.zeros(size, np.int64), np.zeros(groups, np.int64)
    mass, empty = 0.0, 0.0
    for column in range(width):
        mass += prior[column]
        empty += _term(totals[0], prior[column])
    empty -= _term(totals[0], mass)
    for row in range(size):
        for column in range(width):
            totals[row] += counts[row, column]
            if states[row] >= 0:
                sums[states[row], column] += counts[row, column]
        if states[row] >= 0:
            sums[states[row], width] += totals[row]
            members[states[row]] += 1
    for group in range(groups):
        for column in range(width + 1):
            terms[group, column] = _term(
                sums[group, column], prior[column] if column < width else mass
            )

    neighbours = 0.0
    for _ in range(_MOST_SWEEPS):
        neighbours, moved = 0.0, False
        for row in range(size):
            home = states[row]
            if home >= 0 and members[home] == 1:
                continue
            best = 0
            for group in range(groups):
                sign = -1 if group == home else 1
                gain = terms[group, width] - _term(sums[group, width] + sign * totals[row], mass)
                for column in range(width):
                    if counts[row, column]:
                        count = sums[group, column] + sign * counts[row, column]
                        gain += _term(count, prior[column]) - terms[group, column]
                gains[group] = sign * gain
                if gains[group] > gains[best]:
                    best = group
            if home >= 0 and gains[best] < gains[home] + 1e-7:
                odds = 0.0
                for group in range(groups):
                    odds += math.exp(gains[group] - gains[home])
                neighbours += math.log(odds)
                continue
            states[row], moved = best, True
            for group, sign in ((home, -1), (best, 1)):
                if group >= 0:
                    members[group] += sign
                    sums[group, width] += sign * totals[row]
                    terms[group, width] = _term(sums[group, width], mass)
                    for column in range(width):
                        sums[group, column] += sign * counts[row, column]
                        terms[group, column] = _term(sums[group, column], prior[column])
        if not moved:
            break

    score = -groups * empty
    for group in range(groups):
        score -= terms[group, width]
        for column in range(width):
            score += terms[group, column]
    return score, neighbours
