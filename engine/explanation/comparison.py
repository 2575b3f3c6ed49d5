"""Gem beside other explainers: one target, the same cases, the same way of choosing K edges."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.data.graphs import GraphSet
from engine.explanation.builtin import BuiltInModel
from engine.explanation.evaluation import Exam
from engine.explanation.gem import Gem
from engine.explanation.result import Comparison
from engine.nn.runtime import repeatable

# The most that the other variant and PGExplainer train on. A case costs the latter ten times more.
VARIANT_CASES, PG_CASES = 600, 60
_CASES_A_TURN = 10

Weigher = Callable[[int, np.ndarray], np.ndarray]  # A case and its scene's rows, to their weights.


def compare(outcome: Outcome, progress: Progress, cases: int = 30) -> Comparison:
    """The follow-up: every explainer on `cases` of the checked cases."""
    gem, graphs, result = outcome.model, outcome.data, outcome.result
    rng = np.random.default_rng(gem.settings.seed)
    chosen = rng.permutation(result.checked)[: max(1, cases)]
    others = np.setdiff1d(np.arange(len(graphs)), chosen)
    train = rng.permutation(others if len(others) else chosen)
    table = contest(gem, graphs, chosen, train, result.k, progress)
    notes: tuple[str, ...] = ()
    if not isinstance(gem.target_, BuiltInModel):
        notes = (
            "GNNExplainer and PGExplainer need gradients through PyG's message passing, which "
            f"{result.target} does not offer. Gem needs only its answers.",
        )
    return Comparison(result.k, len(chosen), table, notes)


def contest(
    gem: Gem,
    graphs: GraphSet,
    cases: np.ndarray,
    train: np.ndarray,
    k: int,
    progress: Progress,
) -> pd.DataFrame:
    """One row an explainer. Those that learn do so from `train`. Times are for one case a call."""
    with repeatable(gem.settings.seed, gem.settings.threads):
        probabilities = gem.target.on_cases(graphs, cases)
        exam = Exam(gem.target, gem.scenes(graphs, cases, k), probabilities, gem.connected)
        weighers, training = _entrants(gem, graphs, train, k, span(progress, 0, 0.5))
        rows = np.split(exam.scenes.rows, exam.scenes.edge_starts[1:-1])
        weights, spent = _race(weighers, cases.tolist(), rows, span(progress, 0.5, 1))
        table = [
            _row(method, exam, np.concatenate(weights[method]), k)
            | {"milliseconds": 1000 * spent[method] / len(cases)}
            | {"training_seconds": training.get(method, np.nan)}
            for method in weighers
        ]
        controls = exam.controls(np.random.default_rng(gem.settings.seed))
        table += [_row(method, exam, blind, k) for method, blind in controls.items()]
    return pd.DataFrame(table)


def _race(
    weighers: dict[str, Weigher], cases: list[int], rows: list[np.ndarray], progress: Progress
) -> tuple[dict[str, list[np.ndarray]], dict[str, float]]:
    """Each explainer's weights and CPU seconds. They take turns, as a machine's speed drifts."""
    weights: dict[str, list[np.ndarray]] = {method: [] for method in weighers}
    spent = dict.fromkeys(weighers, 0.0)
    for weigh in weighers.values():
        weigh(cases[0], rows[0])  # A first call pays for caches and lazy imports.
    for first in range(0, len(cases), _CASES_A_TURN):
        for method, weigh in weighers.items():
            for at in range(first, min(first + _CASES_A_TURN, len(cases))):
                progress(first / len(cases), f"Explaining with {method}")
                start = time.process_time()
                weights[method].append(weigh(cases[at], rows[at]))
                spent[method] += time.process_time() - start
    return weights, spent


def _entrants(
    gem: Gem, graphs: GraphSet, train: np.ndarray, k: int, progress: Progress
) -> tuple[dict[str, Weigher], dict[str, float]]:
    """The explainers, and the CPU seconds that training took for those trained here."""
    variant = gem.settings.variant
    other = "published" if variant == "recommended" else "recommended"
    start = time.process_time()
    twin = gem.retaught(graphs[train[:VARIANT_CASES]], span(progress, 0, 0.5), variant=other)
    training = {f"Gem, {other}": time.process_time() - start}
    weighers = {
        f"Gem, {variant}": _weigher(gem, graphs, k, refine=False),
        "Gem, refined": _weigher(gem, graphs, k, refine=True),
        f"Gem, {other}": _weigher(twin, graphs, k, refine=False),
    }
    if isinstance(gem.target_, BuiltInModel) and gem.taught_on_:
        from engine.explanation.peers import Peers  # PyG takes seconds to import.

        peers = Peers(gem.target_, graphs)
        weighers["GNNExplainer"] = peers.gnn_explainer
        start = time.process_time()
        if peers.train_pg_explainer(train[:PG_CASES], span(progress, 0.5, 1)):
            training["PGExplainer"] = time.process_time() - start
            weighers["PGExplainer"] = peers.pg_explainer
    return weighers, training


def _weigher(gem: Gem, graphs: GraphSet, k: int, *, refine: bool) -> Weigher:
    def weigh(case: int, rows: np.ndarray) -> np.ndarray:
        one = gem.explain(graphs, case, k, refine=refine)
        weights = np.empty(len(rows))
        weights[rows.argsort()] = one.edges["weight"].to_numpy()[one.rows.argsort()]
        return weights

    return weigh


def _row(method: str, exam: Exam, weights: np.ndarray | None, k: int) -> dict[str, Any]:
    marks = exam.marks(weights, k)
    return {"method": method, "kept": marks["kept"].mean(), "motif_auc": marks["motif_auc"].mean()}
