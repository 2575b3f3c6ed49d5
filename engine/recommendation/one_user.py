"""A close look at one user: what moved in their list, their taste, and the paths to an item.

Each function takes a log whose first row is that user.
"""

import numpy as np
import pandas as pd

from engine.recommendation.kgcr import KGCR
from engine.recommendation.log import Log
from engine.recommendation.matrices import column_counts, row_counts


def movements(model: KGCR, user: Log, k: int, debias: float) -> pd.DataFrame:
    """The items on either top-`k` list, with their `factual` and `debiased` rank among all."""
    ranks = {}
    rankings = model.lists(user, len(user.catalogue), (0.0, debias))
    for name, ranking in zip(("factual", "debiased"), rankings, strict=True):
        items = ranking.items[0][ranking.items[0] >= 0]
        ranks[name] = pd.Series(np.arange(len(items)) + 1, items)
    moved = pd.DataFrame(ranks)
    moved = moved[moved.min(axis=1) <= k].sort_values("debiased")
    return moved.assign(
        name=user.catalogue.labels[moved.index], likes=model.log_.popularity[moved.index]
    )


def taste(everyone: Log, user: Log, most: int) -> pd.DataFrame:
    """The attributes that most set the user apart: their share of `own` and of `usual` likes."""
    links = everyone.catalogue.links
    counts = (user.liked[:1] @ links).toarray()[0]
    found = np.flatnonzero(counts)
    own = counts[found] / row_counts(user.liked)[0]
    usual = (everyone.popularity @ links)[found] / everyone.liked.nnz
    # One like of a rare attribute is chance, so each attribute's first counts for half.
    surprise = (counts[found] - 0.5) * np.log(own / np.maximum(usual, 1 / everyone.liked.nnz))
    shares = everyone.catalogue.attributes.iloc[found].assign(own=own, usual=usual)
    return shares.iloc[np.argsort(-surprise, kind="stable")[:most]]


def paths(user: Log, item: int) -> pd.DataFrame:
    """Every path `liked` item → `attribute` → `item`, those through the rarest attributes first."""
    links, history = user.catalogue.links, user.history(0)
    own = links[[item]].indices
    rows, columns = links[history][:, own].nonzero()
    found = pd.DataFrame({"liked": history[rows], "attribute": own[columns]})
    found["items"] = column_counts(links)[found["attribute"]]
    return found.sort_values(["items", "attribute"], kind="stable", ignore_index=True)


def liked_together(everyone: Log, user: Log, item: int, most: int) -> pd.Series:
    """For the user's items that say most about `item`: how many people liked both."""
    history = user.history(0)
    fans = everyone.liked[:, [item]].nonzero()[0]
    both = column_counts(everyone.liked[fans])[history]
    order = np.argsort(-both / np.sqrt(everyone.popularity[history] + 10), kind="stable")[:most]
    return pd.Series(both[order], history[order]).loc[lambda counts: counts > 0]
