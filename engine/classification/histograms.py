"""Each graph as counts of its patterns, which is all that a kernel needs of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class Histograms:
    """How often each graph holds each pattern."""

    counts: sparse.csr_array  # graphs × patterns
    patterns: np.ndarray  # The 64-bit hash of each pattern.
    levels: np.ndarray  # Each pattern's WL round, or the length of its path or walk.

    def over(self, known: pd.Index) -> sparse.csr_array:
        """The counts with one column for each of the `known` patterns. Others are dropped."""
        columns = known.get_indexer(self.patterns)[self.counts.indices]
        kept = np.flatnonzero(columns >= 0)
        parts = (self.counts.data[kept], columns[kept], np.searchsorted(kept, self.counts.indptr))
        counts = sparse.csr_array(parts, shape=(self.counts.shape[0], len(known)))
        counts.sort_indices()  # So that a graph's sums have one order, whatever its company.
        return counts


def colour_histograms(colours: np.ndarray, node_starts: np.ndarray) -> Histograms:
    """Count `colours`, rounds × nodes, within each graph."""
    columns = np.empty(colours.shape[::-1], np.int32)
    patterns: list[np.ndarray] = []
    for level, row in enumerate(colours):
        codes, distinct = pd.factorize(row)
        columns[:, level] = codes + sum(map(len, patterns))
        patterns.append(distinct)
    levels = np.repeat(np.arange(len(colours), dtype=np.int8), [len(p) for p in patterns])
    counts = sparse.csr_array(
        (np.ones(columns.size, np.float32), columns.ravel(), node_starts * len(colours)),
        shape=(len(node_starts) - 1, len(levels)),
    )
    counts.sum_duplicates()
    return Histograms(counts, np.concatenate(patterns), levels)
