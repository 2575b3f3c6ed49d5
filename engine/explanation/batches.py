"""Scenes as the tensors that the networks read."""

from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from engine.data.graphs import GraphSet
from engine.explanation.memo import remembered
from engine.explanation.scenes import Scenes
from engine.nn.graph_inputs import GraphInputs
from engine.nn.sparse import SparseOperator

CPU = torch.device("cpu")
_DENSE_UP_TO = 160  # Nodes. Below this, setting up a sparse matrix costs more than it saves.


class Batch(NamedTuple):
    features: Tensor
    edge_kinds: Tensor  # For each node, how many of its edges have each label.
    adjacency: Any  # Anything for which `adjacency @ x` sums over neighbours.


def encoded(inputs: GraphInputs, graphs: GraphSet) -> tuple[np.ndarray, np.ndarray]:
    """Each node's input row, and each edge's label code, which is one past the last if unseen."""

    def encode(graphs: GraphSet) -> tuple[np.ndarray, np.ndarray]:
        return inputs.nodes(graphs), inputs.edge_codes(graphs) % (len(inputs.edge_labels) + 1)

    return remembered(graphs, inputs, encode)


def batch_of(
    features: np.ndarray, edges: np.ndarray, codes: np.ndarray, kinds: int, device: torch.device
) -> Batch:
    """Nodes with `features`, joined by `edges` whose label `codes` run from 0 to `kinds`."""
    n_nodes = len(features)
    low, high = edges[:, 0], edges[:, 1]
    apart = (low != high).nonzero()[0]  # A self-loop is one neighbour, not two.
    near, far = np.concatenate([high[apart], low]), np.concatenate([low[apart], high])
    cells = near * (kinds + 1) + np.concatenate([codes[apart], codes])
    counts = np.bincount(cells, minlength=n_nodes * (kinds + 1)).reshape(n_nodes, kinds + 1)
    return Batch(
        tensor(features, device),
        tensor(counts[:, :kinds].astype(np.float32), device),
        adjacency(near, far, n_nodes, device),
    )


def scene_batch(
    inputs: GraphInputs, scenes: Scenes, device: torch.device, extra: np.ndarray | None = None
) -> Batch:
    """The batch of `scenes`, with `extra` columns after each node's own."""
    features, codes = encoded(inputs, scenes.graphs)
    features = features.take(scenes.nodes, axis=0)
    if extra is not None:
        features = np.concatenate([features, extra], axis=1)
    return batch_of(features, scenes.edges, codes[scenes.rows], len(inputs.edge_labels), device)


def adjacency(near: np.ndarray, far: np.ndarray, n_nodes: int, device: torch.device) -> Any:
    """The symmetric matrix that has a 1 at each (`near`, `far`)."""
    if n_nodes <= _DENSE_UP_TO:
        dense = np.zeros((n_nodes, n_nodes), np.float32)
        dense[near, far] = 1
        return tensor(dense, device)
    places = near.astype(np.int32), far.astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(near), np.float32), places), shape=(n_nodes, n_nodes))
    return SparseOperator(matrix, device, symmetric=True)


def tensor(array: np.ndarray, device: torch.device) -> Tensor:
    on_cpu = torch.from_numpy(array)
    return on_cpu if device is CPU else on_cpu.to(device)
