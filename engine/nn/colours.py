"""Weisfeiler-Lehman (WL) colours as 64-bit hashes.

A node's colour depends on its own neighbourhood alone, so no table of colours is kept, and
colours from different sets and machines can be compared. Model files hold these numbers:
the hashing is part of their format.
"""

import hashlib

import numpy as np
import pandas as pd

from engine.data.graphs import GraphSet
from engine.data.ids import text_of


def scramble(values: np.ndarray) -> np.ndarray:
    """SplitMix64: a one-to-one map of uint64 in which every bit affects every other."""
    mixed = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def label_colours(labels: pd.Categorical | None, count: int) -> np.ndarray:
    """A hash of each label's text. A blank label, or none, is 0."""
    if labels is None:
        return np.zeros(count, np.uint64)
    texts = (text_of(value).encode(errors="replace") for value in labels.categories.tolist())
    digests = (hashlib.blake2b(text, digest_size=8).digest() for text in texts)
    return np.array([*(int.from_bytes(d, "little") for d in digests), 0], np.uint64)[labels.codes]


def row_colours(rows: np.ndarray) -> np.ndarray:
    """A hash of each row of a float32 matrix."""
    colours = np.zeros(len(rows), np.uint64)
    for column in rows.view(np.uint32).T:
        colours = scramble(colours ^ column)
    return colours


def refine(
    start: np.ndarray, edges: np.ndarray, rounds: int, edge_colours: np.ndarray | None = None
) -> np.ndarray:
    """The colours before and after each round, (rounds + 1) × nodes, from the colours `start`.

    A sum of hashes stands for the multiset of neighbours, so nothing is sorted.
    """
    low, high = np.ascontiguousarray(edges.T)
    loops = np.flatnonzero(low == high)
    colours = np.empty((rounds + 1, len(start)), np.uint64)
    colours[0] = start
    for done in range(rounds):
        sent = scramble(colours[done])
        total = scramble(~sent)
        for senders, receivers in (low, high), (high, low):
            message = sent[senders]
            if edge_colours is not None:
                message = scramble(message ^ edge_colours)
            if senders is high:
                message[loops] = 0  # A self-loop is one neighbour, not two.
            np.add.at(total, receivers, message)
        colours[done + 1] = total
    return colours


def wl_colours(
    graphs: GraphSet, rounds: int, *, node_labels: bool = True, edge_labels: bool = True
) -> np.ndarray:
    """Each node's WL colour after 0 to `rounds` rounds, as uint64: (rounds + 1) × nodes."""
    start = label_colours(graphs.node_labels if node_labels else None, graphs.n_nodes)
    on_edges = label_colours(graphs.edge_labels, graphs.n_edges) if edge_labels else None
    return refine(start, graphs.edges, rounds, on_edges)
