"""The WL kernel between two graphs, one round at a time, for showing how it works."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.graphs import GraphSet
from engine.nn.colours import wl_colours


@dataclass(frozen=True)
class Step:
    """One round. Colours are numbered from 0, those that the graphs share most first."""

    colours: np.ndarray  # One for each node of the pair.
    counts: np.ndarray  # 2 × colours
    intersection: float  # The recommended kernel over the rounds so far, from 0 to 1.
    dot_product: int  # The published one.

    @property
    def matched(self) -> int:
        """How many nodes of one graph can be paired with a node of their colour in the other."""
        return int(self.counts.min(axis=0).sum())


def wl_steps(pair: GraphSet, rounds: int, labelled: bool = True) -> list[Step]:
    """Rounds 0 to `rounds` on a set of two graphs."""
    scale = max(float(np.sqrt(np.diff(pair.node_starts).prod())), 1.0)
    steps: list[Step] = []
    matched = dot_product = 0
    for row in wl_colours(pair, rounds, node_labels=labelled, edge_labels=labelled):
        codes, distinct = pd.factorize(row)
        halves = np.split(codes, pair.node_starts[1:2])
        counts = np.array([np.bincount(half, minlength=len(distinct)) for half in halves])
        order = np.lexsort((-counts.sum(axis=0), -counts.min(axis=0)))
        matched += int(counts.min(axis=0).sum())
        dot_product += int(counts[0] @ counts[1])
        intersection = matched / scale / (len(steps) + 1)
        steps.append(Step(np.argsort(order)[codes], counts[:, order], intersection, dot_product))
    return steps
