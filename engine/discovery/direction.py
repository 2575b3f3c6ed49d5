"""One direction of a pair: how the rows of a table compress, as causes of its columns."""

import math

import numpy as np

from engine.core.progress import Progress, silent
from engine.discovery import scores
from engine.discovery.canonical import canonical_order
from engine.discovery.grouping import merge_rows, move_rows
from engine.discovery.result import Compression

# Merging is quadratic, so only the largest rows take part; the rest join the groups they fit.
_MOST_MERGED = 160
# Up to here every number of states is searched; past it, the small ones and those near the best.
_ALL_SIZES = 20
_HOPELESS = 12.0  # Nats below the best, past which more states are not tried.


class Direction:
    """The groupings of a table's rows that fit best, for each number of states.

    `counts` and every grouping are in canonical order. `scores` holds the score of each
    grouping, and `evidence` the log evidence for a direct cause: 1 < states < values.
    """

    def __init__(self, counts: np.ndarray) -> None:
        self.rows, self.columns = canonical_order(counts)
        self.counts = np.ascontiguousarray(counts[self.rows][:, self.columns], np.int64)
        self.values, self.width = self.counts.shape
        self.scores = {1: 0.0}
        self.evidence = -math.inf
        self._groupings = {1: np.zeros(self.values, np.int64), self.values: np.arange(self.values)}
        self._merges, self._fits = merge_rows(self.counts[:_MOST_MERGED].copy())

    def grouping(self, size: int) -> np.ndarray:
        """The likeliest grouping that was found with `size` states."""
        if size not in self._groupings:
            merged = len(self._merges)
            leaders = list(range(merged))
            for kept, absorbed in self._merges[size:].tolist():
                leaders[absorbed] = leaders[kept]
            numbers = {leader: state for state, leader in enumerate(set(leaders))}
            states = np.full(self.values, -1)
            states[:merged] = [numbers[leader] for leader in leaders]
            move_rows(self.counts, states, size, np.zeros(self.width))
            self._groupings[size] = states
        return self._groupings[size]

    def score_by_bic(self, progress: Progress = silent) -> None:
        """The paper's score: the log-likelihood, less (d / 2) ln n."""
        price = (self.width - 1) / 2 * math.log(self.counts.sum())
        merged = len(self._merges)
        peak = 1 + int(np.argmax(self._fits[1:] - price * np.arange(merged)))
        sizes = {*range(2, _ALL_SIZES if merged <= _ALL_SIZES else scores.MOST_STATES + 1)}
        sizes = {size for size in sizes | {peak - 1, peak, peak + 1} if 1 < size <= merged}
        for done, size in enumerate(sorted(sizes | {self.values})):
            progress(done / (len(sizes) + 1), "Grouping values")
            blocks = scores.pooled(self.counts, self.grouping(size))
            self.scores[size] = scores.likelihood_gain(blocks) - price * (size - 1)
            if size < self.values:
                self.evidence = max(self.evidence, self.scores[size])

    def score_by_evidence(self, progress: Progress = silent) -> float:
        """Average the Dirichlet-multinomial evidence over priors, sizes and groupings.

        Returns the log evidence with every value in a state of its own.
        """
        totals = self.counts.sum(axis=0)
        alphas = scores.priors(totals)
        offsets = scores.LOG_PRIOR_WEIGHTS - scores.dirichlet_evidence(totals[None], alphas)
        sizes = range(2, min(scores.MOST_STATES, self.values - 1) + 1)
        terms: list[float] = []
        for size in sizes:
            progress((size - 2) / len(sizes), "Grouping values")
            start, price = self.grouping(size), scores.log_groupings(self.values, size)
            self.scores[size] = -math.inf
            for alpha, offset in zip(alphas, offsets.tolist(), strict=True):
                states = start.copy()
                fit, neighbours = move_rows(self.counts, states, size, alpha)
                score = fit + offset - price
                terms.append(score + neighbours + scores.log_weight(size))
                if score > self.scores[size]:
                    self.scores[size], self._groupings[size] = score, states
            if size >= scores.USUAL_STATES and max(terms[-len(alphas) :]) < max(terms) - _HOPELESS:
                break
        if terms:
            weights = sum(math.exp(scores.log_weight(size)) for size in sizes)
            self.evidence = float(np.logaddexp.reduce(terms)) - math.log(weights)
        apart = scores.dirichlet_evidence(self.counts, alphas) + offsets
        self.scores[self.values] = float(apart.max())
        return float(np.logaddexp.reduce(apart))

    def best_size(self, fewest: int = 1, most: float = math.inf) -> int:
        """The number of states with the highest score, within bounds; the fewest in a tie."""
        sizes = sorted(size for size in self.scores if fewest <= size <= most)
        return max(sizes, key=lambda size: round(self.scores[size], 7))

    def compression(self, size: int) -> Compression:
        """The grouping with `size` states, in the table's own order. State 0 has the most rows."""
        grouping = self.grouping(size)
        rows = np.bincount(grouping, self.counts.sum(axis=1))
        first = np.unique(grouping, return_index=True)[1]
        states = np.empty_like(grouping)
        states[self.rows] = np.argsort(np.lexsort((first, -rows)))[grouping]
        return Compression(states, self.scores[size], dict(sorted(self.scores.items())))
