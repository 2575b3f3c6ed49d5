"""A search over orders of the variables, in which each picks its parents among earlier ones."""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np

from engine.core.progress import Progress, span
from engine.discovery import order_search
from engine.discovery.knowledge import Knowledge
from engine.discovery.order_search import MOST_MERGED, Problem
from engine.discovery.settings import NetworkSettings

_MOST_CANDIDATES = 40  # Of a wider table, each column considers only its closest as parents.
_RESAMPLE_CANDIDATES = 4
_MOST_SWEEPS = 20
_TURNING_ROUNDS = 4


@functools.cache
def _log_groupings() -> np.ndarray:
    """ln S(q, k), by S(q, k) = k S(q − 1, k) + S(q − 1, k − 1)."""
    table = np.full((MOST_MERGED + 1, MOST_MERGED + 1), -np.inf)
    table[0, 0] = 0.0
    log_k = np.log(np.arange(1, MOST_MERGED + 1))
    for q in range(1, MOST_MERGED + 1):
        table[q, 1:] = np.logaddexp(log_k + table[q - 1, 1:], table[q - 1, :-1])
    return table


def distinct_rows(codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row once, with its total weight, in an order that ignores the table's own."""
    keys = np.zeros(codes.shape[1], np.uint64)
    for variable in codes:
        keys = (keys ^ (keys >> 29)) * np.uint64(0x9E3779B97F4A7C15) + variable.astype(np.uint64)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return codes[:, first], np.bincount(inverse, weights).astype(np.int64)


def _lists(matrix: np.ndarray) -> np.ndarray:
    """For each column of `matrix`, the rows that are true, and then -1."""
    lists = np.full((len(matrix), matrix.sum(axis=0).max() + 1), -1)
    for child, column in enumerate(matrix.T):
        lists[child, : column.sum()] = np.flatnonzero(column)
    return lists


class Search:
    """The search on one set of rows. Graphs are matrices in which [u, v] means u → v."""

    def __init__(
        self,
        codes: np.ndarray,
        weights: np.ndarray,
        sizes: np.ndarray,
        knowledge: Knowledge,
        settings: NetworkSettings,
        candidates: np.ndarray | None = None,
    ) -> None:
        self.knowledge, self.settings, self.size = knowledge, settings, len(sizes)
        allowed = ~(knowledge.forbidden | knowledge.required | np.eye(self.size, dtype=bool))
        self.candidates = allowed if candidates is None else allowed & candidates
        # The published score is plain BIC: it charges for neither the grouping nor the parents.
        is_published = settings.variant == "published"
        slots = 2 ** min(22, (int(self.candidates.sum()) * 256).bit_length())
        self.problem = Problem(
            codes=np.ascontiguousarray(codes[:, weights > 0], np.uint8),
            weights=weights[weights > 0],
            sizes=sizes,
            prices=np.array(
                [math.log(weights.sum()) / 2, 0 if is_published else math.log(self.size)]
            ),
            log_groupings=np.zeros_like(_log_groupings()) if is_published else _log_groupings(),
            candidates=_lists(self.candidates),
            required=_lists(knowledge.required),
            max_parents=settings.max_parents,
            tokens=np.random.default_rng(0).integers(1, 2**63, 2 * self.size + 1),
            keys=np.zeros(slots, np.int64),
            scores=np.empty(slots),
        )
        self._parents = np.empty(self.size + 1, np.int64)

    def affinity(self, progress: Progress) -> np.ndarray:
        """[u, v] is what u alone adds to the score of v."""
        gains = np.full((self.size, self.size), -np.inf)
        variables = np.arange(self.size)
        for child in range(self.size):
            progress(child / self.size, "Measuring each pair")
            alone = order_search.family_score(self.problem, child, variables[:0], True)
            for parent in np.flatnonzero(self.candidates[:, child]):
                with_parent = variables[parent : parent + 1]
                gains[parent, child] = order_search.family_score(
                    self.problem, child, with_parent, True
                )
            gains[:, child] -= alone
        return gains

    def narrow(self, affinity: np.ndarray) -> None:
        """Keep a wide table's search near linear in its columns."""
        self.candidates = self.candidates & _closest(affinity, _MOST_CANDIDATES)
        self.problem = self.problem._replace(candidates=_lists(self.candidates))

    def climb(
        self, order: np.ndarray, rng: np.random.Generator, tick: Callable[[], object]
    ) -> None:
        """Move one variable at a time, in place, until no move gains."""
        rules = self.knowledge.before, self.candidates, self._parents
        unmoved = 0
        for variable in np.tile(rng.permutation(self.size), _MOST_SWEEPS).tolist():
            tick()
            moved = order_search.move_variable(self.problem, order, variable, *rules)
            unmoved = 1 if moved else unmoved + 1
            if unmoved == self.size:
                return

    def graph(self, order: np.ndarray) -> tuple[float, np.ndarray]:
        """The score and the graph of each variable's best parents in `order`."""
        graph, places = np.zeros((self.size, self.size), bool), np.argsort(order)
        score = 0.0
        for child in range(self.size):
            score += order_search.best_parents(self.problem, child, places, self._parents)
            graph[self._parents[: np.argmax(self._parents == -1)], child] = True
        return score, graph

    def best_order(self, restarts: int, rng: np.random.Generator, progress: Progress) -> np.ndarray:
        """The best of `restarts` climbs from random orders, improved by turning edges round."""
        found = []
        for restart in range(restarts):
            order = self.knowledge.random_order(rng)
            message = f"Searching, start {restart + 1} of {restarts}"
            self.climb(order, rng, functools.partial(progress, restart / restarts / 2, message))
            found.append((round(self.graph(order)[0], 5), order))
        order = max(found, key=lambda scored: scored[0])[1]
        for turn in range(_TURNING_ROUNDS):
            report = span(progress, 1 - 0.5 ** (turn + 1), 1 - 0.5 ** (turn + 2))
            order, has_gained = self._turn_edges(order, rng, report)
            if not has_gained:
                break
        return order

    def _turn_edges(
        self, order: np.ndarray, rng: np.random.Generator, progress: Progress
    ) -> tuple[np.ndarray, bool]:
        """Reverse each edge in turn, let its surroundings settle, and keep what gains.

        This gets out of the traps that no move of one variable can, as a chain that runs backward.
        """
        score, graph = self.graph(order)
        edges, has_gained = rng.permutation(np.argwhere(graph)), False
        rules = self.knowledge.before, self.candidates, self._parents
        for done, (cause, effect) in enumerate(edges):
            progress(done / len(edges), "Trying edges the other way round")
            if not graph[cause, effect]:
                continue
            trial = _tucked(order, graph | self.knowledge.before, cause, effect)
            if np.tril(self.knowledge.before[np.ix_(trial, trial)]).any():
                continue
            joined = graph | graph.T
            waiting = rng.permutation(np.flatnonzero(joined[cause] | joined[effect])).tolist()
            waiting.sort(key=lambda variable: variable in (cause, effect))
            for variable in itertools.islice(waiting, _MOST_SWEEPS * self.size):
                if order_search.move_variable(self.problem, trial, variable, *rules):
                    waiting.extend(np.flatnonzero(joined[variable]).tolist())
            trial_score, trial_graph = self.graph(trial)
            if trial_score > score - 1e-6:
                has_gained |= trial_score > score + 1e-6
                order, score, graph = trial, trial_score, trial_graph
        return order, has_gained

    def strengths(
        self, order: np.ndarray, affinity: np.ndarray, rng: np.random.Generator, progress: Progress
    ) -> np.ndarray:
        """The share of bootstrap resamples in which each pair of variables is joined.

        Each resample climbs from `order`, and a variable's possible parents are its closest
        few and those within two edges of it: these are the ones that could replace an edge.
        """
        problem, resamples = self.problem, self.settings.resamples
        graph = self.graph(order)[1]
        joined = (graph | graph.T).astype(np.float32)
        nearby = (joined + joined @ joined > 0) | _closest(affinity, _RESAMPLE_CANDIDATES)
        total, seen = problem.weights.sum(), np.zeros(graph.shape)
        for done, own_rng in enumerate(rng.spawn(resamples)):
            weights = own_rng.multinomial(total, problem.weights / total)
            search = Search(
                problem.codes, weights, problem.sizes, self.knowledge, self.settings, nearby
            )
            moved, message = order.copy(), f"Resample {done + 1} of {resamples}"
            search.climb(moved, own_rng, functools.partial(progress, done / resamples, message))
            graph = search.graph(moved)[1]
            seen += graph | graph.T
        return seen / resamples if resamples else np.full(graph.shape, np.nan)


def _closest(affinity: np.ndarray, count: int) -> np.ndarray:
    """Whether either of two variables is among the other's `count` best single parents."""
    ranks = np.argsort(np.argsort(-affinity, axis=0, kind="stable"), axis=0)
    return (ranks < count) | (ranks < count).T


def _tucked(order: np.ndarray, graph: np.ndarray, cause: int, effect: int) -> np.ndarray:
    """`order` with `effect`, and the ancestors that it has on the way, put just before `cause`."""
    start, end = np.argsort(order)[[cause, effect]]
    moves = np.zeros(len(order), bool)
    moves[effect] = True
    between = order[start + 1 : end + 1]
    for variable in between[::-1]:
        moves[variable] |= (graph[variable] & moves).any()
    parts = order[:start], between[moves[between]], [cause], between[~moves[between]]
    return np.concatenate([*parts, order[end + 1 :]])
