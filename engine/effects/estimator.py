"""What SCI and the stack share: reading the table, the averages, the test and prediction."""

from collections.abc import Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from engine.core.estimator import Estimator
from engine.core.progress import Progress, silent, span
from engine.core.stored import require
from engine.effects.adjustment import Adjustment, adjust
from engine.effects.arms import Arms, covariates_of, split_arms
from engine.effects.averages import aipw_scores, measure_overlap, raw_difference
from engine.effects.encoding import Encoding
from engine.effects.members import Member, difference
from engine.effects.network.member import NetworkMember
from engine.effects.result import Estimate, Findings, Heterogeneity, Overlap
from engine.effects.sample import Sample
from engine.effects.settings import EffectSettings
from engine.effects.stacking import Stack
from engine.effects.suspects import find_suspects
from engine.effects.variation import find_variation

_BLOCK = 20_000


@dataclass(frozen=True)
class Workings:
    """What a fit learnt about its own rows. It serves the checks, and stays out of the model."""

    adjustment: Adjustment
    network: NetworkMember
    losses: pd.DataFrame
    stack: Stack


class EffectEstimator(Estimator[EffectSettings]):
    """Subclasses say how the trained network becomes a stack."""

    settings_type = EffectSettings

    findings_: Findings
    encoding_: Encoding
    members_: dict[str, Member]
    weights_: dict[str, float]  # Each member's share in the effect.
    level_weights_: dict[str, float]  # And in the outcome's level.
    outcome_scale_: tuple[float, float, bool]  # Offset, scale, and whether it is binary.

    def fit(
        self,
        table: pd.DataFrame,
        treatment: Hashable,
        outcome: Hashable,
        covariates: Iterable[Hashable] | None = None,
        treated: Any = None,
        control: Any = None,
        *,
        event: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn the effect on `outcome` of `treatment` being `treated` rather than `control`.

        `covariates=None` means every other column. `treated=None` means 1, true or yes, and so
        does `event=None`, the value to count in an outcome that is text.
        """
        arms = split_arms(table, treatment, outcome, treated, control, event)
        self.fit_arms(table, arms, covariates, progress)
        return self

    def fit_arms(
        self,
        table: pd.DataFrame,
        arms: Arms,
        covariates: Iterable[Hashable] | None,
        progress: Progress | None,
    ) -> Workings:
        """`fit`, for an analysis that goes on to check the result."""
        with self._fitting(progress) as report:
            names = covariates_of(table, arms.question, covariates)
            suspects = find_suspects(table, arms, names)
            report(0.01, "Encoding the covariates")
            used = table.iloc[arms.rows]
            self.encoding_ = Encoding.fit(used, names)
            report(0.02, "Encoding the covariates")
            features, seed = self.encoding_.encode(used), self.settings.seed
            sample = Sample.of(features, arms.treated, arms.outcome, seed)
            workings = self.learn(sample, span(report, 0.03, 0.95))

            stack, adjustment = workings.stack, workings.adjustment
            self.weights_, self.level_weights_ = stack.weights, stack.level_weights
            kept = stack.weights | stack.level_weights
            self.members_ = {name: stack.members[name] for name in kept}
            self.outcome_scale_ = (sample.offset, sample.scale, sample.binary)
            overlap = measure_overlap(adjustment)
            with self._repeatable():
                heterogeneity = find_variation(adjustment, seed, span(report, 0.95, 1))
            self.findings_ = Findings(
                question=arms.question,
                average=aipw_scores(adjustment).average(),
                on_treated=aipw_scores(adjustment, on_treated=True).average(),
                raw=raw_difference(sample),
                heterogeneity=heterogeneity,
                overlap=overlap,
                left_out=arms.left_out,
                warnings=[*suspects.values(), *self.encoding_.notes(), *_cautions(arms, overlap)],
            )
        return workings

    def _repeatable(self) -> AbstractContextManager[None]:
        from engine.nn.runtime import repeatable  # Using a fitted model needs no torch.

        return repeatable(self.settings.seed, self.settings.threads)

    def learn(self, sample: Sample, progress: Progress) -> Workings:
        """Train on any sample with these settings. The estimator itself is left as it is."""
        from engine.effects.network.training import train_network

        settings = self.settings
        with self._repeatable():
            network, losses = train_network(sample, settings, span(progress, 0, 0.5))
            stage = span(progress, 0.5, 0.65)
            adjustment = adjust(sample, settings.randomised, settings.seed, stage)
            stack = self._stack(adjustment, network, span(progress, 0.65, 1))
        return Workings(adjustment, network, losses, stack)

    def _stack(self, adjustment: Adjustment, network: Member, progress: Progress) -> Stack:
        raise NotImplementedError

    def effect(self, table: pd.DataFrame) -> pd.Series:
        """Each row's effect, on the table's index. Only the covariates are read."""
        features, (_, scale, binary) = self.encoding_.encode(table), self.outcome_scale_
        effect = blended_effect(self.members_, self.weights_, features, binary)
        return pd.Series(scale * effect, table.index, name="effect")

    def potential_outcomes(
        self, table: pd.DataFrame, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Each row's expected outcome `if_control` and `if_treated`, and their gap, `effect`."""
        features, (offset, scale, binary) = self.encoding_.encode(table), self.outcome_scale_
        effect, level = np.zeros((2, len(table)))
        overlap = self.findings_.overlap
        share = overlap.treated / (overlap.treated + overlap.controls)
        for start in range(0, len(table), _BLOCK):
            (progress or silent)(start / len(table), "Estimating each row's effect")
            block = slice(start, start + _BLOCK)
            for name, member in self.members_.items():
                outcomes = member.averaged(features[block])
                effect[block] += self.weights_.get(name, 0) * difference(outcomes)
                level[block] += self.level_weights_.get(name, 0) * (outcomes @ [1 - share, share])
        control = level - share * effect
        if binary:
            effect = effect.clip(-1, 1)
            control = control.clip(np.maximum(0, -effect), np.minimum(1, 1 - effect))
        columns = {
            "effect": scale * effect,
            "if_control": offset + scale * control,
            "if_treated": offset + scale * (control + effect),
        }
        return pd.DataFrame(columns, table.index)

    @property
    def average_effect_(self) -> Estimate:
        """The AIPW average over everyone. Do not rely on it if `overlap_.poor`."""
        return self.findings_.average

    @property
    def effect_on_treated_(self) -> Estimate:
        return self.findings_.on_treated

    @property
    def raw_difference_(self) -> Estimate:
        return self.findings_.raw

    @property
    def heterogeneity_(self) -> Heterogeneity:
        return self.findings_.heterogeneity

    @property
    def overlap_(self) -> Overlap:
        return self.findings_.overlap

    @property
    def left_out_(self) -> pd.DataFrame:
        """How many rows were left out, by arm and reason."""
        return self.findings_.left_out

    @property
    def warnings_(self) -> list[str]:
        """Suspect columns, and whatever else should be read before the estimate."""
        return self.findings_.warnings

    @property
    def covariates_(self) -> list[Hashable]:
        return [column.name for column in self.encoding_.columns]

    def validate(self) -> None:
        require(isinstance(self.findings_, Findings), "no findings")
        require(isinstance(self.encoding_, Encoding), "no encoding")
        require(self.overlap_.treated > 0 and self.overlap_.controls > 0, "an empty arm")
        offset, scale, _ = self.outcome_scale_
        require(np.isfinite([offset, scale]).all() and scale > 0, "a broken outcome scale")
        for weights in (self.weights_, self.level_weights_):
            require(weights.keys() <= self.members_.keys(), "a weight without a member")
            require(abs(sum(weights.values()) - 1) < 1e-6, "weights that do not sum to 1")
        for member in self.members_.values():
            require(isinstance(member, Member), "an unknown member")
            member.check(self.encoding_.width)


def blended_effect(
    members: dict[str, Member], weights: dict[str, float], features: np.ndarray, binary: bool
) -> np.ndarray:
    """The effect in a sample's units."""
    effect = np.zeros(len(features))
    for name, weight in weights.items():
        effect += weight * difference(members[name].averaged(features))
    return effect.clip(-1, 1) if binary else effect


def _cautions(arms: Arms, overlap: Overlap) -> list[str]:
    notes = []
    if overlap.poor:
        notes.append(
            f"The arms overlap poorly: {overlap.below + overlap.above:.0%} of rows have almost no "
            "counterpart in the other arm, so the average over everyone cannot be estimated."
        )
    if overlap.treated_alone > 0.25:
        notes.append(
            f"{overlap.treated_alone:.0%} of the treated resemble almost no control, so even the "
            "effect on the treated rests on extrapolation."
        )
    if (smaller := min(overlap.treated, overlap.controls)) < 30:
        notes.append(f"One arm has only {smaller} rows, so the intervals may be too narrow.")
    blank = arms.left_out.loc[arms.left_out["reason"] == "the outcome is blank", "rows"].sum()
    if blank > 0.1 * (blank + len(arms.rows)):
        notes.append(
            f"{blank:,} rows have no outcome and were left out. If the treatment affects who "
            "has one, the estimate is biased."
        )
    return notes
