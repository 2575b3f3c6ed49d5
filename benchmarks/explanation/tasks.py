"""The tasks, and the Gem that each benchmark fits on them."""

import argparse
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.common import cached, data_folder, measure
from engine.core.home import home
from engine.data.graph_files import read_graphs
from engine.data.graphs import GraphSet
from engine.explanation.gem import Gem
from engine.explanation.worlds import ba_shapes, tree_cycles
from engine.running import load


@functools.cache
def _real(path: str) -> GraphSet:
    return read_graphs(data_folder() / path)


@dataclass(frozen=True)
class Task:
    """Data for each seed, and the K to be judged at. Gem is not told that K."""

    graphs: Callable[[int], GraphSet]
    k: int
    settings: dict[str, Any] = field(default_factory=dict)


TASKS = {
    "ba-shapes": Task(lambda seed: ba_shapes(seed=seed), 6),
    "tree-cycles": Task(lambda seed: tree_cycles(seed=seed), 6),
    "mutagenicity": Task(lambda _: _real("explanations/Mutagenicity.zip"), 5),
    "mutagenicity-plain": Task(
        lambda _: _real("explanations/Mutagenicity.zip"), 15, {"edge_dropout": 0.0}
    ),
    "nci1": Task(lambda _: _real("graphs/NCI1.zip"), 15),
    "ba-shapes-plain": Task(lambda seed: ba_shapes(seed=seed), 6, {"edge_dropout": 0.0}),
}


def fitted(name: str, seed: int) -> tuple[Gem, GraphSet, float]:
    """The model, its data and the CPU seconds of its fit, which is done once and kept."""
    graphs = TASKS[name].graphs(seed)
    path = home() / "benchmarks" / f"explanation-{name}-{seed}.safetensors"

    def fit() -> float:
        with measure() as cost:
            gem = Gem(seed=seed, **TASKS[name].settings).fit(graphs)
        gem.save(path)
        return cost.cpu

    seconds = cached(f"explanation-fit-{name}-{seed}", fit)
    return load(path), graphs, seconds


def chosen(description: str | None) -> argparse.Namespace:
    """The tasks and seeds named on the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    return parser.parse_args()
