"""A graph set with one row for each distinct neighbourhood, in place of one for each node.

After l layers, a GIN gives the same state to all nodes of the same WL colour. Molecules and
ego networks repeat their neighbourhoods so often that most of its work is saved.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from engine.data.graph_arrays import spans
from engine.data.graphs import GraphSet
from engine.nn.colours import refine, row_colours


@dataclass(frozen=True)
class Quotient:
    """Colours layer by layer, how they feed one another, and how often each graph holds them."""

    inputs: np.ndarray  # One row for each colour of layer 0.
    hops: list[sparse.csr_array]  # Layer l + 1 × layer l: a node itself, and its neighbours.
    readouts: list[sparse.csr_array]  # Graphs × layer l, from layer 0.

    @classmethod
    def of(cls, graphs: GraphSet, inputs: np.ndarray, layers: int) -> Self:
        """Compress `graphs`, whose nodes have the float32 rows `inputs`."""
        colours = refine(row_colours(inputs), graphs.edges, layers)
        codes = [pd.factorize(row)[0] for row in colours]
        examples = [_one_node_each(layer) for layer in codes]
        near = graphs.adjacency() + sparse.eye_array(len(inputs), dtype=np.float32, format="csr")
        hops = []
        for (before, _), (before_nodes, nodes) in zip(
            pairwise(codes), pairwise(examples), strict=True
        ):
            rows = near[nodes]
            hops.append(_merged(rows.data, before[rows.indices], rows.indptr, len(before_nodes)))
        readouts = [
            _merged(np.ones(len(layer), np.float32), layer, graphs.node_starts, len(nodes))
            for layer, nodes in zip(codes, examples, strict=True)
        ]
        return cls(inputs[examples[0]], hops, readouts)

    def take(self, graphs: np.ndarray) -> Self:
        """These graphs alone, without the colours that none of them holds."""
        kept, readouts, hops = [], [], []
        for readout in self.readouts:
            entries, starts = spans(readout.indptr, graphs)
            colours, columns = np.unique(readout.indices[entries], return_inverse=True)
            shape = (len(graphs), len(colours))
            readouts.append(sparse.csr_array((readout.data[entries], columns, starts), shape))
            kept.append(colours)
        for hop, (before, after) in zip(self.hops, pairwise(kept), strict=True):
            entries, starts = spans(hop.indptr, after)
            place = np.empty(hop.shape[1], np.int32)
            place[before] = np.arange(len(before))
            parts = (hop.data[entries], place[hop.indices[entries]], starts)
            hops.append(sparse.csr_array(parts, (len(after), len(before))))
        return type(self)(self.inputs[kept[0]], hops, readouts)


def _one_node_each(codes: np.ndarray) -> np.ndarray:
    nodes = np.empty(codes.max(initial=-1) + 1, np.int64)
    nodes[codes] = np.arange(len(codes))
    return nodes


def _merged(
    values: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int
) -> sparse.csr_array:
    # Summing duplicates works in place, and the caller's arrays must survive it.
    matrix = sparse.csr_array((values, columns, starts), (len(starts) - 1, width), copy=True)
    matrix.sum_duplicates()
    return matrix
