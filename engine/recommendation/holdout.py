"""Rows set aside within each user, and the lists that are judged on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.recommendation import metrics
from engine.recommendation.log import Log
from engine.recommendation.matrices import Matrix, entries, row_counts, row_of_each

# The histories of some users and their rows in the training log -> a score for each item.
Score = Callable[[Matrix, np.ndarray], np.ndarray]

VALIDATION_SHARE, TEST_SHARE = 0.1, 0.2
VALIDATION_USERS = 2000
FEWEST_USERS = 20  # Fewer say too little to choose anything by.
CHUNK_CELLS = 2**20  # Scores that stay in the processor's cache are several times faster.


def held_out(
    liked: Matrix, share: float, rng: np.random.Generator, times: np.ndarray | None = None
) -> np.ndarray:
    """A mask of about `share` of each user's entries: the latest, or random ones. One stays."""
    user, counts = row_of_each(liked), row_counts(liked)
    chance = rng.random(liked.nnz)
    order = np.argsort(user + chance) if times is None else np.lexsort((chance, -times, user))
    place = np.empty(liked.nnz, int)
    place[order] = np.arange(liked.nnz) - liked.indptr[user]
    # Rounding at random keeps the overall share right when histories are short.
    wanted = np.minimum(np.floor(counts * share + rng.random(len(counts))), counts - 1)
    return place < wanted[user]


def chunks(users: int, items: int) -> Iterator[slice]:
    """Runs of users whose scores are computed together."""
    size = max(CHUNK_CELLS // items, 64)
    return (slice(start, start + size) for start in range(0, users, size))


@dataclass(frozen=True)
class Holdout:
    """A log without some of its likes, and the users who are judged on them."""

    log: Log
    users: np.ndarray
    relevant: Matrix  # One row for each of `users`.

    @classmethod
    def of(cls, log: Log, held: np.ndarray, most_users: int | None = None) -> "Holdout":
        """Set aside the entries of `log.liked` that the mask `held` marks."""
        relevant = entries(log.liked, held)
        times = None if log.times is None else log.times[~held]
        liked, seen = entries(log.liked, ~held), log.seen - relevant
        users = np.flatnonzero(row_counts(relevant))
        if most_users is not None and len(users) > most_users:
            users = users[np.linspace(0, len(users) - 1, most_users).astype(int)]
        rest = Log(log.users, log.catalogue, liked, seen, log.columns, times)
        return cls(rest, users, relevant[users])

    @classmethod
    def for_validation(cls, log: Log, seed: int) -> "Holdout":
        held = held_out(log.liked, VALIDATION_SHARE, np.random.default_rng([seed, 1]), log.times)
        if len(np.unique(row_of_each(log.liked)[held])) < FEWEST_USERS:
            held[:] = False
        return cls.of(log, held, VALIDATION_USERS)

    @classmethod
    def for_test(cls, log: Log, seed: int, most_users: int | None = None) -> "Holdout":
        """With `for_validation` on what is left, this makes a split of 72/8/20."""
        held = held_out(log.liked, TEST_SHARE, np.random.default_rng([seed, 2]), log.times)
        return cls.of(log, held, most_users)

    def __len__(self) -> int:
        return len(self.users)

    def lists_of_each(
        self, scores: Callable[[Matrix, np.ndarray], Iterator[np.ndarray]], k: int
    ) -> np.ndarray:
        """ranking × user × rank, for several rankings that share most of their work."""
        parts = []
        for chunk in chunks(len(self), len(self.log.catalogue)):
            users = self.users[chunk]
            seen = self.log.seen[users]
            rankings = scores(self.log.liked[users], users)
            parts.append([metrics.top_k(metrics.hide(each, seen), k) for each in rankings])
        return np.concatenate(parts, axis=1)

    def lists(self, score: Score, k: int = 20) -> np.ndarray:
        """Each judged user's top `k` of all the items that they have not seen."""
        return self.lists_of_each(lambda *users: iter([score(*users)]), k)[0]

    def ndcg(self, score: Score) -> float:
        """NDCG@20, by which every choice is made."""
        return float(metrics.ndcg(self.lists(score), self.relevant).mean())
