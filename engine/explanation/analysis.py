"""From a graph set to a fitted Gem, every case's explanation, and the checks on them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import listing
from engine.core.progress import Progress, span
from engine.data.files import DataFile
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet
from engine.data.ids import positions, text_of
from engine.explanation import inputs
from engine.explanation.builtin import BuiltInModel
from engine.explanation.comparison import compare
from engine.explanation.evaluation import Exam
from engine.explanation.gem import Gem
from engine.explanation.result import GEM, ExplanationResult
from engine.explanation.selection import select
from engine.explanation.settings import GemSettings
from engine.explanation.shapes import recurring_shapes
from engine.nn.runtime import repeatable

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)
_CASES_A_PASS = 256

FOLLOW_UPS = {"compare": compare}
SHARED: dict[str, Any] = {}


def analyse(
    data: GraphSet, settings: GemSettings, progress: Progress, model: Any = None
) -> tuple[Gem, ExplanationResult]:
    """Fit Gem to `model`, or to a GNN that it trains first, and explain every case."""
    gem = Gem(**settings.values()).fit(data, model, span(progress, 0, 0.88))
    return gem, explain_all(gem, data, gem.held_out_, span(progress, 0.88, 1))


def apply(
    model: Gem, files: list[DataFile], roles: GraphRoles, progress: Progress
) -> tuple[GraphSet, ExplanationResult]:
    """Explain new data with a saved Gem."""
    graphs = inputs.read(files, replace(roles, task=roles.task or model.task_))
    return graphs, explain_all(model, graphs, np.arange(len(graphs)), progress)


def explain_all(
    gem: Gem, graphs: GraphSet, held_out: np.ndarray, progress: Progress
) -> ExplanationResult:
    """Explain every case at the settings' K, and check the explanations of `held_out` cases."""
    settings = gem.settings
    own_target = isinstance(gem.target_, BuiltInModel)
    with repeatable(settings.seed, settings.threads):
        progress(0, "Asking the model about every case")
        probabilities = gem.predict_proba(graphs).to_numpy()
        edges, kept, sizes = _every_explanation(gem, graphs, probabilities, span(progress, 0, 0.5))
        rng = np.random.default_rng(settings.seed)
        pool = held_out if len(held_out) else np.arange(len(graphs))
        checked = np.sort(rng.permutation(pool)[: _affordable(sizes[pool], own_target)])
        curves, checks = _examine(gem, graphs, checked, probabilities, rng, span(progress, 0.5, 1))

    predicted = probabilities.argmax(axis=1)
    own = np.arange(len(graphs)), predicted
    classes = graphs.classes
    actual = positions(gem.classes_, classes)
    actual[(actual < 0) & classes.notna().to_numpy()] = -2
    ids = graphs.ids.to_frame(index=False)
    cases = ids.assign(
        **{"class": classes.array},
        predicted=gem.classes_[predicted],
        probability=probabilities[own],
        probability_on_explanation=kept[own],
        keeps_prediction=kept.argmax(axis=1) == predicted,
        edges=sizes,
        held_out=np.isin(own[0], held_out),
    )
    case, rows, selected = (edges[name].to_numpy() for name in ("case", "row", "selected"))
    explanations = ids.iloc[case].reset_index(drop=True)
    for name, end in zip(("source", "target"), graphs.edges[rows].T, strict=True):
        explanations[name] = graphs.node_ids.take(end)
    texts = map(text_of, gem.classes_.tolist())
    return ExplanationResult(
        k=settings.k,
        connected=gem.connected,
        target=_target_name(gem),
        own_target=own_target,
        class_names=tuple(graphs.class_names.get(text, text) for text in texts),
        predicted=predicted,
        actual=actual,
        cases=cases,
        explanations=explanations.assign(weight=edges["weight"], selected=selected),
        checked=checked,
        curves=curves,
        checks=checks,
        shapes=recurring_shapes(graphs, case[selected], rows[selected], predicted),
        notes=(*graphs.notes, *_notes(gem, graphs, held_out)),
    )


def _every_explanation(
    gem: Gem, graphs: GraphSet, probabilities: np.ndarray, progress: Progress
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The listed edges, heaviest first; the probabilities on the explanations; scenes' sizes."""
    listed, kept, sizes = [], [], []
    for first in range(0, len(graphs), _CASES_A_PASS):
        progress(first / len(graphs), f"Explaining {graphs.task} {first + 1:,} of {len(graphs):,}")
        cases = np.arange(first, min(first + _CASES_A_PASS, len(graphs)))
        scenes = gem.scenes(graphs, cases)
        weights = gem.weigh(scenes, probabilities[cases])
        chosen = select(scenes, weights, gem.settings.k, gem.connected)
        kept.append(Exam(gem.target, scenes, probabilities[cases], gem.connected).on_edges(chosen))
        sizes.append(scenes.edge_counts)
        order = np.lexsort((-weights, scenes.edge_scene))
        order = order[chosen[order]] if graphs.task == "node" else order
        parts = cases[scenes.edge_scene], scenes.rows, weights, chosen
        names = "case", "row", "weight", "selected"
        listed.append(pd.DataFrame({n: p[order] for n, p in zip(names, parts, strict=True)}))
    return pd.concat(listed, ignore_index=True), np.concatenate(kept), np.concatenate(sizes)


def _affordable(sizes: np.ndarray, own_target: bool) -> int:
    """How many cases to check. Each costs about 40 questions, and outside models are slower."""
    return max(30, int((1_000 if own_target else 300) / max(1, sizes.mean() / 200)))


def _examine(
    gem: Gem,
    graphs: GraphSet,
    cases: np.ndarray,
    probabilities: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    k = gem.settings.k
    exam = Exam(gem.target, gem.scenes(graphs, cases), probabilities[cases], gem.connected)
    methods = {GEM: gem.weigh(exam.scenes, exam.probabilities), **exam.controls(rng)}
    largest = exam.scenes.edge_counts.max()
    curves = exam.curves(methods, sorted({k, *(n for n in SIZES if n <= largest)}), progress)
    marks = [exam.marks(w, k).assign(method=name, case=cases) for name, w in methods.items()]
    return curves, pd.concat(marks, ignore_index=True)


def _target_name(gem: Gem) -> str:
    if isinstance(gem.target_, BuiltInModel):
        return "the built-in GNN"
    return "your model" if gem.target_ is None else type(gem.target_).__name__


def _notes(gem: Gem, graphs: GraphSet, held_out: np.ndarray) -> list[str]:
    notes = []
    if not len(held_out):
        notes.append("No case was held out, so the checks use cases that were trained on.")
    if not gem.taught_on_:
        notes.append("No training case had an edge, so the explainer has learned nothing.")
    if unseen := gem.inputs_.unseen_labels(graphs):
        notes.append(f"The explainer treats these node labels as unknown: {listing(unseen)}.")
    return notes
