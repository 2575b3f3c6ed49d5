"""Top-k lists, and how good they are. A list is a row of item positions, padded with -1."""

import numpy as np

from engine.recommendation.matrices import Matrix, column_counts, row_counts, row_of_each

LONG_TAIL = 0.8
_GROUP = 16


def hide(scores: np.ndarray, seen: Matrix) -> np.ndarray:
    """Put each user's `seen` items out of reach, in place."""
    scores[row_of_each(seen), seen.indices] = -np.inf
    return scores


def top_k(scores: np.ndarray, k: int) -> np.ndarray:
    """Each row's best `k` columns, best first. One that scores −∞ is never listed."""
    best = np.sort(_best_columns(scores, k), axis=1)
    values = np.take_along_axis(scores, best, axis=1)
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(np.where(values > -np.inf, best, -1), order, axis=1)


def _best_columns(scores: np.ndarray, k: int) -> np.ndarray:
    """The best k lie in the k groups with the highest maxima, and maxima are quick to find."""
    rows, columns = scores.shape
    groups = columns // _GROUP
    if groups < 4 * k:
        cut = max(columns - k, 0)
        return np.argpartition(scores, cut, axis=1)[:, cut:]
    maxima = scores[:, : groups * _GROUP].reshape(rows, _GROUP, groups).max(axis=1)
    members = _best_columns(maxima, k)[:, :, None] + groups * np.arange(_GROUP)
    left_over = np.tile(np.arange(groups * _GROUP, columns), (rows, 1))
    candidates = np.hstack([members.reshape(rows, k * _GROUP), left_over])
    chosen = _best_columns(np.take_along_axis(scores, candidates, axis=1), k)
    return np.take_along_axis(candidates, chosen, axis=1)


def hits(lists: np.ndarray, relevant: Matrix) -> np.ndarray:
    """Whether each listed item is among its user's `relevant` ones."""
    rows = np.repeat(np.arange(len(lists)), lists.shape[1])
    found = relevant[rows, np.maximum(lists, 0).ravel()].reshape(lists.shape)
    return (found > 0) & (lists >= 0)


def recall(lists: np.ndarray, relevant: Matrix) -> np.ndarray:
    """For each user, the share of their relevant items that is listed."""
    return hits(lists, relevant).sum(axis=1) / row_counts(relevant)


def ndcg(lists: np.ndarray, relevant: Matrix) -> np.ndarray:
    """For each user, Σ 1/log₂(rank + 1) over the hits, as a share of the best possible sum."""
    gains = 1 / np.log2(np.arange(lists.shape[1]) + 2)
    best = np.cumsum(gains)[np.minimum(row_counts(relevant), len(gains)) - 1]
    return hits(lists, relevant) @ gains / best


def coverage(lists: np.ndarray, items: int) -> float:
    """The share of the catalogue that is on somebody's list."""
    return len(np.unique(lists[lists >= 0])) / items


def long_tail(liked: Matrix) -> np.ndarray:
    """A mask of the 80% least popular items."""
    order = np.argsort(column_counts(liked), kind="stable")
    return np.isin(np.arange(len(order)), order[: int(LONG_TAIL * len(order))])


def attributes_of(history: Matrix, links: Matrix) -> Matrix:
    """How many of each user's items have each attribute."""
    counts = history @ links
    counts.sum_duplicates()  # Sorts the rows, so that looking an entry up is a binary search.
    return counts


def overlap(lists: np.ndarray, attributes: Matrix, links: Matrix) -> float:
    """The share of a listed item's attributes that are among its user's, on average."""
    users, ranks = np.nonzero(lists >= 0)
    listed = links[lists[users, ranks]]
    if not listed.nnz:
        return 0.0
    pair = row_of_each(listed)
    shared = attributes[users[pair], listed.indices] > 0
    sizes = row_counts(listed)
    return float(np.mean(np.bincount(pair, shared, len(sizes))[sizes > 0] / sizes[sizes > 0]))


def interval(values: np.ndarray) -> tuple[float, float, float]:
    """The mean over users, and its 95% interval."""
    mean = float(values.mean())
    margin = 1.96 * float(values.std(ddof=1)) / len(values) ** 0.5 if len(values) > 1 else np.inf
    return mean, mean - margin, mean + margin
