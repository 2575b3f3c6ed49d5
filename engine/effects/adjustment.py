"""Cross-fitted models of who gets treated and of the outcome, which every interval rests on.

Each is a formula with boosting on its residuals. No network is involved.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from engine.core.progress import Progress, silent, span
from engine.effects.learners.formula import Formula, Term
from engine.effects.learners.search import fit_formula
from engine.effects.learners.task import Grid, Task
from engine.effects.learners.trees import Style, boost_folds
from engine.effects.members import OutcomeMember, Parts, no_parts, total
from engine.effects.sample import FOLDS, Sample, with_arm

_ON_RESIDUALS = Style(rate=0.08, least=15, ridge=20)


@dataclass(frozen=True)
class Adjustment:
    """`propensity` and `outcomes` are held-out predictions."""

    sample: Sample
    grid: Grid
    grid_with_arm: Grid
    member: OutcomeMember
    propensity: np.ndarray
    outcomes: np.ndarray

    def residuals(self, outcomes: np.ndarray | None = None) -> Task:
        """The R-loss Σ(Y − m − r·τ)², with r = T − e, as a weighted regression for τ.

        The mean outcome m comes from the two arms' `outcomes`. Then Y − m − r·τ is the outcome
        model's own residual, and a wrong propensity alone biases nothing.
        """
        control, treated = (self.outcomes if outcomes is None else outcomes).T
        chance = self.propensity.clip(1e-4, 1 - 1e-4)
        surprise = self.sample.treated - chance
        rest = self.sample.outcome - control - chance * (treated - control)
        return Task(rest / surprise, surprise**2)


def adjust(sample: Sample, randomised: bool, seed: int, progress: Progress = silent) -> Adjustment:
    """Fit both models. A term that either one selects is given to the other too, because a
    confounder's curve can be plain in one and faint in the other."""
    rng = np.random.default_rng([seed, 1])
    grid = Grid.of(sample.features)
    progress(0.04, "Learning who gets treated")
    with_arms = Grid.of(with_arm(sample.features, sample.treated))
    who, what = Task.plain(sample.treated, True), Task.plain(sample.outcome, sample.binary)
    training = [np.flatnonzero(sample.folds != fold) for fold in range(FOLDS)]
    chosen: tuple[Term, ...] = ()
    if not randomised:
        chosen = fit_formula(grid, who, np.arange(len(sample)), rng).terms

    formulas = []
    for fold, rows in enumerate(training):
        progress(0.1 + 0.06 * fold, "Learning the outcome")
        formulas.append(fit_formula(with_arms, what, rows, rng, given=chosen, arm_last=True))
    shared = _boosted(with_arms, what, sample, formulas, rng, span(progress, 0.4, 0.65))
    member = OutcomeMember(shared, no_parts(), no_parts(), sample.binary)

    propensity = np.full(len(sample), sample.treated.mean())
    if not randomised:
        models, arm = [], sample.features.shape[1]
        for fold, rows in enumerate(training):
            progress(0.65 + 0.03 * fold, "Learning who gets treated")
            terms = [t for t in formulas[fold].terms if all(f.column != arm for f in t)]
            models.append(fit_formula(grid, who, rows, rng, given=terms, rounds=0))
        for fold, parts in enumerate(
            _boosted(grid, who, sample, models, rng, span(progress, 0.8, 1))
        ):
            held = sample.folds == fold
            propensity[held] = expit(total(parts, sample.features[held]))
    outcomes = member.held_out(sample.features, sample.folds)
    return Adjustment(sample, grid, with_arms, member, propensity, outcomes)


def _boosted(
    grid: Grid,
    task: Task,
    sample: Sample,
    formulas: list[Formula],
    rng: np.random.Generator,
    progress: Progress,
) -> list[Parts]:
    starts = [formula(grid.features) for formula in formulas]
    forests = boost_folds(grid, task, sample.folds, starts, _ON_RESIDUALS, rng, progress)
    return list(zip(formulas, forests, strict=True))
