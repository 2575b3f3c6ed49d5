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
        table = []
        for number, (method, weigh) in enumerate(weighers.items()):
            weigh(int(cases[0]), rows[0])  # A first call pays for caches and lazy imports.
            weights: list[np.ndarray] = []
            spent = 0.0
            for case, own in zip(cases.tolist(), rows, strict=True):
                done = (number + len(weights) / len(cases)) / len(weighers)
                progress(0.5 + done / 2, f"Explaining with {method}")
                start = time.process_time()
                weights.append(weigh(case, own))
                spent += time.process_time() - start
            times = {
                "milliseconds": 1000 * spent / len(cases),
                "training_seconds": training.get(method, np.nan),
            }
            table.append(_row(method, exam, np.concatenate(weights), k) | times)
        controls = exam.controls(np.random.default_rng(gem.settings.seed))
        table += [_row(method, exam, blind, k) for method, blind in controls.items()]
    return pd.DataFrame(table)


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
