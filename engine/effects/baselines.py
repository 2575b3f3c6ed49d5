"""The stack's members other than the network."""

from collections.abc import Callable

import numpy as np

from engine.core.progress import Progress, span
from engine.effects.adjustment import Adjustment
from engine.effects.learners.curve import fit_curve
from engine.effects.learners.formula import Formula
from engine.effects.learners.search import fit_formula
from engine.effects.learners.task import Task
from engine.effects.learners.trees import Style, boost_folds
from engine.effects.members import EffectMember, Member, OutcomeMember, Parts, no_parts, total
from engine.effects.sample import FOLDS, at_most

_FROM_SCRATCH = Style(rate=0.15)
_BY_ARM = Style(depth=3, rate=0.1, least=12, ridge=20)
_ON_EFFECTS = Style(depth=3, rate=0.06, least=20, ridge=30)
_MOST_CURVE_ROWS = 20_000


def outcome_members(
    adjustment: Adjustment, rng: np.random.Generator, progress: Progress
) -> dict[str, Member]:
    """Members that model both outcomes."""
    sample, grid = adjustment.sample, adjustment.grid
    task = Task.plain(sample.outcome, sample.binary)
    arms = [np.flatnonzero(sample.treated == arm) for arm in (False, True)]

    def linear(rows: np.ndarray) -> Parts:
        return (fit_formula(grid, task, rows, rng, rounds=0),)

    def curved(rows: np.ndarray) -> Parts:
        rows = at_most(rows, _MOST_CURVE_ROWS, rng)
        return (fit_curve(sample.features[rows], sample.outcome[rows]),)

    def each_arm(fit: Callable[[np.ndarray], Parts], done: float) -> OutcomeMember:
        sides = no_parts(), no_parts()
        for fold in range(FOLDS):
            progress(done + 0.02 * fold, "Fitting a model to each arm")
            for side, rows in zip(sides, arms, strict=True):
                side[fold] = fit(rows[sample.folds[rows] != fold])
        return OutcomeMember(no_parts(), *sides, sample.binary)

    members: dict[str, Member] = {"formula": adjustment.member, "linear_t": each_arm(linear, 0.0)}
    if not sample.binary:
        members["curved_t"] = each_arm(curved, 0.1)

    flat = _flat(task, sample.folds)
    with_arms, stage = adjustment.grid_with_arm, span(progress, 0.2, 0.5)
    starts = [total(parts, sample.features) for parts in flat]
    forests = boost_folds(with_arms, task, sample.folds, starts, _FROM_SCRATCH, rng, stage)
    shared = [(*parts, forest) for parts, forest in zip(flat, forests, strict=True)]
    members["boosted_s"] = OutcomeMember(shared, no_parts(), no_parts(), sample.binary)

    separate: list[list[Parts]] = []
    corrections: list[list[Parts]] = []
    for arm, rows in enumerate(arms):
        own, target, folds = with_arms.take(rows), task.take(rows), sample.folds[rows]
        plain, flat = grid.take(rows), _flat(target, folds)
        stage = span(progress, 0.5 + 0.25 * arm, 0.75 + 0.25 * arm)
        starts = [total(parts, plain.features) for parts in flat]
        forests = boost_folds(plain, target, folds, starts, _FROM_SCRATCH, rng, stage)
        separate.append([(*parts, forest) for parts, forest in zip(flat, forests, strict=True)])
        starts = [total(parts, own.features) for parts in shared]
        forests = boost_folds(plain, target, folds, starts, _BY_ARM, rng, stage)
        corrections.append([(forest,) for forest in forests])
    members["boosted_t"] = OutcomeMember(no_parts(), separate[0], separate[1], sample.binary)
    members["boosted_s_arms"] = OutcomeMember(shared, corrections[0], corrections[1], sample.binary)
    return members


def effect_members(
    adjustment: Adjustment, task: Task, rng: np.random.Generator, progress: Progress
) -> dict[str, Member]:
    """R-learners: members that minimise the R-loss `task` directly."""
    grid, folds = adjustment.grid, adjustment.sample.folds
    formulas: list[Parts] = []
    for fold in range(FOLDS):
        progress(0.1 * fold, "Learning how the effect varies")
        formulas.append((fit_formula(grid, task, np.flatnonzero(folds != fold), rng),))
    flat = _flat(task, folds)
    starts = [total(parts, grid.features) for parts in flat]
    forests = boost_folds(grid, task, folds, starts, _ON_EFFECTS, rng, span(progress, 0.5, 1))
    boosted = [(*parts, forest) for parts, forest in zip(flat, forests, strict=True)]
    return {"formula_r": EffectMember(formulas), "boosted_r": EffectMember(boosted)}


def constant_member(task: Task, folds: np.ndarray) -> Member:
    """The same effect for everyone. Without it, a stack finds variation in pure noise."""
    return EffectMember(_flat(task, folds))


def _flat(task: Task, folds: np.ndarray) -> list[Parts]:
    rows = (np.flatnonzero(folds != fold) for fold in range(FOLDS))
    return [(Formula.flat(task.take(training).flat_score()),) for training in rows]
