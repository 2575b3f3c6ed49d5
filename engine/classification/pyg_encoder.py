"""GIN, GCN and GAT from PyG's own layers, for the published variant and the comparisons."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv

from engine.classification.settings import Network
from engine.data.graph_arrays import spans
from engine.data.graphs import GraphSet


class NodeBatch(NamedTuple):
    """Several graphs as one, the way PyG's layers take them."""

    inputs: Tensor
    edge_index: Tensor
    owners: Tensor
    size: int


class NodeBatches:
    """Cuts batches for a `PygEncoder` out of one graph set."""

    def __init__(self, graphs: GraphSet, inputs: np.ndarray) -> None:
        self.inputs = inputs
        self.node_starts = graphs.node_starts
        adjacency = graphs.adjacency()
        self.pairs = np.array(adjacency.tocoo().coords, np.int64)
        self.pair_starts = adjacency.indptr[graphs.node_starts]

    def __call__(self, chosen: np.ndarray | None, device: torch.device) -> NodeBatch:
        chosen = np.arange(len(self.node_starts) - 1) if chosen is None else chosen
        nodes, starts = spans(self.node_starts, chosen)
        pairs, pair_starts = spans(self.pair_starts, chosen)
        shift = np.repeat(starts[:-1] - self.node_starts[chosen], np.diff(pair_starts))
        owners = np.repeat(np.arange(len(chosen)), np.diff(starts))
        arrays = (self.inputs[nodes], self.pairs.take(pairs, axis=1) + shift, owners)
        inputs, edge_index, owned = (torch.from_numpy(array).to(device) for array in arrays)
        return NodeBatch(inputs, edge_index, owned, len(chosen))


class PygEncoder(nn.Module):
    """From a `NodeBatch` to each graph's sums over nodes: of the input, and of every layer."""

    def __init__(self, network: Network, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            _layer(network, width if i else inputs, width) for i in range(layers)
        )

    def forward(self, batch: NodeBatch) -> Tensor:
        states = [batch.inputs]
        for layer in self.layers:
            states.append(layer(states[-1], batch.edge_index).relu())
        joined = torch.cat(states, dim=1)
        return joined.new_zeros(batch.size, joined.shape[1]).index_add_(0, batch.owners, joined)


def _layer(network: Network, inputs: int, width: int) -> nn.Module:
    if network == "gin":
        return GINConv(nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width)))
    return GCNConv(inputs, width) if network == "gcn" else GATConv(inputs, width)
