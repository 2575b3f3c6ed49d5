"""Which patterns a kernel counts."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from engine.classification import paths
from engine.classification.histograms import Histograms, colour_histograms
from engine.classification.settings import Kernel
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.nn.colours import wl_colours

USUAL_DEPTH: dict[Kernel, int] = {"wl": 3, "shortest_path": 8, "random_walk": 4}


@stored("classification.Counting")
@dataclass(frozen=True)
class Counting:
    """A kernel's patterns up to `depth`. Only WL can use edge labels."""

    kernel: Kernel
    depth: int
    node_labels: bool
    edge_labels: bool

    def __post_init__(self) -> None:
        require(self.kernel in get_args(Kernel) and 1 <= self.depth <= 20, "an unknown kernel")

    def colours(self, graphs: GraphSet) -> np.ndarray:
        """The WL colours, rounds × nodes."""
        return wl_colours(
            graphs, self.depth, node_labels=self.node_labels, edge_labels=self.edge_labels
        )

    def __call__(self, graphs: GraphSet) -> Histograms:
        if self.kernel == "wl":
            return colour_histograms(self.colours(graphs), graphs.node_starts)
        count = paths.shortest_paths if self.kernel == "shortest_path" else paths.walks
        return count(graphs, self.depth, self.node_labels)
