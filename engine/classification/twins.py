"""Twins: graphs that WL cannot tell apart, even with their labels and features.

A twin of a training graph is an easy test, and twins of different classes cap any accuracy.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.nn.colours import label_colours, refine, row_colours, scramble
from engine.nn.graph_inputs import GraphInputs

ROUNDS = 7


def fingerprints(graphs: GraphSet, inputs: GraphInputs) -> np.ndarray:
    """One number for each graph, from what the model may read of it. Twins share theirs."""
    labels = label_colours(graphs.node_labels if inputs.labels else None, graphs.n_nodes)
    start = labels ^ row_colours(np.ascontiguousarray(inputs.features(graphs)))
    on_edges = label_colours(graphs.edge_labels, graphs.n_edges) if inputs.edge_labels else None
    prints = np.zeros(len(graphs), np.uint64)
    np.add.at(
        prints, graphs.node_graph, scramble(refine(start, graphs.edges, ROUNDS, on_edges)[-1])
    )
    return prints


@stored("classification.Twins")
@dataclass(frozen=True, eq=False)
class Twins:
    """One entry for each graph."""

    group: np.ndarray  # Twins share a number.
    seen: np.ndarray  # The graph, or a twin of it, was trained on.
    conflicted: np.ndarray  # A twin of it has another class.
    ceiling: float  # The accuracy on these graphs of always giving twins their commonest class.

    def __post_init__(self) -> None:
        require(self.group.shape == self.seen.shape == self.conflicted.shape, "ragged twins")

    @classmethod
    def find(cls, prints: np.ndarray, codes: np.ndarray, trained_on: np.ndarray) -> Self:
        """From the graphs' fingerprints and class codes, and the training graphs' fingerprints."""
        group, known = pd.factorize(prints)[0], codes >= 0
        by_group = (
            pd.DataFrame({"group": group, "code": codes})[known].value_counts().groupby("group")
        )
        mixed = by_group.size().loc[lambda sizes: sizes > 1].index
        ceiling = float(by_group.max().sum() / known.sum()) if known.any() else 1.0
        return cls(group, np.isin(prints, trained_on), np.isin(group, mixed) & known, ceiling)
