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

    They are measured from the average training graph, so a pattern that all graphs hold alike
    pushes nothing. `table` has a row for each pattern that training also saw, strongest first:
    round, centres (node positions), push, holders (training graphs that have it), and in_chosen
    and in_rival (its mean count in the training graphs of each of the two classes).
    """

    table: pd.DataFrame
    node_pushes: np.ndarray  # Each pattern's push, spread evenly over its centres.
    absent_push: float  # From lacking patterns that training graphs have.
    chosen: int  # Positions in `classes_`.
    rival: int


def find_patterns(
    branch: "StructureBranch", graph: GraphSet, training_codes: np.ndarray, chosen: int, rival: int
) -> Patterns:
    """All pushes sum to the structure branch's log-odds, less their mean in training."""
    slots = branch.slots(graph)
    leaning = branch.calibration.scale * (branch.weights[:, chosen] - branch.weights[:, rival])
    by_slot = leaning * (slots.toarray()[0] - branch.mean_slots)
    found = np.unique(np.searchsorted(branch.slot_starts, slots.indices, side="right") - 1)
    pushes = np.add.reduceat(by_slot, branch.slot_starts[:-1])[found]
    first_slots = branch.slot_starts[found]
    rounds = np.searchsorted(branch.level_starts, first_slots, side="right") - 1

    def mean_count(code: int) -> np.ndarray:
        filled = branch.holders[training_codes == code].mean(axis=0)
        return np.add.reduceat(filled, branch.slot_starts[:-1])[found]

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
            "holders": branch.holders[:, first_slots].sum(axis=0),
            "in_chosen": mean_count(chosen),
            "in_rival": mean_count(rival),
        }
    )
    ranked = table.sort_values("push", ascending=False, kind="stable", ignore_index=True)
    return Patterns(
        ranked, node_pushes, float(by_slot.sum() - pushes.sum()), int(chosen), int(rival)
    )


def reach(graph: GraphSet, centres: np.ndarray, rounds: int) -> np.ndarray:
    """A mask of the edges that make up a pattern: all within `rounds` steps of its centres."""
    nodes, edges = np.zeros(graph.n_nodes, bool), np.zeros(graph.n_edges, bool)
    nodes[centres] = True
    for _ in range(rounds):
        edges = nodes[graph.edges].any(axis=1)
        nodes[graph.edges[edges]] = True
    return edges
