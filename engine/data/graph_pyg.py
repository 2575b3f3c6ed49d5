"""To and from PyTorch Geometric's `Data` objects."""

from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.data.graph_arrays import finite_features, starts_of
from engine.data.graphs import GraphSet, Task


def to_pyg(graphs: GraphSet) -> list[Any]:
    """See `GraphSet.to_pyg`."""
    import torch
    from torch_geometric.data import Data

    x = np.hstack([_one_hot(graphs.node_labels, graphs.n_nodes), graphs.node_features])
    if not x.shape[1]:
        x = np.ones((graphs.n_nodes, 1), np.float32)
    back = np.flatnonzero(graphs.edges[:, 0] != graphs.edges[:, 1])
    pairs = np.concatenate([graphs.edges, graphs.edges[back, ::-1]])
    order = np.lexsort(pairs.T[::-1])
    pairs, edge_of = pairs[order], np.append(np.arange(graphs.n_edges), back)[order]
    starts = np.searchsorted(pairs[:, 0], graphs.node_starts)
    on_edges = {}
    if graphs.edge_labels is not None:
        on_edges["edge_attr"] = _one_hot(graphs.edge_labels, graphs.n_edges)[edge_of]
    if graphs.true_edges is not None:
        on_edges["edge_mask"] = graphs.true_edges[edge_of]
    classes = graphs.all_classes.codes.astype(np.int64)
    data_list = []
    for graph in range(graphs.n_graphs):
        nodes = slice(*graphs.node_starts[graph : graph + 2])
        edges = slice(*starts[graph : graph + 2])
        parts = {
            "x": x[nodes],
            "edge_index": (pairs[edges] - nodes.start).T,
            "y": classes[graph : graph + 1] if graphs.task == "graph" else classes[nodes],
            **{name: values[edges] for name, values in on_edges.items()},
        }
        data_list.append(Data(**{k: torch.from_numpy(v.copy()) for k, v in parts.items()}))
    return data_list


def _one_hot(labels: pd.Categorical | None, count: int) -> np.ndarray:
    if labels is None:
        return np.empty((count, 0), np.float32)
    return (labels.codes[:, None] == np.arange(len(labels.categories))).astype(np.float32)


def from_pyg(data_list: Any, task: Task | None) -> GraphSet:
    """See `GraphSet.from_pyg`."""
    items = _items(data_list)
    counts = [int(data.num_nodes or 0) for data in items]
    starts = starts_of(counts)
    pairs = [_pairs(data, place, counts[place]) + starts[place] for place, data in enumerate(items)]
    sizes = [len(part) for part in pairs]
    x, edge_attr = _joined(items, "x", counts), _joined(items, "edge_attr", sizes)
    truth = _joined(items, "edge_mask", sizes)
    task, classes = _classes(items, counts, task)
    labels, edge_labels, notes = _hot_codes(x), _hot_codes(edge_attr), []
    if edge_attr is not None and edge_labels is None:
        if edge_attr.shape[1] == 1 and edge_attr.dtype.kind in "biu":
            edge_labels = edge_attr[:, 0]
        else:
            notes.append("Did not use edge_attr, which is neither one-hot nor one whole number.")
    return GraphSet.from_arrays(
        counts,
        np.concatenate(pairs),
        task=task,
        classes=classes,
        node_labels=labels,
        edge_labels=edge_labels,
        node_features=None if x is None or labels is not None else finite_features(x, "x"),
        true_edges=None if truth is None else truth[:, 0] != 0,
        node_ids=np.arange(starts[-1]) - np.repeat(starts[:-1], counts),
        notes=notes,
    )


def _items(given: Any) -> list[Any]:
    from torch_geometric.data import Batch, Data

    if isinstance(given, Batch):
        given = given.to_data_list()
    try:
        items = [given] if isinstance(given, Data) else list(given)
    except TypeError:
        items = []
    if not items or not all(isinstance(data, Data) for data in items):
        raise InputError("Give a PyG Data object, or a list, batch or dataset of one or more.")
    return items


def _array(data: Any, name: str) -> np.ndarray | None:
    value = getattr(data, name, None)
    if hasattr(value, "detach"):
        value = value.detach().cpu().to_dense().numpy()  # type: ignore[union-attr]
    return None if value is None else np.atleast_1d(value)


def _pairs(data: Any, place: int, count: int) -> np.ndarray:
    index = _array(data, "edge_index")
    if index is None or not index.size:
        return np.empty((0, 2), np.int64)
    if index.ndim != 2 or len(index) != 2 or index.min() < 0 or index.max() >= count:
        raise InputError(
            f"The edge_index of graph {place} must have two rows of nodes from 0 to {count - 1}."
        )
    return index.T.astype(np.int64)


def _joined(items: list[Any], name: str, sizes: list[int]) -> np.ndarray | None:
    """One matrix from an attribute with a row for each node, or each edge, of every graph."""
    parts = {place: _array(data, name) for place, data in enumerate(items) if sizes[place]}
    if all(part is None for part in parts.values()):
        return None
    rows: list[np.ndarray] = []
    for place, part in parts.items():
        if part is None or len(part) != sizes[place]:
            raise InputError(f"The {name} of graph {place} must have {sizes[place]:,} rows.")
        rows.append(part.reshape(len(part), -1))
        if rows[-1].shape[1] != rows[0].shape[1]:
            raise InputError(f"The {name} of graph {place} is not as wide as the first graph's.")
    return np.concatenate(rows)


def _hot_codes(values: np.ndarray | None) -> pd.Categorical | None:
    """One-hot rows as labels. Unused columns stay categories, so `to_pyg` keeps the width."""
    if values is None or values.shape[1] < 2:
        return None
    if not (((values == 0) | (values == 1)).all() and (values.sum(axis=1) == 1).all()):
        return None
    return pd.Categorical.from_codes(values.argmax(axis=1), pd.Index(np.arange(values.shape[1])))


def _classes(items: list[Any], counts: list[int], task: Task | None) -> tuple[Task, Any]:
    """The task and its classes. Beside classes from 0, -1 is a blank, as `to_pyg` writes it."""
    if task not in (None, "graph", "node"):
        raise InputError(f"The task must be 'graph' or 'node', but is {task!r}.")
    given = [_array(data, "y") for data in items]
    if task is None:
        several = any(y is not None and y.size > 1 and len(y) > 1 for y in given)
        task = "node" if several else "graph"
    classes: list[Any] = []
    for place, y in enumerate(given):
        wanted = counts[place] if task == "node" else 1
        if y is not None and y.size != wanted:
            raise InputError(
                f"The y of graph {place} has {y.size:,} values. Give one class for each {task}."
            )
        classes += [None] * wanted if y is None else y.ravel().tolist()
    if set(classes) - {None} != {-1, 1}:
        classes = [None if value == -1 else value for value in classes]
    return task, classes
