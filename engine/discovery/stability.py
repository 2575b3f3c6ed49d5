"""Whether a pair's verdict and mapping survive resampling, and other bins."""

from collections import Counter

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.discovery.canonical import canonical_order
from engine.discovery.chcr import CHCR
from engine.discovery.columns import distinct_numbers
from engine.discovery.inputs import Observations
from engine.discovery.result import VERDICTS, PairResult, Stability, Summary
from engine.discovery.settings import PairSettings
from engine.discovery.verdict import judge

BINNINGS = (3, 5, 10, 20, 50)
_CELLS_IN_ALL = 200_000  # A large table gets fewer resamples, so that the check stays quick.
_FEWEST_RESAMPLES = 5


def stability(outcome: Outcome, progress: Progress, resamples: int = 100) -> Stability:
    """Judge a pair again on resamples of its rows, and with other numbers of bins."""
    result = outcome.result
    if not isinstance(result, PairResult):
        raise InputError("This check is for a pair. A network's edges come with their strengths.")
    settings = outcome.model.settings
    affordable = max(_FEWEST_RESAMPLES, _CELLS_IN_ALL // result.finding.counts.size)
    resamples = max(1, min(resamples, affordable))
    verdicts, kept = _resample(result, settings, resamples, span(progress, 0.0, 0.8))
    is_own_data = result.answers is None
    rebinned = _rebin(outcome.data, settings, span(progress, 0.8, 1.0)) if is_own_data else []
    binnings = pd.DataFrame(rebinned, columns=["bins", *Summary._fields])
    return Stability(verdicts, kept, resamples, binnings)


def _resample(
    result: PairResult, settings: PairSettings, resamples: int, progress: Progress
) -> tuple[dict[str, float], np.ndarray]:
    """Draw four fifths of the rows, without replacement.

    A bootstrap would double the table's noise, and so make rows that are truly alike look
    different. A subsample has just the noise of a study a little smaller.
    """
    rng = np.random.default_rng(settings.seed)
    counts, fitted = result.finding.counts, result.mapping()
    states, reverse = fitted.compression.states, result.finding.reverse
    order = np.ix_(*canonical_order(counts))
    verdicts: Counter[str] = Counter()
    kept, drawn = np.zeros((2, len(states)))
    sample = np.empty_like(counts)
    for done in range(resamples):
        progress(done / resamples, f"Resample {done + 1} of {resamples}")
        sample[order] = rng.binomial(counts[order], 0.8)
        rows, columns = sample.any(axis=1), sample.any(axis=0)
        if min(rows.sum(), columns.sum()) < 2:
            verdicts["independent"] += 1
            continue
        finding = judge(sample[rows][:, columns], settings.variant, settings.confidence)
        verdicts[finding.verdict] += 1
        seen, again = (columns, finding.backward) if reverse else (rows, finding.forward)
        drawn[seen] += 1
        kept[seen] += _same_state(states[seen], again.states, fitted.counts.sum(axis=1)[seen])
    shares = {verdict: verdicts[verdict] / resamples for verdict in VERDICTS}
    return shares, kept / np.maximum(drawn, 1)


def _same_state(states: np.ndarray, again: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whether each value's old and new states are each other's largest overlap."""
    overlap = np.zeros((states.max() + 1, again.max() + 1))
    np.add.at(overlap, (states, again), rows)
    return (overlap.argmax(axis=1)[states] == again) & (overlap.argmax(axis=0)[again] == states)


def _rebin(data: Observations, settings: PairSettings, progress: Progress) -> list[tuple]:
    """Each number of bins that changes something, and then no bins at all (0)."""
    most = max(distinct_numbers(data.table[name]) for name in (data.x, data.y))
    choices = [bins for bins in BINNINGS if bins < most]
    rows = []
    for done, bins in enumerate([*choices, 0] if choices else []):
        stage = span(progress, done / (len(choices) + 1), (done + 1) / (len(choices) + 1))
        model = CHCR(**settings.values() | {"bins": bins or None})
        try:
            model.fit(data.table, data.x, data.y, count=data.count, progress=stage)
        except InputError:  # Unbinned, a measurement may have a value for every row.
            continue
        rows.append((bins, *model.result_.summary()))
    return rows
