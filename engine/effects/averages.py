"""Average effects by augmented inverse-propensity weighting (AIPW), and the overlap they need.

Over everyone, a row's score is  μ₁ − μ₀ + T(Y − μ₁)/e − (1 − T)(Y − μ₀)/(1 − e).
Over the treated it is  (T − (1 − T)·e/(1 − e))·(Y − μ₀).
Each arm's weights are rescaled to their expected total, which steadies the estimate.
"""

import numpy as np

from engine.effects.adjustment import Adjustment
from engine.effects.result import Estimate, Overlap, Scores
from engine.effects.sample import Sample


def _band(treated: np.ndarray) -> np.ndarray:
    """0.05 from each end. Where an arm is rare, a small chance of it is normal, not a warning."""
    share = treated.mean()
    return np.minimum(0.05, np.array([share, 1 - share]) / 4)


def _limits(treated: np.ndarray) -> tuple[float, float]:
    low, high = _band(treated) / 5
    return float(low), float(1 - high)


def row_weights(propensity: np.ndarray, treated: np.ndarray, on_treated: bool) -> np.ndarray:
    """What makes each arm resemble everyone, or the controls resemble the treated."""
    low, high = _limits(treated)
    chance = propensity.clip(1e-12 if on_treated else low, high)
    weights = np.where(treated, 1 / chance, 1 / (1 - chance)) * (chance if on_treated else 1)
    goal = treated.sum() if on_treated else len(treated)
    return weights * goal / np.where(treated, weights[treated].sum(), weights[~treated].sum())


def aipw_scores(adjustment: Adjustment, on_treated: bool = False) -> Scores:
    sample, (without, given) = adjustment.sample, adjustment.outcomes.T
    weights = row_weights(adjustment.propensity, sample.treated, on_treated)
    residual = sample.outcome - np.where(sample.treated, given, without)
    counted = sample.treated.astype(float) if on_treated else np.ones(len(sample))
    score = counted * (given - without) + np.where(sample.treated, weights, -weights) * residual
    return Scores(score * sample.scale, counted, sample.scale if sample.binary else np.inf)


def raw_difference(sample: Sample) -> Estimate:
    treated, control = sample.outcome[sample.treated], sample.outcome[~sample.treated]
    error = np.sqrt(treated.var(ddof=1) / len(treated) + control.var(ddof=1) / len(control))
    bound = sample.scale if sample.binary else np.inf
    gap = treated.mean() - control.mean()
    return Estimate.around(gap * sample.scale, error * sample.scale, bound)


def measure_overlap(adjustment: Adjustment) -> Overlap:
    chance, treated = adjustment.propensity, adjustment.sample.treated
    (near_0, near_1), (low, high) = _band(treated).tolist(), _limits(treated)
    controls = row_weights(chance, treated, on_treated=True)[~treated]
    return Overlap(
        band=(near_0, 1 - near_1),
        below=float(np.mean(chance < near_0)),
        above=float(np.mean(chance > 1 - near_1)),
        limits=(low, high),
        clipped=int(np.sum((chance < low) | (chance > high))),
        treated=int(treated.sum()),
        controls=len(controls),
        effective_controls=float(controls.sum() ** 2 / (controls**2).sum()),
        treated_alone=float(np.mean(chance[treated] > 1 - near_1)),
    )
