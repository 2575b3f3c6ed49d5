"""Slow extras on a finished fit, and the lesson's estimates."""

import dataclasses
import itertools
from typing import get_args

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.effects.adjustment import adjust
from engine.effects.averages import aipw_scores, raw_difference
from engine.effects.checks import compare_effects
from engine.effects.estimator import blended_effect
from engine.effects.members import difference
from engine.effects.result import Result
from engine.effects.sample import Sample, at_most
from engine.effects.stacked import StackedEffects
from engine.effects.worlds import LESSON_STRENGTHS, Recorded, recovery

_REFERENCE = "Finding how wide this would be if nothing varied"


def _sample(outcome: Outcome) -> Sample:
    """The very rows and folds of the fit."""
    if not isinstance(outcome.result, Result):
        raise InputError("This check needs a training run. A saved model only scores new rows.")
    arms = outcome.data.arms()
    features = outcome.model.encoding_.encode(outcome.data.table.iloc[arms.rows])
    return Sample.of(features, arms.treated, arms.outcome, outcome.model.settings.seed)


def _drawn_arms(outcome: Outcome, rng: np.random.Generator) -> np.ndarray:
    """A new treatment from the propensities, with each arm at its real size.

    The rows with the largest log-odds plus logistic noise are treated.
    """
    rows = outcome.result.rows
    chance = rows.propensity.clip(1e-9, 1 - 1e-9)
    keenness = np.log(chance / (1 - chance)) + rng.logistic(size=len(chance))
    return keenness >= np.sort(keenness)[-rows.treated.sum()]


def reference(outcome: Outcome, progress: Progress) -> np.ndarray:
    """The effects that the same learner finds where the true effect is the same for everyone.

    Draw T* from the propensities, set Y* = Y + θ(T* − T), and refit.
    """
    real, model = _sample(outcome), outcome.model
    rng = np.random.default_rng([model.settings.seed, 7])
    treated = _drawn_arms(outcome, rng)
    shift = model.findings_.leading.estimate / real.scale * (treated.astype(float) - real.treated)
    values = real.outcome + shift
    if real.binary:  # It stays binary: as many outcomes flip as it takes to move the mean.
        rate = np.where(real.treated, *(real.outcome[real.treated == a].mean() for a in (1, 0)))
        movable = np.where(shift > 0, 1 - rate, rate)
        flips = rng.random(len(real)) * movable < np.abs(shift)
        values = np.where(flips, shift > 0, real.outcome)
    if np.ptp(values) == 0:
        return np.zeros(len(real))
    sample = Sample.of(real.features, treated, values, model.settings.seed)
    stack = model.learn(sample, lambda done, _: progress(0.97 * done, _REFERENCE)).stack
    described = np.flatnonzero(outcome.result.rows.scores.weight)
    shown = sample.features[at_most(described, 20_000, rng)]
    effect = blended_effect(stack.members, stack.weights, shown, sample.binary)
    return effect * sample.scale * real.scale


def placebo(outcome: Outcome, progress: Progress) -> pd.DataFrame:
    """Estimates for made-up treatments that follow the covariates but do nothing."""
    real, settings = _sample(outcome), outcome.model.settings
    rng = np.random.default_rng([settings.seed, 8])
    draws, records = (10 if real.features.size < 1_000_000 else 3), []
    for draw in range(draws):
        values = real.offset + real.scale * real.outcome
        sample = Sample.of(real.features, _drawn_arms(outcome, rng), values, settings.seed)
        stage = span(progress, draw / draws, (draw + 1) / draws)
        adjustment = adjust(sample, settings.randomised, settings.seed, stage)
        found = aipw_scores(adjustment, outcome.result.findings.overlap.poor).average()
        records.append({"draw": draw + 1, **vars(found), "raw": raw_difference(sample).estimate})
    return pd.DataFrame(records)


def compare(outcome: Outcome, progress: Progress) -> pd.DataFrame:
    """Every member, the stack and both variants of SCI, on the same folds."""
    from engine.effects.network.training import train_network  # Opening a run needs no torch.
    from engine.nn.runtime import repeatable

    sample = _sample(outcome)
    settings = dataclasses.replace(outcome.model.settings, variant="published")
    recommended = StackedEffects(**settings.values() | {"variant": "recommended"})
    stack = recommended.learn(sample, span(progress, 0, 0.65)).stack
    with repeatable(settings.seed, settings.threads):
        published, _ = train_network(sample, settings, span(progress, 0.65, 1))
    effects = stack.held_out | {
        "stack": stack.held_out_effect(sample.folds),
        "sci_published": difference(published.held_out(sample.features, sample.folds)),
    }
    truth = outcome.data.truth(outcome.result.rows.positions)
    return compare_effects(effects, stack.weights, stack.task, sample, truth)


def lesson(progress: Progress) -> pd.DataFrame:
    """The raw and the adjusted estimate at each setting of the lesson's knobs."""
    records, knobs = [], list(itertools.product(LESSON_STRENGTHS, get_args(Recorded)))
    for done, (strength, recorded) in enumerate(knobs):
        progress(done / len(knobs), "Adjusting")
        world = recovery(strength, recorded)
        features = np.ascontiguousarray(world[["notes", "age"]], np.float32)
        sample = Sample.of(features, world["drug"].to_numpy(bool), world["health"].to_numpy(), 0)
        found = aipw_scores(adjust(sample, randomised=False, seed=0)).average()
        raw = raw_difference(sample).estimate
        records.append({"confounding": strength, "recorded": recorded, "raw": raw, **vars(found)})
    return pd.DataFrame(records)
