"""The estimator."""

import numbers
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from engine.core.errors import InputError, listing
from engine.core.estimator import Estimator
from engine.core.progress import Progress, span
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.data.ids import positions
from engine.data.splits import stratified_holdout
from engine.explanation.autoencoder import GraphAutoencoder
from engine.explanation.batches import CPU
from engine.explanation.builtin import BuiltInModel, BuiltInTarget, train_target
from engine.explanation.explainer import EdgeScorer
from engine.explanation.explanation import Explanation
from engine.explanation.neighbourhoods import scenes_of
from engine.explanation.refinement import refined
from engine.explanation.scenes import Scenes
from engine.explanation.selection import select
from engine.explanation.settings import GemSettings
from engine.explanation.targets import OutsideTarget, Target, classes_of, labels_of
from engine.explanation.training import MOST_CASES, Course, teach_autoencoder, teach_scorer
from engine.nn.graph_inputs import GraphInputs
from engine.nn.runtime import choose_device, repeatable
from engine.nn.weights import rebuild, weights_of

MOST_CLASSES = 1_000
# Built once: an index of texts takes a tenth of the time of a whole explanation.
_EDGE_COLUMNS = pd.Index(["source", "target", "weight", "selected"])


@stored("explanation.Gem")
class Gem(Estimator[GemSettings]):
    """Learns which edges make a graph model decide, and explains any case in one forward pass.

    After Lin, Lan and Li, "Generative Causal Explanations for Graph Neural Networks", ICML 2021.
    The target is a black box: a teacher asks it about graphs with edges removed, and a small
    GNN learns from the answers.

    >>> from engine.explanation.worlds import toy_molecules
    >>> graphs = toy_molecules(100)
    >>> one = Gem().fit(graphs).explain(graphs, index=3, k=3)
    >>> one.prediction, one.keeps_prediction
    ('toxic', True)

    Fitted: `classes_`, `task_`, `held_out_` (positions of the cases set aside), `taught_on_`
    (how many the explainer learned from), and `target_` (the model, or None for a callable).
    """

    settings_type = GemSettings

    def fit(self, graphs: GraphSet, model: Any = None, progress: Progress | None = None) -> Self:
        """Learn to explain `model`: a fitted KerGIN, a PyG module, or a function from a
        `GraphSet` to class probabilities. With none, first train a GNN on the graphs' classes."""
        _check_graphs(graphs)
        settings = self.settings
        with self._fitting(progress) as report, repeatable(settings.seed, settings.threads):
            rng = np.random.default_rng(settings.seed)
            device = choose_device(settings.device, gpu_pays=_gpu_pays(graphs, model))
            self.task_ = graphs.task
            self.inputs_ = GraphInputs.fit(graphs, degrees=False)
            self.labels_ = labels_of(graphs)
            if model is None:
                train = self._fit_target(graphs, device, rng, span(report, 0, 0.4))
                target: Target = BuiltInTarget(self.target_, device)
            else:
                self.classes_ = classes_of(model, graphs)
                self.attach(model)
                target = self.target
                unsorted = np.zeros(len(graphs), np.int64)
                train, self.held_out_ = stratified_holdout(unsorted, settings.holdout, rng)
            stage = span(report, 0.4 * (model is None), 1)
            self._fit_explainer(graphs, rng.permutation(train), target, device, rng, stage)
        return self

    def retaught(self, graphs: GraphSet, progress: Progress | None = None, **changes: Any) -> Self:
        """Another explainer of the same target, taught on all of `graphs` with other settings."""
        self._check(graphs)
        twin = type(self)(**self.settings.values() | changes)
        settings = twin.settings
        with twin._fitting(progress) as report, repeatable(settings.seed, settings.threads):
            vars(twin).update(self._fitted(), target=self.target, held_out_=self.held_out_[:0])
            rng = np.random.default_rng(settings.seed)
            twin._fit_explainer(graphs, rng.permutation(len(graphs)), self.target, CPU, rng, report)
        return twin

    def attach(self, model: Any) -> None:
        """Give a loaded Gem the callable that it explains."""
        self.target = OutsideTarget(model, self.classes_, self.labels_)
        self.target_: Any = model if isinstance(model, Estimator) else None

    def predict_proba(self, graphs: GraphSet) -> pd.DataFrame:
        """The target's class probabilities, on the cases' IDs."""
        self._check(graphs)
        values = self.target.on_cases(graphs, np.arange(len(graphs)))
        return pd.DataFrame(values, graphs.ids, self.classes_)

    def predict(self, graphs: GraphSet) -> pd.Series:
        """The target's classes, on the cases' IDs."""
        best = self.predict_proba(graphs).to_numpy().argmax(axis=1)
        return pd.Series(self.classes_[best], graphs.ids, name="predicted")

    def explain(
        self,
        graphs: GraphSet,
        index: int,
        k: int | None = None,
        *,
        connected: bool | None = None,
        refine: bool = False,
    ) -> Explanation:
        """The `k` edges behind the prediction for the case at position `index`.

        `refine` also searches this one case by backward elimination, and keeps the better of
        the two explanations. `k` and `connected` default to the settings.
        """
        case = self._case(graphs, index)
        k = self.settings.k if k is None else _whole_number(k, "k", 1)
        connected = self.connected if connected is None else connected
        whole = self.target.on_cases(graphs, case)
        best = int(whole.argmax())
        scene = self.scenes(graphs, case, k)
        weights = self.weigh(scene, whole)
        k = min(k, len(weights))
        if refine:
            weights = refined(self.target, scene, best, weights, k, connected, self.settings.groups)
        chosen = select(scene, weights, k, connected)
        if graphs.task == "graph" or self.target.sees_only_edges:
            kept = self.target(scene.with_edges(chosen))[0]
        else:
            kept = self._on_edges(graphs, case, scene.rows[chosen], True)
        order = (-weights).argsort(kind="stable")
        rows = scene.rows[order]
        ends = graphs.edges[rows]
        ids = graphs.node_ids.values
        columns = ids[ends[:, 0]], ids[ends[:, 1]], weights[order], chosen[order]
        edges = pd.DataFrame(dict(enumerate(columns)), copy=False)
        edges.columns = _EDGE_COLUMNS.view()
        return Explanation(
            edges=edges,
            prediction=self.classes_.tolist()[best],
            probability=float(whole[0, best]),
            kept_probability=float(kept[best]),
            keeps_prediction=int(kept.argmax()) == best,
            rows=rows,
        )

    def what_if(self, graphs: GraphSet, index: int, rows: Any, *, only: bool = False) -> pd.Series:
        """A case's class probabilities without the edges at `rows` of `graphs.edges`, or with
        `only` those."""
        rows = np.asarray(rows, np.int64)
        if ((rows < 0) | (rows >= graphs.n_edges)).any():
            raise InputError(f"Give positions among the {graphs.n_edges:,} edges, from 0.")
        values = self._on_edges(graphs, self._case(graphs, index), rows, only)
        return pd.Series(values, self.classes_, name="probability")

    def scenes(self, graphs: GraphSet, cases: np.ndarray, k: int = 0) -> Scenes:
        """Where each case is explained, with room for `k` edges."""
        settings = self.settings
        return scenes_of(graphs, cases, settings.hops, max(settings.neighbourhood, settings.k, k))

    def weigh(self, scenes: Scenes, probabilities: np.ndarray) -> np.ndarray:
        """The weight of every edge of `scenes`, from 0 to 1, given the target's predictions."""
        with torch.inference_mode():
            scores = self._explainer(scenes, probabilities, CPU).numpy().astype(np.float64)
        return (1 + np.tanh(scores / 2)) / 2

    @property
    def connected(self) -> bool:
        """Whether explanations are in one piece unless asked otherwise."""
        wanted = self.settings.connected
        return self.task_ == "node" if wanted is None else wanted

    @cached_property
    def target(self) -> Target:
        """The model being explained, ready to answer about scenes."""
        if isinstance(self.target_, BuiltInModel):
            return BuiltInTarget(self.target_)
        if self.target_ is None:
            raise InputError(
                "This Gem explains a Python model, which its file cannot hold. Give the model "
                "again in Python: load(path, model=...)."
            )
        return OutsideTarget(self.target_, self.classes_, self.labels_)

    def validate(self) -> None:
        require(self.task_ in ("graph", "node"), "an unknown task")
        require(self.classes_.ndim == 1 and len(self.classes_) > 1, "too few classes")
        require(self.held_out_.dtype.kind == "i" and (self.held_out_ >= 0).all(), "unknown cases")
        require(self.taught_on_ >= 0 and isinstance(self.inputs_, GraphInputs), "no inputs")
        require(set(self.labels_) <= {"node_labels", "edge_labels"}, "labels of an unknown kind")
        require(all(np.isfinite(w).all() for w in self.weights_.values()), "unusable weights")
        if isinstance(self.target_, BuiltInModel):
            shape = self.target_.task, self.target_.n_classes
            require(shape == (self.task_, len(self.classes_)), "a target for other classes")
        elif self.target_ is not None:
            require(len(self.target_.classes_) == len(self.classes_), "a target for other classes")
        _ = self._explainer  # Building it checks every name and shape.

    @cached_property
    def _explainer(self) -> EdgeScorer | GraphAutoencoder:
        return rebuild(self._new_explainer, self.weights_)

    def _new_explainer(self) -> EdgeScorer | GraphAutoencoder:
        if self.settings.variant == "published":
            return GraphAutoencoder(self.inputs_)
        return EdgeScorer(self.inputs_, self.settings.hops, len(self.classes_))

    def _fit_target(
        self, graphs: GraphSet, device: torch.device, rng: np.random.Generator, progress: Progress
    ) -> np.ndarray:
        """Train the built-in GNN, and return the cases that it was trained on."""
        given = graphs.all_classes if graphs.cases is None else graphs.all_classes[graphs.cases]
        known = given.remove_unused_categories()
        self.classes_ = known.categories.to_numpy()
        if not 2 <= len(self.classes_) <= MOST_CLASSES:
            found = (
                f"{len(self.classes_):,}: {listing(self.classes_)}"
                if len(self.classes_)
                else "none"
            )
            raise InputError(
                f"To train a model, the {graphs.task}s need from 2 to {MOST_CLASSES:,} classes, "
                f"but they have {found}. Choose the class column, or give a model to explain."
            )
        codes = known.codes.astype(np.int64)
        train, self.held_out_ = stratified_holdout(codes, self.settings.holdout, rng)
        codes[self.held_out_] = -1
        self.target_ = train_target(
            graphs, self.inputs_, codes, self.settings, device, rng, progress
        )
        return train

    def _fit_explainer(
        self,
        graphs: GraphSet,
        train: np.ndarray,
        target: Target,
        device: torch.device,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        network = self._new_explainer().to(device)
        budget = self.settings.budget or (400_000 if isinstance(target, BuiltInTarget) else 60_000)
        train = train[_has_edges(graphs)[train]][: min(MOST_CASES, budget // 20)]
        self.taught_on_ = 0
        if len(train):
            progress(0, "Asking the model about the whole graphs")
            wanted = target.on_cases(graphs, train)
            if isinstance(network, GraphAutoencoder):  # The paper scores against the true class.
                true = positions(self.classes_, graphs.classes.iloc[train])
                wanted[true >= 0] = np.eye(len(self.classes_))[true[true >= 0]]
            scenes = self.scenes(graphs, train)
            course = Course(
                target, scenes, wanted, budget, self.connected, self.settings, device, rng
            )
            if isinstance(network, GraphAutoencoder):
                self.taught_on_ = teach_autoencoder(network, course, progress)
            else:
                self.taught_on_ = teach_scorer(network, course, progress)
        self.weights_ = weights_of(network)

    def _on_edges(self, graphs: GraphSet, case: np.ndarray, rows: np.ndarray, only: bool) -> Any:
        if graphs.task == "graph":
            scene = Scenes.of_graphs(graphs, case)
            return self.target(scene.with_edges(np.isin(scene.rows, rows) == only))[0]
        keep = np.full(graphs.n_edges, not only)
        keep[rows] = only
        return self.target.on_cases(graphs[case].with_edges(keep), np.zeros(1, np.int64))[0]

    def _check(self, graphs: GraphSet) -> None:
        task = self.task_
        _check_graphs(graphs)
        if graphs.task != task:
            raise InputError(
                f"This Gem explains the classes of {task}s, but these data are read as a "
                f"{graphs.task} task. Read them with task='{task}'."
            )

    def _case(self, graphs: GraphSet, index: int) -> np.ndarray:
        self._check(graphs)
        if not -len(graphs) <= _whole_number(index, "index") < len(graphs):
            raise InputError(
                f"There is no {graphs.task} at position {index}. The index counts from 0 to "
                f"{len(graphs) - 1:,}; it is not an ID."
            )
        return np.array([int(index) % len(graphs)])


def _check_graphs(graphs: GraphSet) -> None:
    if not isinstance(graphs, GraphSet):
        raise InputError(
            f"Give a GraphSet, not a {type(graphs).__name__}. Make one with read_graphs, "
            "GraphSet.from_tables or GraphSet.from_pyg."
        )
    if not len(graphs):
        raise InputError(f"There is no {graphs.task} in these data.")


def _whole_number(value: Any, name: str, low: int | None = None) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, but is {value!r}.")
    if low is not None and int(value) < low:
        raise InputError(f"{name} must be at least {low}, but is {value}.")
    return int(value)


def _has_edges(graphs: GraphSet) -> np.ndarray:
    if graphs.cases is None:
        return np.diff(graphs.edge_starts) > 0
    return np.isin(graphs.cases, graphs.edges)


def _gpu_pays(graphs: GraphSet, model: Any) -> bool:
    """Only full-batch training on one large graph fills a GPU; all other steps are small."""
    return model is None and graphs.task == "node" and graphs.n_nodes >= 20_000
