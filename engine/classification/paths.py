"""The patterns of the shortest-path and random-walk kernels: (label, label, length)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from engine.classification.histograms import Histograms
from engine.core.errors import InputError
from engine.core.limits import limit
from engine.data.graphs import GraphSet
from engine.nn.colours import label_colours, scramble

NODES_AT_ONCE = 20_000


def shortest_paths(graphs: GraphSet, depth: int, labelled: bool) -> Histograms:
    """Ordered pairs of nodes, counted by their labels and their distance, up to `depth`."""
    return _count(graphs, depth, labelled, shortest=True)


def walks(graphs: GraphSet, depth: int, labelled: bool) -> Histograms:
    """Walks of up to `depth` steps, counted by their length and the labels at their ends."""
    return _count(graphs, depth, labelled, shortest=False)


def _count(graphs: GraphSet, depth: int, labelled: bool, shortest: bool) -> Histograms:
    colours = label_colours(graphs.node_labels if labelled else None, graphs.n_nodes)
    kinds, kind_colours = pd.factorize(colours)
    shape = (graphs.n_nodes, len(kind_colours))
    one_hot = sparse.csr_array((np.ones(len(kinds)), (np.arange(len(kinds)), kinds)), shape=shape)
    adjacency = graphs.adjacency().astype(np.float64)
    found = [(np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0, np.int8), np.empty(0))]
    for first in range(0, graphs.n_nodes, NODES_AT_ONCE):
        sources = np.arange(first, min(first + NODES_AT_ONCE, graphs.n_nodes))
        for length, reached in enumerate(_spread(adjacency, sources, depth, shortest)):
            ends = (reached @ one_hot).tocoo()
            starts = sources[ends.row]
            pair = scramble(scramble(colours[starts] + np.uint64(length)) ^ kind_colours[ends.col])
            level = np.full(ends.nnz, length, np.int8)
            found.append((graphs.node_graph[starts], pair, level, ends.data))
    owners, hashes, lengths, counts = map(np.concatenate, zip(*found, strict=True))
    patterns, firsts, columns = np.unique(hashes, return_index=True, return_inverse=True)
    matrix = sparse.csr_array((counts, (owners, columns)), shape=(graphs.n_graphs, len(patterns)))
    return Histograms(matrix, patterns, lengths[firsts])


def _spread(
    adjacency: sparse.csr_array, sources: np.ndarray, depth: int, shortest: bool
) -> Iterator[sparse.csr_array]:
    """For each length, sources × nodes: how many walks, or whether a shortest path, ends there."""
    shape = (len(sources), adjacency.shape[0])
    ones = np.ones(len(sources))
    reached = seen = sparse.csr_array((ones, sources, np.arange(len(sources) + 1)), shape=shape)
    degrees = np.diff(adjacency.indptr)
    yield reached
    for _ in range(depth):
        if degrees[reached.indices].sum() > 20 * limit("edges"):
            raise InputError(
                "These graphs are too large or dense for a kernel on paths or walks. "
                "Use the kernel 'wl', or a smaller depth."
            )
        reached = reached @ adjacency
        if shortest:
            reached.data[:] = 1.0
            reached = reached - reached.multiply(seen)
            seen = seen + reached
        yield reached
