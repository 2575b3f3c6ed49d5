"""The stored results of this method."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.stored import require, stored


@stored("recommendation.Lists")
@dataclass(frozen=True)
class Lists:
    """Some users' top-k lists at one strength of debiasing."""

    debias: float
    items: np.ndarray  # user × rank: positions in the catalogue, or -1 where none is left.
    scores: np.ndarray
    fallback: np.ndarray  # Users with no history, who get the popular items.

    def __post_init__(self) -> None:
        require(self.items.shape == self.scores.shape, "scores of other lists")
        require(self.fallback.shape == self.items.shape[:1], "lists of other users")

    def table(self, users: pd.Index, ids: pd.Index, names: pd.Index | None = None) -> pd.DataFrame:
        user, rank = np.nonzero(self.items >= 0)
        item = self.items[user, rank]
        columns = {
            "user": users[user],
            "item": ids[item],
            "rank": rank + 1,
            "score": self.scores[user, rank].astype(float),
            "fallback": self.fallback[user],
        }
        return pd.DataFrame(columns if names is None else {**columns, "name": names[item]})


@stored("recommendation.Recommendations")
@dataclass(frozen=True)
class Recommendations:
    """Every user's factual and debiased list, and what debiasing did on validation rows."""

    users: pd.Index
    ids: pd.Index
    names: pd.Index | None
    factual: Lists
    debiased: Lists
    tradeoff: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "debiased_lists": self.debiased.table(self.users, self.ids, self.names),
            "factual_lists": self.factual.table(self.users, self.ids, self.names),
            "tradeoff": self.tradeoff,
        }


@stored("recommendation.Comparison")
@dataclass(frozen=True)
class Comparison:
    """Methods on the same test rows. Each measure has columns `_low` and `_high` (95%).

    `gap` is a method's NDCG minus the first method's, paired by user.
    """

    k: int
    users: int
    by_time: bool
    accuracy: pd.DataFrame  # method, recall, ndcg, gap, coverage

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"comparison": self.accuracy}
