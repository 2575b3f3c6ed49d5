"""Does the effect vary at all?

Let r = T − e, θ the best constant effect, and u = Y − m − θr. If nothing varies, then for any
function h of the covariates the score s = h·r·u has mean zero, and z = Σs / √Σs² is normal.
One test tries simple shapes of each column as h. The other learns h, but only from earlier
folds: the usual test on cross-fitted predictions reuses each row, and fires too often.
"""

import numpy as np
from scipy.special import ndtr

from engine.core.progress import Progress, silent
from engine.effects.adjustment import Adjustment
from engine.effects.learners.search import fit_formula
from engine.effects.learners.task import Grid, Task
from engine.effects.learners.trees import Booster, Style
from engine.effects.result import Heterogeneity
from engine.effects.sample import FOLDS

_GUESS = Style(depth=3, rate=0.05, least=20, ridge=30, most=15)


def find_variation(adjustment: Adjustment, seed: int, progress: Progress = silent) -> Heterogeneity:
    """Both tests, and twice the smaller of their p-values."""
    task = adjustment.residuals()
    by_column = _column_test(adjustment.grid, task)
    learnt = _sequential_test(adjustment, task, np.random.default_rng([seed, 2]), progress)
    return Heterogeneity(min(1.0, 2 * min(by_column, learnt)), by_column, learnt)


def pooled_noise(task: Task) -> float:
    """The mean of u²."""
    return task.loss(np.full(len(task.target), task.flat_score())) / len(task.target)


def z_scores(guesses: np.ndarray, task: Task, noise: float) -> np.ndarray:
    """z for each row of `guesses`. In the task's terms, r² is the weight and r·u the residual.

    A group or a fold with no events would look noiseless, so the whole study's `noise` is a floor.
    """
    residual, weight = task.slopes(np.full(len(task.target), task.flat_score()))
    centred = guesses - (guesses @ weight / weight.sum())[:, None]
    squares = centred**2
    variance = np.maximum(squares @ residual**2, squares @ weight * noise)
    return centred @ residual / np.sqrt(variance + 1e-12)


def _column_test(grid: Grid, task: Task) -> float:
    """The largest |z| with Šidák's correction. Beside each column's line, this tries its
    distance from the median, without which half of all U-shapes are missed."""
    found: list[float] = []
    noise = pooled_noise(task)
    for column in np.flatnonzero(grid.sizes > 1):
        values = grid.features[:, column].astype(float)
        shapes = [values]
        if grid.sizes[column] > 2:
            shapes.append(np.abs(values - np.median(values)))
        found.extend(np.abs(z_scores(np.array(shapes), task, noise)))
    if not found:
        return 1.0
    single = min(2 * ndtr(-max(found)), 1 - 1e-12)
    return float(-np.expm1(len(found) * np.log1p(-single)))


def _sequential_test(
    adjustment: Adjustment, task: Task, rng: np.random.Generator, progress: Progress
) -> float:
    """One-sided. A fold's z is weighted by the root of the number of folds that taught its h."""
    grid, folds = adjustment.grid, adjustment.sample.folds
    combined, noise = 0.0, pooled_noise(task)
    for fold in range(1, FOLDS):
        progress(fold / FOLDS, "Testing whether the effect varies")
        earlier, held = np.flatnonzero(folds < fold), np.flatnonzero(folds == fold)
        start = fit_formula(grid, task, earlier, rng, rounds=2)(grid.features)
        booster = Booster(grid, task, earlier, held, start, _GUESS, rng)
        booster.grow(_GUESS.most)
        combined += np.sqrt(fold) * z_scores(booster.held_score[None], booster.held_task, noise)[0]
    return float(ndtr(-combined / np.sqrt(sum(range(FOLDS)))))
