"""What an analysis of treatment effects finds. Every effect is in the outcome's own units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.core.stored import stored

Z_95 = 1.959964

# The keys are part of the model file.
MEMBERS = {
    "stack": "The stack",
    "sci": "SCI, recommended",
    "sci_published": "SCI, published",
    "formula": "Formula with boosting",
    "linear_t": "Linear T-learner",
    "curved_t": "Curved-link T-learner",
    "boosted_t": "Boosted T-learner",
    "boosted_s": "Boosted S-learner",
    "boosted_s_arms": "Boosted S-learner, then by arm",
    "formula_r": "Formula R-learner",
    "boosted_r": "Boosted R-learner",
    "constant": "One effect for everyone",
}


@stored("effects.Question")
@dataclass(frozen=True)
class Question:
    """The user's own names and values. `share` means that the outcome is 0 or 1."""

    treatment: Any
    outcome: Any
    treated: Any
    control: Any
    event: Any
    share: bool


@stored("effects.Estimate")
@dataclass(frozen=True)
class Estimate:
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, error: float, bound: float = np.inf) -> "Estimate":
        values = estimate + Z_95 * error * np.array([0, -1, 1])
        return cls(*values.clip(-bound, bound).tolist())

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@stored("effects.Heterogeneity")
@dataclass(frozen=True)
class Heterogeneity:
    """The test of "the effect is the same for everyone", and its two halves."""

    p_value: float
    column_p_value: float
    learnt_p_value: float

    @property
    def varies(self) -> bool:
        return self.p_value < 0.05


@stored("effects.Overlap")
@dataclass(frozen=True)
class Overlap:
    """`below` and `above` are the shares of propensities outside `band`. `clipped` rows had
    theirs moved to within `limits`."""

    band: tuple[float, float]
    below: float
    above: float
    limits: tuple[float, float]
    clipped: int
    treated: int
    controls: int
    effective_controls: float  # Once they are weighted to resemble the treated.
    treated_alone: float  # The share of the treated who are above the band.

    @property
    def poor(self) -> bool:
        return self.below + self.above > 0.1


@stored("effects.Findings")
@dataclass(frozen=True)
class Findings:
    """What a fit says of the study as a whole. It holds nothing about any one row."""

    question: Question
    average: Estimate
    on_treated: Estimate
    raw: Estimate
    heterogeneity: Heterogeneity
    overlap: Overlap
    left_out: pd.DataFrame
    warnings: list[str]

    @property
    def leading(self) -> Estimate:
        """The average to report: over everyone, unless the arms overlap too little for that."""
        return self.on_treated if self.overlap.poor else self.average

    def table(self) -> pd.DataFrame:
        caveat = "poor overlap: do not rely on this" if self.overlap.poor else ""
        rows = [
            ("average effect", *vars(self.average).values(), caveat),
            ("effect on the treated", *vars(self.on_treated).values(), ""),
            ("raw difference", *vars(self.raw).values(), "not adjusted"),
            ("p-value of no variation", self.heterogeneity.p_value, np.nan, np.nan, ""),
        ]
        return pd.DataFrame(rows, columns=["measure", "estimate", "low", "high", "note"])


@stored("effects.Scores")
@dataclass(frozen=True)
class Scores:
    """AIPW scores. A group's average effect is its Σ`score` / Σ`weight`, within ±`bound`."""

    score: np.ndarray
    weight: np.ndarray
    bound: float

    def average(self, rows: np.ndarray | slice = slice(None)) -> Estimate:
        score, weight = self.score[rows], self.weight[rows]
        total = weight.sum()
        if total < 2:
            return Estimate(np.nan, np.nan, np.nan)
        mean = score.sum() / total
        spread = np.hypot.reduce(score - mean * weight)
        return Estimate.around(mean, spread / np.sqrt(total * (total - 1)), self.bound)


@stored("effects.UsedRows")
@dataclass(frozen=True)
class UsedRows:
    """One entry for each row in the fit. `scores` are those of the leading average."""

    positions: np.ndarray
    treated: np.ndarray
    propensity: np.ndarray
    effect: np.ndarray
    held_out_effect: np.ndarray
    rank: np.ndarray  # From 0, the most benefit predicted, to 1.
    scores: Scores


@stored("effects.Sensitivity")
@dataclass(frozen=True)
class Sensitivity:
    """The share of the unexplained variation, in both treatment and outcome, that a hidden
    confounder needs to move the estimate, or its interval's nearer end, to zero.
    `columns` has the same two shares for each covariate."""

    to_zero: float
    to_doubt: float
    columns: pd.DataFrame


@stored("effects.Result")
@dataclass(frozen=True)
class Result:
    findings: Findings
    effects: pd.DataFrame
    rows: UsedRows
    groups: pd.DataFrame
    drivers: pd.DataFrame
    rules: pd.DataFrame
    gains: pd.DataFrame
    balance: pd.DataFrame
    sensitivity: Sensitivity
    losses: pd.DataFrame
    subspaces: pd.DataFrame
    comparison: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "effects": self.effects,
            "averages": self.findings.table(),
            "groups": self.groups,
            "drivers": self.drivers,
            "rules": self.rules,
            "targeting": self.gains,
            "balance": self.balance,
            "comparison": self.comparison,
            "left_out": self.findings.left_out,
        }


@stored("effects.Scored")
@dataclass(frozen=True)
class Scored:
    """A saved model's answers for new rows. `findings` are from the study that trained it."""

    findings: Findings
    effects: pd.DataFrame
    effect: np.ndarray
    notes: list[str]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"effects": self.effects}
