"""What debiasing changes across users, beside a plain popularity penalty."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from engine.core.progress import Progress, silent
from engine.recommendation import metrics
from engine.recommendation.holdout import Holdout
from engine.recommendation.matrices import Matrix, entries, row_counts
from engine.recommendation.scoring import Scorer

COUNTERFACTUAL, PENALTY = "Counterfactual", "Popularity penalty"
DEBIAS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0)
PENALTIES = (0.0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.9)
MEASURES = ["ndcg", "recall", "coverage", "long_tail_share", "long_tail_recall", "overlap"]
COLUMNS = ["method", "strength", *MEASURES]
K = 20


def penalised(scores: np.ndarray, popularity: np.ndarray, strength: float) -> np.ndarray:
    """The control for debiasing: score − strength·log(1 + popularity)."""
    return scores - strength * np.log1p(popularity, dtype=np.float32)


def tradeoff(
    scorer: Scorer, holdout: Holdout, debias: Sequence[float] = DEBIAS, progress: Progress = silent
) -> pd.DataFrame:
    """One row of `MEASURES` for each strength of each method. No rows if nothing is held out."""
    if not len(holdout):
        return pd.DataFrame(columns=COLUMNS)

    def rankings(history: Matrix, users: np.ndarray) -> Iterator[np.ndarray]:
        progress(np.searchsorted(holdout.users, users[0]) / len(holdout), "Measuring the debiasing")
        parts = scorer.parts(history, users)
        yield from map(parts.scores, debias)
        factual = parts.scores(0)
        yield from (penalised(factual, holdout.log.popularity, each) for each in PENALTIES)

    steps = [(COUNTERFACTUAL, each) for each in debias] + [(PENALTY, each) for each in PENALTIES]
    log, relevant = holdout.log, holdout.relevant
    tail = metrics.long_tail(log.liked)
    in_tail = entries(relevant, tail[relevant.indices])
    likes_tail = np.flatnonzero(row_counts(in_tail))
    attributes = metrics.attributes_of(log.liked[holdout.users], log.catalogue.links)
    rows = []
    for step, lists in zip(steps, holdout.lists_of_each(rankings, K), strict=True):
        progress(1, "Measuring the debiasing")
        found = metrics.recall(lists[likes_tail], in_tail[likes_tail]) if in_tail.nnz else np.nan
        measures = (
            metrics.ndcg(lists, relevant).mean(),
            metrics.recall(lists, relevant).mean(),
            metrics.coverage(lists, len(tail)),
            tail[lists[lists >= 0]].mean(),
            np.mean(found),
            metrics.overlap(lists, attributes, log.catalogue.links),
        )
        rows.append((*step, *measures))
    return pd.DataFrame(rows, columns=COLUMNS)


def at_strength(measured: pd.DataFrame, debias: float) -> pd.Series:
    """The counterfactual's `MEASURES` at the measured strength nearest to `debias`."""
    rows = measured[measured["method"] == COUNTERFACTUAL]
    return rows[MEASURES].iloc[int((rows["strength"] - debias).abs().argmin())]


def penalty_at(measured: pd.DataFrame, value: float, measure: str = "coverage") -> float | None:
    """The NDCG of the popularity penalty that raises `measure` to `value`, if any does."""
    rows = measured[measured["method"] == PENALTY]
    rising = rows[rows[measure] >= rows[measure].cummax()]
    if not rising[measure].min() <= value <= rising[measure].max():
        return None
    return float(np.interp(value, rising[measure], rising["ndcg"]))
