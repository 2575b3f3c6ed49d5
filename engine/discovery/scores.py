"""Scores of one grouping of a table's rows, in nats above independence. Plain NumPy."""

import functools
import math

import numpy as np
from scipy.special import gammaln, xlogy

from engine.core.settings import Variant

# Dirichlet priors on P(effect | state): a flat one, and four shaped like the effect's own
# distribution, which suit the skewed columns of real tables.
_SHAPED_STRENGTHS = np.array([0.25, 1.0, 4.0, 16.0])
LOG_PRIOR_WEIGHTS = np.log([0.95, 0.0125, 0.0125, 0.0125, 0.0125])
USUAL_STATES = 5
MOST_STATES = 8


def priors(totals: np.ndarray) -> np.ndarray:
    """One row of Dirichlet parameters for each of `LOG_PRIOR_WEIGHTS`."""
    shape = len(totals) * (totals + 1) / (totals.sum() + len(totals))
    return np.vstack([np.ones(len(totals)), _SHAPED_STRENGTHS[:, None] * shape])


def log_weight(states: int) -> float:
    """How plausible this many hidden states are, next to a usual number of them."""
    return 0.0 if states <= USUAL_STATES else -math.log(10)


@functools.lru_cache(maxsize=4096)
def log_groupings(values: int, states: int) -> float:
    """ln S(values, states): the number of ways to split the values into so many groups."""
    if states in (1, values):
        return 0.0
    onto = sum(
        (-1) ** empty * math.comb(states, empty) * (states - empty) ** values
        for empty in range(states)
    )
    return math.log(onto) - math.lgamma(states + 1)


def pooled(counts: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The counts of each state, from the counts of each value."""
    sums = np.zeros((states.max() + 1, counts.shape[1]), counts.dtype)
    np.add.at(sums, states, counts)
    return sums


def likelihood_gain(counts: np.ndarray) -> float:
    """The log-likelihood of the table as it is, less that under independence: G / 2."""
    rows, columns, total = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    margins = xlogy(rows, rows).sum() + xlogy(columns, columns).sum()
    return float(xlogy(counts, counts).sum() - margins + xlogy(total, total))


def dirichlet_evidence(counts: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """ln ∏_rows DM(row; α), for each row α of `alphas`."""
    mass = alphas.sum(axis=1)
    cells = gammaln(counts + alphas[:, None, :]).sum(axis=(1, 2))
    totals = gammaln(counts.sum(axis=1) + mass[:, None]).sum(axis=1)
    return cells - totals + len(counts) * (gammaln(mass) - gammaln(alphas).sum(axis=1))


def mapping_score(counts: np.ndarray, states: np.ndarray, variant: Variant) -> float:
    """How well the rows' `states` explain the columns. Putting all in one state scores 0.

    Published: BIC. Recommended: the Dirichlet-multinomial evidence under the best prior, less
    ln S(values, states), the price of naming this grouping among all of its size.
    """
    blocks = pooled(counts, np.unique(states, return_inverse=True)[1])
    if len(blocks) == 1:
        return 0.0
    if variant == "published":
        parameters = (len(blocks) - 1) * (counts.shape[1] - 1)
        return likelihood_gain(blocks) - parameters / 2 * math.log(counts.sum())
    totals = counts.sum(axis=0)
    alphas = priors(totals)
    ratios = dirichlet_evidence(blocks, alphas) - dirichlet_evidence(totals[None], alphas)
    return float((ratios + LOG_PRIOR_WEIGHTS).max()) - log_groupings(len(counts), len(blocks))
