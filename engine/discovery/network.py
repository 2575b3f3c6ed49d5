"""CausalNetwork: which columns of a table act on which."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.estimator import Estimator
from engine.core.progress import Progress, span
from engine.core.stored import require, stored
from engine.data.ids import text_of
from engine.discovery import gaps
from engine.discovery.columns import row_counts
from engine.discovery.equivalence import compelled
from engine.discovery.knowledge import Knowledge
from engine.discovery.network_columns import chosen_columns, encode, network_variables
from engine.discovery.order_search import MOST_FAMILY_CELLS
from engine.discovery.search import Search, distinct_rows
from engine.discovery.settings import NetworkSettings
from engine.discovery.variable import Variable

_FILLING_ROUNDS = 6
_SWEEPS_A_ROUND = 3
_MOST_UNFOLDED = 2_000_000


@stored("discovery.CausalNetwork")
class CausalNetwork(Estimator[NetworkSettings]):
    """A network over columns of categories, in which each acts through a few hidden states.

    The search assumes that no common cause is missing from the table. An edge is `directed`
    only if every network that fits equally well, and agrees with the knowledge given, has it so.

    >>> rng = np.random.default_rng(0)
    >>> rain, sprinkler = rng.random((2, 2000)) < 0.4
    >>> table = pd.DataFrame({"rain": rain, "sprinkler": sprinkler, "wet": rain | sprinkler})
    >>> CausalNetwork().fit(table).edges_
          source target  directed  strength
    0       rain    wet      True       1.0
    1  sprinkler    wet      True       1.0
    """

    settings_type = NetworkSettings
    edges_: pd.DataFrame  # source, target, directed, strength; strongest first
    variables_: tuple[Variable, ...]
    graph_: np.ndarray  # One of the best networks: [u, v] means variables_[u] → variables_[v].
    warnings_: list[str]

    def fit(
        self,
        table: pd.DataFrame,
        columns: Sequence[Any] | None = None,
        *,
        count: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Search among `columns` (all by default). Each row stands for its cell in `count`."""
        with self._fitting(progress) as report:
            chosen = chosen_columns(table, columns, count)
            weights = row_counts(table, count)
            variables, left_out, self.warnings_ = network_variables(
                table, chosen, weights, self.settings, span(report, 0.0, 0.05)
            )
            # Searching in the order of the names makes the table's own order irrelevant.
            order = np.argsort([text_of(variable.name) for variable in variables], kind="stable")
            ordered = [variables[position] for position in order]
            knowledge = Knowledge.of(self.settings, [v.name for v in ordered], left_out)
            _refuse_oversized(ordered, knowledge)
            codes, weights = distinct_rows(encode(table, ordered), weights)
            sizes = np.array([len(variable.values) for variable in ordered])
            rng = np.random.default_rng(self.settings.seed)
            start = 0.05
            if (codes[:, weights > 0] < 0).any():
                start = 0.4
                codes, weights = self._filled(
                    codes, weights, sizes, knowledge, rng, span(report, 0.05, start)
                )
            search = Search(codes, weights, sizes, knowledge, self.settings)
            graph, strengths = self._search(search, rng, span(report, start, 1.0))
            arrows = compelled(graph, knowledge.required | knowledge.forbidden.T)
            back = np.ix_(np.argsort(order), np.argsort(order))
            self.variables_, self.graph_ = tuple(variables), graph[back]
            self.edges_ = _edge_table(variables, graph[back], arrows[back], strengths[back])
        return self

    def _search(
        self, search: Search, rng: np.random.Generator, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        affinity = search.affinity(span(progress, 0.0, 0.05))
        search.narrow(affinity)
        order = search.best_order(self.settings.restarts, rng, span(progress, 0.05, 0.5))
        strengths = search.strengths(order, affinity, rng, span(progress, 0.5, 1.0))
        return search.graph(order)[1], strengths

    def _filled(
        self,
        codes: np.ndarray,
        weights: np.ndarray,
        sizes: np.ndarray,
        knowledge: Knowledge,
        rng: np.random.Generator,
        progress: Progress,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Alternate between drawing the gaps and searching: a stochastic structural EM."""
        share = ((codes < 0) @ weights).sum() / weights.sum() / len(codes)
        self.warnings_.append(
            f"Gaps ({share:.1%} of the cells) were filled in from the other columns."
        )
        codes, weights = _unfold(codes, weights)
        is_gap, graph = codes < 0, np.zeros_like(knowledge.required)
        codes[is_gap] = 0
        gaps.redraw(codes, is_gap, weights, sizes, graph, rng)
        for done in range(_FILLING_ROUNDS):
            stage = span(progress, done / _FILLING_ROUNDS, (done + 1) / _FILLING_ROUNDS)

            def report(fraction: float, _: str, stage: Progress = stage) -> None:
                stage(fraction, "Filling in gaps")

            search = Search(*distinct_rows(codes, weights), sizes, knowledge, self.settings)
            search.narrow(search.affinity(span(report, 0.0, 0.1)))
            graph = search.graph(search.best_order(2, rng, span(report, 0.1, 1.0)))[1]
            for _ in range(_SWEEPS_A_ROUND):
                report(1.0, "")
                gaps.redraw(codes, is_gap, weights, sizes, graph, rng)
        return distinct_rows(codes, weights)

    def validate(self) -> None:
        require(all(isinstance(v, Variable) for v in self.variables_), "variables of no kind")
        names = [variable.name for variable in self.variables_]
        require(self.graph_.shape == (len(names),) * 2, "a graph of the wrong size")
        require(self.graph_.dtype == bool, "a graph that is not true or false")
        require(list(self.edges_) == ["source", "target", "directed", "strength"], "bad edges")
        require({*self.edges_["source"], *self.edges_["target"]} <= {*names}, "an unknown column")
        require(len(self.edges_) == self.graph_.sum(), "the edges and the graph differ")
        require(all(isinstance(note, str) for note in self.warnings_), "notes that are not text")


def _unfold(codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split each incomplete row by its weight, so that its copies are drawn one by one."""
    is_incomplete = (codes < 0).any(axis=0)
    shrink = min(1.0, _MOST_UNFOLDED / weights[is_incomplete].sum())
    copies = np.where(is_incomplete, np.ceil(weights * shrink), 1).astype(np.int64)
    rows = np.repeat(np.arange(len(weights)), copies)
    turn = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]
    return codes[:, rows], (weights[rows] + turn) // copies[rows]


def _refuse_oversized(variables: list[Variable], knowledge: Knowledge) -> None:
    for child, causes in zip(variables, knowledge.required.T, strict=True):
        family = [child, *(variables[cause] for cause in np.flatnonzero(causes))]
        if math.prod(len(member.values) for member in family) > MOST_FAMILY_CELLS:
            raise InputError(
                f"The required causes of '{child.name}' have too many combinations of values "
                "to count. Require fewer of them."
            )


def _edge_table(
    variables: list[Variable], graph: np.ndarray, arrows: np.ndarray, strengths: np.ndarray
) -> pd.DataFrame:
    """An undirected edge runs from the earlier column to the later, so it hints at nothing."""
    loose = graph & ~arrows
    sources, targets = np.nonzero(arrows | np.triu(loose | loose.T))
    names = pd.Series([variable.name for variable in variables]).array
    edges = {
        "source": names[sources],
        "target": names[targets],
        "directed": arrows[sources, targets],
        "strength": strengths[sources, targets],
    }
    return pd.DataFrame(edges).sort_values(
        "strength", ascending=False, kind="stable", ignore_index=True
    )
