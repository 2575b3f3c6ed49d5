"""From a study to a fitted model and everything that the page shows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.progress import Progress, silent, span
from engine.data.files import DataFile
from engine.effects import checks, follow_ups
from engine.effects.averages import aipw_scores
from engine.effects.benefit import benefit_rank, effects_by_rank, gain_curve
from engine.effects.drivers import find_drivers, grow_rules
from engine.effects.estimator import EffectEstimator
from engine.effects.inputs import Roles, Study, only_table
from engine.effects.result import Result, Scored, UsedRows
from engine.effects.sci import SCI
from engine.effects.settings import EffectSettings
from engine.effects.stacked import StackedEffects
from engine.effects.worlds import tutoring

FOLLOW_UPS = {
    "reference": follow_ups.reference,
    "placebo": follow_ups.placebo,
    "compare": follow_ups.compare,
}
SHARED = {"lesson": follow_ups.lesson}


def analyse(
    study: Study, settings: EffectSettings, progress: Progress = silent
) -> tuple[EffectEstimator, Result]:
    """The recommended variant is the stack. The published one is the paper's network alone."""
    published = settings.variant == "published"
    model = (SCI if published else StackedEffects)(**settings.values())
    arms = study.arms()
    workings = model.fit_arms(study.table, arms, study.roles.covariates, span(progress, 0, 0.88))
    adjustment, stack, sample = workings.adjustment, workings.stack, workings.adjustment.sample
    findings, encoding = model.findings_, model.encoding_
    answers = model.potential_outcomes(study.table, span(progress, 0.88, 0.94))
    answers["used_in_fit"] = np.isin(np.arange(len(answers)), arms.rows)

    sign, held_out = settings.sign, stack.held_out_effect(sample.folds)
    scores = aipw_scores(adjustment, on_treated=findings.overlap.poor)
    rows = UsedRows(
        positions=arms.rows,
        treated=arms.treated,
        propensity=adjustment.propensity,
        effect=answers["effect"].to_numpy()[arms.rows],
        held_out_effect=sample.scale * held_out,
        rank=benefit_rank(sign * held_out, scores.weight, sample.folds, settings.seed),
        scores=scores,
    )
    compared, weights = stack.held_out | {"stack": held_out}, stack.weights
    if published:
        compared = {"sci_published": held_out, "constant": stack.held_out["constant"]}
        weights = {"sci_published": 1.0}
    truth, rng = study.truth(arms.rows), np.random.default_rng([settings.seed, 6])
    return model, Result(
        findings=findings,
        effects=_beside(study.table, answers),
        rows=rows,
        groups=effects_by_rank(rows),
        drivers=find_drivers(workings, encoding, rng, span(progress, 0.94, 0.99)),
        rules=grow_rules(workings, encoding, rows.scores, rng),
        gains=gain_curve(rows, sign),
        balance=checks.measure_balance(adjustment, encoding, findings.overlap.poor),
        sensitivity=checks.measure_sensitivity(adjustment, encoding, findings.leading, rng),
        losses=workings.losses,
        subspaces=checks.project_codes(workings, rng),
        comparison=checks.compare_effects(compared, weights, stack.task, sample, truth),
    )


def apply(
    model: EffectEstimator, files: Sequence[DataFile], roles: Roles, progress: Progress = silent
) -> tuple[Study, Scored]:
    """Score new rows, which need only the covariates."""
    table = only_table(files)
    if table.empty:
        raise InputError(f"'{files[0].name}' has no rows to score.")
    answers = model.potential_outcomes(table, progress)
    notes = model.encoding_.surprises(table)
    scored = Scored(model.findings_, _beside(table, answers), answers["effect"].to_numpy(), notes)
    return Study(table, roles), scored


def _beside(table: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then ours. Ours are renamed if a name is taken."""
    while answers.columns.isin(table.columns).any():
        answers = answers.add_prefix("estimated_")
    return pd.concat([table, answers], axis=1)


def warm_up() -> None:
    """Compile the tree kernels, and run torch once."""
    StackedEffects(steps=1).fit(tutoring(rows=60), "tutored", "exam_score", ["prior_score"])
