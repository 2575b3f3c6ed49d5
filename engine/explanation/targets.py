"""The model being explained, as a black box: graphs in, class probabilities out."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data.graphs import GraphSet
from engine.data.ids import positions
from engine.explanation.scenes import Scenes

Output = Literal["logits", "probabilities"]
_GRAPHS_A_CALL = 512


class Target(Protocol):
    """Both calls give one row of probabilities for each case."""

    sees_only_edges: bool  # If so, nodes that no edge joins to a case cannot change its class.

    def __call__(self, scenes: Scenes) -> np.ndarray: ...

    def on_cases(self, graphs: GraphSet, cases: np.ndarray) -> np.ndarray: ...


class OutsideTarget:
    """A fitted estimator or a callable, whose answers are checked and put in class order.

    `labels` are the node and edge labels seen in training. Later sets are given the same
    categories, so that a one-hot encoding keeps its columns.
    """

    sees_only_edges = False

    def __init__(self, model: Any, classes: np.ndarray, labels: dict[str, pd.Index]) -> None:
        self.function = function_of(model)
        self.classes = classes
        self.labels = labels

    def __call__(self, scenes: Scenes) -> np.ndarray:
        return self._ask(scenes.as_graphs())

    def on_cases(self, graphs: GraphSet, cases: np.ndarray) -> np.ndarray:
        calls = 1 if graphs.task == "node" else -(-len(cases) // _GRAPHS_A_CALL)
        return np.concatenate([self._ask(graphs[part]) for part in np.array_split(cases, calls)])

    def _ask(self, graphs: GraphSet) -> np.ndarray:
        answer = self.function(_relabelled(graphs, self.labels))
        values = _checked(answer, graphs)
        if values.shape[1] != len(self.classes):
            raise InputError(
                f"The model gave {values.shape[1]} probabilities for each case, but Gem was "
                f"fitted on the classes {listing(self.classes)}. Give the model it was fitted on."
            )
        if isinstance(answer, pd.DataFrame) and answer.columns.is_unique:
            columns = positions(answer.columns, self.classes)
            return values[:, columns] if (columns >= 0).all() else values
        return values


def function_of(model: Any) -> Callable[[GraphSet], Any]:
    """What to call for `model`'s probabilities."""
    import torch

    if hasattr(model, "predict_proba"):
        return model.predict_proba
    if isinstance(model, torch.nn.Module):
        return from_pyg_model(model)
    if not callable(model):
        raise InputError(
            f"A {type(model).__name__} cannot be explained. Give a fitted KerGIN, a PyG module, "
            "or a function from a GraphSet to class probabilities."
        )
    return model


def classes_of(model: Any, graphs: GraphSet) -> np.ndarray:
    """The names of a model's classes: its own, else the data's, else 0, 1, 2..."""
    sample = graphs[:2]
    answer = function_of(model)(sample)
    count = _checked(answer, sample).shape[1]
    known = graphs.all_classes.categories
    if isinstance(answer, pd.DataFrame) and answer.shape[1] == count:
        named = answer.columns
        if not isinstance(named, pd.RangeIndex) or len(known) != count:
            return pd.Categorical(named).categories.to_numpy()
    return known.to_numpy() if len(known) == count else np.arange(count)


def labels_of(graphs: GraphSet) -> dict[str, pd.Index]:
    """The categories that `OutsideTarget` holds later sets to."""
    given = {"node_labels": graphs.node_labels, "edge_labels": graphs.edge_labels}
    return {name: labels.categories for name, labels in given.items() if labels is not None}


def _relabelled(graphs: GraphSet, labels: dict[str, pd.Index]) -> GraphSet:
    changes: dict[str, Any] = {}
    for name, known in labels.items():
        given = getattr(graphs, name)
        if given is not None and not given.categories.equals(known):
            recode = positions(known, given.categories)
            if (recode >= 0).all():
                changes[name] = pd.Categorical.from_codes(np.append(recode, -1)[given.codes], known)
    return replace(graphs, **changes) if changes else graphs


