"""The kernel's vote on one graph, split among the graph's WL patterns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from engine.data.graphs import GraphSet

if TYPE_CHECKING:
    from engine.classification.structure import StructureBranch


@dataclass(frozen=True)
class Patterns:
    """Pushes are in log-odds of the predicted class against its nearest rival.

    `table` has a row for each pattern that training also saw, strongest push first:
    round, centres (node positions), push, holders (training graphs that have it), and
    agreeing (the share of those in the predicted class).
    """

    table: pd.DataFrame
    node_pushes: np.ndarray  # Each pattern's push, spread evenly over its centres.
    chosen: int  # Positions in `classes_`.
    rival: int


def find_patterns(
    branch: "StructureBranch", graph: GraphSet, training_codes: np.ndarray, chosen: int, rival: int
) -> Patterns:
    """The pushes sum to the structure branch's log-odds, less what is the same for all graphs."""
    slots = branch.slots(graph)
    weights = branch.weights[slots.indices]
    by_slot = branch.calibration.scale * slots.data * (weights[:, chosen] - weights[:, rival])
    owners = np.searchsorted(branch.slot_starts, slots.indices, side="right") - 1
    found, which = np.unique(owners, return_inverse=True)
    pushes = np.bincount(which, by_slot, minlength=len(found))
    first_slots = branch.slot_starts[found]
    rounds = np.searchsorted(branch.level_starts, first_slots, side="right") - 1
    holders = branch.holders[:, first_slots]
    colours = branch.counting.colours(graph)
    centres = [
        np.flatnonzero(colours[r] == c) for r, c in zip(rounds, branch.patterns[found], strict=True)
    ]
    node_pushes = np.zeros(graph.n_nodes)
    for nodes, push in zip(centres, pushes, strict=True):
        node_pushes[nodes] += push / len(nodes)
    table = pd.DataFrame(
        {
            "round": rounds,
            "centres": pd.Series(centres, dtype=object),
            "push": pushes,
            "holders": holders.sum(axis=0),
            "agreeing": holders[training_codes == chosen].sum(axis=0) / holders.sum(axis=0),
        }
    )
    ranked = table.sort_values("push", ascending=False, kind="stable", ignore_index=True)
    return Patterns(ranked, node_pushes, int(chosen), int(rival))


def reach(graph: GraphSet, centres: np.ndarray, rounds: int) -> np.ndarray:
    """A mask of the edges that make up a pattern: all within `rounds` steps of its centres."""
    nodes, edges = np.zeros(graph.n_nodes, bool), np.zeros(graph.n_edges, bool)
    nodes[centres] = True
    for _ in range(rounds):
        edges = nodes[graph.edges].any(axis=1)
        nodes[graph.edges[edges]] = True
    return edges
