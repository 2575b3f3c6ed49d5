"""The paper's explainer: a graph auto-encoder, whose mask is σ(ZZᵀ)."""

import numpy as np
import torch
from torch import Tensor, nn

from engine.explanation.batches import scene_batch, tensor
from engine.explanation.memo import remembered
from engine.explanation.scenes import Scenes
from engine.nn.colours import refine
from engine.nn.graph_inputs import GraphInputs

WL_BUCKETS = 128


class GraphAutoencoder(nn.Module):
    """Three GCN layers give Z. Nodes are marked by hop distance, or in graphs by WL label."""

    def __init__(self, inputs: GraphInputs) -> None:
        super().__init__()
        self.inputs = inputs
        widths = [inputs.width + WL_BUCKETS, 32, 32, 16]
        self.linears = nn.ModuleList(map(nn.Linear, widths, widths[1:]))

    def forward(self, scenes: Scenes, probabilities: np.ndarray, device: torch.device) -> Tensor:
        return edge_products(self.encode(scenes, device), scenes)

    def encode(self, scenes: Scenes, device: torch.device) -> Tensor:
        marks = self._marks(scenes)[:, None] == np.arange(WL_BUCKETS)
        batch = scene_batch(self.inputs, scenes, device, marks.astype(np.float32))
        state = batch.features
        scale = (1 + batch.adjacency @ state.new_ones(len(state), 1)).rsqrt()
        for depth, linear in enumerate(self.linears):
            sent = scale * linear(state.relu() if depth else state)
            state = scale * (sent + batch.adjacency @ sent)
        return state

    def _marks(self, scenes: Scenes) -> np.ndarray:
        if scenes.hops is not None:
            return scenes.hops
        codes = remembered(scenes.graphs, self, self.inputs.node_codes)[scenes.nodes]
        return refine((codes + 1).astype(np.uint64), scenes.edges, 1)[1] % np.uint64(WL_BUCKETS)


def edge_products(codes: Tensor, scenes: Scenes) -> Tensor:
    """ZZᵀ at the edges."""
    ends = tensor(scenes.edges.T.copy(), codes.device)
    return (codes.index_select(0, ends[0]) * codes.index_select(0, ends[1])).sum(1)


def reconstruction_error(codes: Tensor, scenes: Scenes, weights: Tensor) -> Tensor:
    """The mean over scenes of the mean of (ZZᵀ − T)², where T is the weights plus the identity.

    No square matrix is formed: ‖ZZᵀ − T‖² = ‖ZᵀZ‖² − 2⟨ZZᵀ, T⟩ + ‖T‖².
    """
    device = codes.device
    node_scene, edge_scene = tensor(scenes.node_scene, device), tensor(scenes.edge_scene, device)
    outer = (codes[:, :, None] * codes[:, None, :]).flatten(1)
    total = outer.new_zeros(len(scenes), outer.shape[1]).index_add(0, node_scene, outer)
    error = total.square().sum(1).index_add(0, node_scene, 1 - 2 * codes.square().sum(1))
    products = edge_products(codes, scenes)
    off_diagonal = 2 * weights * (weights - 2 * products)
    on_diagonal = weights * (weights + 2 - 2 * products)
    is_loop = tensor(scenes.edges[:, 0] == scenes.edges[:, 1], device)
    error = error.index_add(0, edge_scene, torch.where(is_loop, on_diagonal, off_diagonal))
    return (error / tensor(scenes.node_counts, device).clamp_min(1) ** 2).mean()
