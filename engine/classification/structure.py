"""The recommended structure branch: ridge on a histogram intersection kernel.

    K(G, H) = Σ_patterns min(count in G, count in H) / √(size of G · size of H)

min(a, b) is the dot product of a and b written in unary, so a pattern gets one *slot* for
each time that a training graph holds it. The model is then linear in the slots: a prediction
is a table look-up, and it splits exactly into the pushes of the graph's patterns.
"""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from engine.classification.calibration import Calibration
from engine.classification.counting import USUAL_DEPTH, Counting
from engine.classification.histograms import Histograms
from engine.classification.ridge import average_ridge
from engine.classification.settings import KerGINSettings
from engine.core.progress import Progress
from engine.core.stored import require, stored
from engine.data.graph_arrays import starts_of
from engine.data.graphs import GraphSet
from engine.nn.graph_inputs import GraphInputs

WL_DEPTHS = (1, 2, 3, 5, 7)
USUAL_SCALE = 5.0  # Ridge scores are about probabilities, which this turns into about logits.


@stored("classification.StructureBranch")
@dataclass(frozen=True, eq=False)
class StructureBranch:
    """The training graphs' patterns, and what each graph counts for."""

    counting: Counting
    patterns: np.ndarray  # Hashes, level after level.
    slot_starts: np.ndarray  # Each pattern's first slot.
    level_starts: np.ndarray  # Each level's first slot.
    holders: sparse.csr_array  # Training graphs × slots, True where the graph fills the slot.
    duals: np.ndarray  # Levels × training graphs × classes.
    calibration: Calibration

    def __post_init__(self) -> None:
        graphs, slots = self.holders.shape
        levels = self.counting.depth + 1
        for starts, runs in (self.slot_starts, len(self.patterns)), (self.level_starts, levels):
            require(starts.dtype == np.int64 and starts.shape == (runs + 1,), "malformed slots")
            rising = starts[0] == 0 and starts[-1] == slots and (np.diff(starts) >= 0).all()
            require(rising, "slots out of order")
        require(self.patterns.dtype == np.uint64 and self._known.is_unique, "malformed patterns")
        shape = (levels, graphs, len(self.calibration.offsets))
        require(self.duals.shape == shape and np.isfinite(self.duals).all(), "malformed duals")

    @classmethod
    def fit(
        cls,
        graphs: GraphSet,
        codes: np.ndarray,
        inputs: GraphInputs,
        settings: KerGINSettings,
        progress: Progress,
    ) -> tuple[Self, np.ndarray]:
        """The branch, and its evidence on each training graph when that graph is left out."""
        progress(0.0, "Counting patterns")
        usual = WL_DEPTHS if settings.kernel == "wl" else (USUAL_DEPTH[settings.kernel],)
        depths = usual if settings.depth is None else (settings.depth,)
        labelled = bool(inputs.labels), bool(inputs.edge_labels)
        counting = Counting(settings.kernel, depths[-1], *labelled)
        found = _tallies(counting, graphs)
        by_level = np.argsort(found.levels, kind="stable")
        counts = found.counts[:, by_level]
        slot_starts = starts_of(counts.max(axis=0).toarray().astype(np.int64))
        firsts = np.searchsorted(found.levels[by_level], np.arange(counting.depth + 2))
        level_starts = slot_starts[firsts]
        features = _unary(counts, slot_starts, _scales(found.counts, counting.depth))

        # Centred one-hot classes span one dimension fewer, which halves the work for two classes.
        one_hot = np.eye(codes.max() + 1)[codes]
        basis = linalg.helmert(one_hot.shape[1])
        targets = (one_hot - one_hot.mean(axis=0)) @ basis.T
        levels = [features[:, start:end] for start, end in pairwise(level_starts)]
        rng = np.random.default_rng(settings.seed)
        duals, left_out = average_ridge(levels, depths, targets, settings.rank, rng, progress)

        depth, scores = len(duals) - 1, left_out @ basis
        branch = cls(
            counting=dataclasses.replace(counting, depth=depth),
            patterns=found.patterns[by_level[: firsts[depth + 1]]],
            slot_starts=slot_starts[: firsts[depth + 1] + 1],
            level_starts=level_starts[: depth + 2],
            holders=features[:, : level_starts[depth + 1]].astype(bool),
            duals=(duals @ basis).astype(np.float32),
            calibration=Calibration.fit(scores, codes, USUAL_SCALE),
        )
        return branch, branch.calibration(scores)

    def evidence(self, graphs: GraphSet) -> np.ndarray:
        """Graphs × classes."""
        return self.calibration(self.slots(graphs) @ self.weights)

    def slots(self, graphs: GraphSet) -> sparse.csr_array:
        """Graphs × slots. An unseen pattern fills no slot, but counts in its graph's size."""
        found = _tallies(self.counting, graphs)
        scales = _scales(found.counts, self.counting.depth)
        return _unary(found.over(self._known), self.slot_starts, scales)

    def similarity(self, graphs: GraphSet) -> np.ndarray:
        """The kernel between `graphs` and the training graphs, from 0 to 1."""
        shared = self.holders @ self.slots(graphs).T
        return shared.toarray().T * self._training_scales / (self.counting.depth + 1)

    @cached_property
    def weights(self) -> np.ndarray:
        """Slots × classes."""
        scaled = self.duals * self._training_scales[:, None]
        levels = (self.holders[:, start:end] for start, end in pairwise(self.level_starts))
        return np.vstack([level.T @ duals for level, duals in zip(levels, scaled, strict=True)])

    @cached_property
    def mean_slots(self) -> np.ndarray:
        """The mean of `slots` over the training graphs."""
        return self.holders.T @ self._training_scales / self.holders.shape[0]

    @cached_property
    def _known(self) -> pd.Index:
        return pd.Index(self.patterns)

    @cached_property
    def _training_scales(self) -> np.ndarray:
        return _scales(self.holders, self.counting.depth)


def _tallies(counting: Counting, graphs: GraphSet) -> Histograms:
    found = counting(graphs)
    if counting.kernel != "wl":
        # Paths and walks are far too many for a slot each: give one for every factor of √2.
        found.counts.data = np.round(2 * np.log2(1 + found.counts.data))
    return found


def _scales(counts: sparse.csr_array, depth: int) -> np.ndarray:
    """1 / √size, where a graph's size is its patterns a level: for WL, its number of nodes."""
    sizes = np.maximum(counts.sum(axis=1), 1).astype(np.float64) / (depth + 1)
    return sizes**-0.5


def _unary(
    counts: sparse.csr_array, slot_starts: np.ndarray, scales: np.ndarray
) -> sparse.csr_array:
    first = slot_starts[counts.indices]
    filled = np.minimum(counts.data.astype(np.int64), slot_starts[counts.indices + 1] - first)
    starts = starts_of(filled)
    columns = np.arange(starts[-1]) + np.repeat(first - starts[:-1], filled)
    row_starts = starts[counts.indptr]
    values = np.repeat(scales.astype(np.float32), np.diff(row_starts))
    parts = (values, columns.astype(np.int32), row_starts.astype(np.int32))
    return sparse.csr_array(parts, shape=(len(scales), slot_starts[-1]))
