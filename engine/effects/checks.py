"""Evidence for and against a fit: balance, sensitivity, the network's codes, and the members."""

import numpy as np
import pandas as pd

from engine.effects.adjustment import Adjustment
from engine.effects.averages import row_weights
from engine.effects.encoding import Encoding
from engine.effects.estimator import Workings
from engine.effects.learners.task import Task
from engine.effects.result import MEMBERS, Estimate, Sensitivity
from engine.effects.sample import Sample, at_most


def measure_balance(adjustment: Adjustment, encoding: Encoding, on_treated: bool) -> pd.DataFrame:
    """Each feature's gap between the arms in standard deviations, before and after weighting."""
    features, treated = adjustment.sample.features, adjustment.sample.treated
    weights = row_weights(adjustment.propensity, treated, on_treated)
    records = []
    for label, values in zip(encoding.labels(), features.T, strict=False):
        given, other = values[treated].astype(float), values[~treated].astype(float)
        spread = np.sqrt((given.var() + other.var()) / 2) or values.std() or 1.0
        after = np.average(given, weights=weights[treated])
        after -= np.average(other, weights=weights[~treated])
        records.append((label, (given.mean() - other.mean()) / spread, after / spread))
    table = pd.DataFrame(records, columns=["covariate", "before", "after"])
    return table.sort_values("before", key=abs, ascending=False, ignore_index=True)


def robustness_value(ratio: float) -> float:
    """The R² with both treatment and outcome at which bias equals the estimate.

    A confounder with partial R² of a and b biases it by at most √(a·b / (1 − a))·sd(u)/sd(r).
    `ratio` is the estimate over sd(u)/sd(r). Setting a = b gives a quadratic.
    """
    return float(2 * ratio / (np.sqrt(ratio**2 + 4) + ratio))


def measure_sensitivity(
    adjustment: Adjustment, encoding: Encoding, leading: Estimate, rng: np.random.Generator
) -> Sensitivity:
    sample, task = adjustment.sample, adjustment.residuals()
    rest = task.loss(np.full(len(sample), task.flat_score()))
    unit = sample.scale * np.sqrt(rest / task.weight.sum() + 1e-12)
    nearer = min(abs(leading.low), abs(leading.high)) if leading.excludes_zero else 0.0

    rows = at_most(np.arange(len(sample)), 30_000, rng)
    design = np.column_stack([sample.features[rows], sample.treated[rows], sample.outcome[rows]])
    covariance = np.cov(design.T) + 1e-6 * np.eye(design.shape[1])
    spans = encoding.spans()
    places = [place for _, place in spans]
    columns = {
        "column": [column.name for column, _ in spans],
        "treatment": _partial_r2(covariance[:-1, :-1], places),
        "outcome": _partial_r2(covariance, places),
    }
    strengths = (robustness_value(abs(value) / unit) for value in (leading.estimate, nearer))
    return Sensitivity(next(strengths), next(strengths), pd.DataFrame(columns))


def _partial_r2(covariance: np.ndarray, places: list[slice]) -> list[float]:
    """The share of the last variable's residual variance that each block explains, linearly."""
    precision = np.linalg.inv(covariance)
    link = precision[-1]
    return [
        float(link[at] @ np.linalg.solve(precision[at, at], link[at]) / link[-1]) for at in places
    ]


def project_codes(workings: Workings, rng: np.random.Generator) -> pd.DataFrame:
    """The first two principal components of each of one network's three codes."""
    sample = workings.adjustment.sample
    rows = rng.permutation(
        np.concatenate(
            [at_most(np.flatnonzero(sample.treated == arm), 250, rng) for arm in (False, True)]
        )
    )
    frames = []
    all_codes = workings.network.codes(sample.features[rows], fold=0)
    for space, codes in zip(("common", "control", "treated"), all_codes, strict=True):
        left, sizes, _ = np.linalg.svd(codes - codes.mean(axis=0), full_matrices=False)
        x, y = (left[:, :2] * sizes[:2]).T
        frames.append(
            pd.DataFrame({"space": space, "treated": sample.treated[rows], "x": x, "y": y})
        )
    return pd.concat(frames, ignore_index=True)


def compare_effects(
    effects: dict[str, np.ndarray],
    weights: dict[str, float],
    task: Task,
    sample: Sample,
    truth: np.ndarray | None,
) -> pd.DataFrame:
    """Held-out R-loss for each of `effects`, best first, and √PEHE if there is a `truth`.

    `gain` is the fall from the constant's R-loss, rescaled to estimate the fall in PEHE.
    """
    squared = np.square(sample.scale)
    losses = {name: squared * task.weight * (task.target - e) ** 2 for name, e in effects.items()}
    records = []
    for name, loss in losses.items():
        fall = (losses["constant"] - loss) / task.weight.mean()
        gain = Estimate.around(fall.mean(), fall.std() / np.sqrt(len(fall)))
        record = {"method": MEMBERS[name], "r_loss": loss.mean(), "gain": gain.estimate}
        record |= {"low": gain.low, "high": gain.high, "weight": weights.get(name, 0.0)}
        if truth is not None and not np.isnan(truth).all():
            record["root_pehe"] = np.sqrt(np.nanmean((sample.scale * effects[name] - truth) ** 2))
        records.append(record | ({"weight": np.nan} if name == "stack" else {}))
    return pd.DataFrame(records).sort_values("r_loss", ignore_index=True)
