"""From a graph set to a network's input arrays, the same way in training and ever after."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.data.ids import text_of

MOST_LABELS = 128  # Rarer labels are read as unseen, so that IDs used as labels cost no memory.
MOST_DEGREES = 64
FARTHEST = 10.0  # Standard deviations. One wild value must not swamp a graph's sum.


@stored("nn.GraphInputs")
@dataclass(frozen=True, eq=False)
class GraphInputs:
    """The vocabularies and scales of a training set.

    A node's row is its one-hot label, its standardised features, and optionally its capped
    one-hot degree and log degree; a column of ones where there is none of these. Labels and
    feature names are matched by their text. An unseen or blank label is all zeros, and a
    missing value is the training mean.
    """

    labels: tuple[str, ...]
    edge_labels: tuple[str, ...]
    feature_names: tuple[str, ...]
    means: np.ndarray
    scales: np.ndarray
    degrees: int  # The width of the one-hot degree; 0 leaves degrees out.

    def __post_init__(self) -> None:
        shape = (len(self.feature_names),)
        require(self.means.shape == self.scales.shape == shape, "scales for other features")
        require(np.isfinite(self.means).all() and (self.scales > 0).all(), "unusable scales")
        require(0 <= self.degrees <= MOST_DEGREES, "a degree cap out of range")
        for names in self.labels, self.edge_labels:
            require(len(set(names)) == len(names), "a repeated label")

    @classmethod
    def fit(cls, graphs: GraphSet, *, degrees: bool | None = None) -> Self:
        """Learn from `graphs`. By default, degrees stand in where nodes have no labels."""
        labels = _vocabulary(graphs.node_labels)
        values = graphs.node_features.astype(np.float64)
        known = np.isfinite(values)
        counts = np.maximum(known.sum(axis=0), 1)
        means = np.where(known, values, 0).sum(axis=0) / counts
        scales = np.sqrt((np.where(known, values - means, 0) ** 2).sum(axis=0) / counts)
        with_degrees = len(labels) < 2 if degrees is None else degrees
        widest = min(int(node_degrees(graphs).max(initial=0)) + 1, MOST_DEGREES)
        return cls(
            labels=labels,
            edge_labels=_vocabulary(graphs.edge_labels),
            feature_names=tuple(map(text_of, graphs.feature_names)),
            means=means,
            scales=np.where(scales > 1e-7 * np.abs(means), scales, 1.0),
            degrees=widest if with_degrees else 0,
        )

    @property
    def width(self) -> int:
        """The number of columns of `nodes`."""
        return max(1, len(self.labels) + len(self.means) + self.degrees + bool(self.degrees))

    def check(self, graphs: GraphSet) -> None:
        """Raise `InputError` if `graphs` lack something that training had."""
        for kind, known, given, count in (
            ("node", self.labels, graphs.node_labels, graphs.n_nodes),
            ("edge", self.edge_labels, graphs.edge_labels, graphs.n_edges),
        ):
            if known and given is None and count:
                raise InputError(
                    f"The model was trained with {kind} labels ({listing(known)}), and these "
                    f"graphs have none. Add a 'label' column to the {kind}s."
                )
        names = set(map(text_of, graphs.feature_names))
        if missing := [name for name in self.feature_names if name not in names]:
            raise InputError(
                f"The model was trained with the node features {listing(missing)}, which these "
                "graphs lack. Add those columns to the nodes."
            )

    def nodes(self, graphs: GraphSet) -> np.ndarray:
        """One float32 row for each node."""
        self.check(graphs)
        rows = np.zeros((graphs.n_nodes, self.width), np.float32)
        first_degree = len(self.labels) + len(self.means)
        _mark(rows, self.node_codes(graphs))
        rows[:, len(self.labels) : first_degree] = self.features(graphs)
        if self.degrees:
            degree = node_degrees(graphs)
            _mark(rows, first_degree + np.minimum(degree, self.degrees - 1))
            rows[:, -1] = np.log1p(degree)
        elif not first_degree:
            rows[:] = 1.0
        return rows

    def edges(self, graphs: GraphSet) -> np.ndarray:
        """Each edge's one-hot label, in float32. There are no columns if training had no labels."""
        rows = np.zeros((graphs.n_edges, len(self.edge_labels)), np.float32)
        _mark(rows, self.edge_codes(graphs))
        return rows

    def features(self, graphs: GraphSet) -> np.ndarray:
        """The standardised numeric features alone."""
        names = [text_of(name) for name in graphs.feature_names]
        values = graphs.node_features[:, [names.index(name) for name in self.feature_names]]
        scaled = np.nan_to_num((values - self.means) / self.scales)
        return np.clip(scaled, -FARTHEST, FARTHEST).astype(np.float32)

    def node_codes(self, graphs: GraphSet) -> np.ndarray:
        """Each node's position in `labels`, or -1."""
        return _codes(self.labels, graphs.node_labels, graphs.n_nodes)

    def edge_codes(self, graphs: GraphSet) -> np.ndarray:
        """Each edge's position in `edge_labels`, or -1."""
        return _codes(self.edge_labels, graphs.edge_labels, graphs.n_edges)

    def unseen_labels(self, graphs: GraphSet) -> list[str]:
        """The node labels in `graphs` that are not in the vocabulary."""
        known = set(self.labels)
        return [text for text in _by_frequency(graphs.node_labels) if text not in known]


def node_degrees(graphs: GraphSet) -> np.ndarray:
    """Each node's number of neighbours. A self-loop counts once."""
    low, high = graphs.edges.T
    count = graphs.n_nodes
    return np.bincount(low, minlength=count) + np.bincount(high[low != high], minlength=count)


def _by_frequency(labels: pd.Categorical | None) -> list[str]:
    if labels is None:
        return []
    counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(labels.categories))
    pairs = zip(counts.tolist(), map(text_of, labels.categories.tolist()), strict=True)
    return [text for count, text in sorted(pairs, key=lambda p: (-p[0], p[1])) if count]


def _vocabulary(labels: pd.Categorical | None) -> tuple[str, ...]:
    return tuple(sorted(_by_frequency(labels)[:MOST_LABELS]))


def _codes(known: tuple[str, ...], labels: pd.Categorical | None, count: int) -> np.ndarray:
    if labels is None:
        return np.full(count, -1)
    place = {text: code for code, text in enumerate(known)}
    recode = [place.get(text_of(value), -1) for value in labels.categories.tolist()]
    return np.array([*recode, -1])[labels.codes]


def _mark(rows: np.ndarray, columns: np.ndarray) -> None:
    known = np.flatnonzero(columns >= 0)
    rows[known, columns[known]] = 1.0