def _checked(answer: Any, graphs: GraphSet) -> np.ndarray:
    """A model's answer as one row of probabilities for each case."""
    if hasattr(answer, "detach"):
        answer = answer.detach().cpu().double().numpy()
    try:
        values = np.array(answer, np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise InputError(
            f"The model must return numbers, but returned a {type(answer).__name__} of others."
        ) from None
    if graphs.cases is not None and len(values) == graphs.n_nodes != len(graphs):
        values = values[graphs.cases]
    if values.ndim > 2 or len(values) != len(graphs) or not values.size:
        raise InputError(
            f"The model was given {len(graphs):,} cases in {graphs.n_graphs:,} graphs, and "
            f"returned the shape {values.shape}. It must return one row of probabilities for "
            "each case, however many graphs it is given."
        )
    if values.size == len(values):  # One number a case is the probability of the second class.
        values = np.column_stack([1 - values, values])
    if not ((values >= -1e-6).all() and (np.abs(values.sum(axis=1) - 1) < 0.01).all()):
        raise InputError(
            "The model must return probabilities: no gaps, none negative, and each row summing "
            "to 1, for graphs without edges too. If it returns logits, apply a softmax."
        )
    return values.clip(0, 1)


def from_pyg_model(module: Any, output: Output | None = None) -> Callable[[GraphSet], np.ndarray]:
    """Make a PyG module into a model that Gem can explain.

    Its `forward` takes either one `Data`, or `x` and `edge_index` followed by any of `batch`
    and `edge_attr`, all encoded as by `GraphSet.to_pyg`. It returns a row for each graph or
    node. `output` says what the rows hold; by default they are logits or log-probabilities,
    unless they are non-negative and sum to 1.
    """
    import torch

    if not isinstance(module, torch.nn.Module):
        raise InputError(f"Give a torch module, not a {type(module).__name__}.")
    if output not in (None, "logits", "probabilities"):
        raise InputError(f"output must be 'logits' or 'probabilities', but is {output!r}.")

    def probabilities(graphs: GraphSet) -> np.ndarray:
        device = next(module.parameters(), torch.empty(0)).device
        modes = [(part, part.training) for part in module.modules()]
        module.eval()
        try:
            with torch.no_grad():
                rows = _forward(module, _one_batch(graphs).to(device)).double().cpu()
        finally:
            for part, mode in modes:
                part.training = mode
        rows = rows[:, None] if rows.ndim == 1 else rows
        if graphs.cases is not None and len(rows) == graphs.n_nodes:
            rows = rows[graphs.cases]
        sums_to_one = (rows >= 0).all() and ((rows.sum(1) - 1).abs() < 1e-4).all()
        if output == "probabilities" or (output is None and sums_to_one and rows.shape[1] > 1):
            return rows.numpy()
        return (rows.softmax(1) if rows.shape[1] > 1 else rows.sigmoid()).numpy()

    return probabilities


def _one_batch(graphs: GraphSet) -> Any:
    """What `Batch.from_data_list(graphs.to_pyg())` holds, without a `Data` for each graph."""
    import torch

    joined = GraphSet.from_arrays(
        [graphs.n_nodes],
        graphs.edges,
        node_labels=graphs.node_labels,
        edge_labels=graphs.edge_labels,
        node_features=graphs.node_features,
    )
    data = joined.to_pyg()[0]
    data.batch, data.ptr = torch.tensor(graphs.node_graph), torch.tensor(graphs.node_starts)
    data.num_graphs = data.batch_size = graphs.n_graphs
    return data


def _forward(module: Any, data: Any) -> Any:
    parameters = inspect.signature(module.forward).parameters
    named = [
        name for name, p in parameters.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    if (
        named
        and "edge_index" not in named
        and all(parameters[name].default is not inspect.Parameter.empty for name in named[1:])
    ):
        return module(data)
    wanted = [name for name in ("batch", "edge_attr") if name in named[2:] and name in data]
    if "edge_attr" in wanted and getattr(module, "supports_edge_attr", True) is False:
        wanted.remove("edge_attr")
    return module(data.x, data.edge_index, **{name: data[name] for name in wanted})
