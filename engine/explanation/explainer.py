"""The recommended explainer: a GNN that weighs every edge of a scene in one pass."""

import numpy as np
import torch
from torch import Tensor, nn

from engine.explanation.batches import encoded, scene_batch, tensor
from engine.explanation.layers import SumLayers
from engine.explanation.scenes import Scenes
from engine.nn.graph_inputs import GraphInputs

WIDTH = 32
DEPTH = 3


class EdgeScorer(nn.Module):
    """Sum layers give each node a code z; an MLP scores [z_u + z_v, z_u ⊙ z_v, edge label].

    Beside its own inputs, a node knows its degree, its distance from the case, and the class
    to be explained with its probability. The score is the same in both directions.
    """

    def __init__(self, inputs: GraphInputs, hops: int, n_classes: int) -> None:
        super().__init__()
        self.inputs, self.hops, self.n_classes = inputs, hops, n_classes
        kinds = len(inputs.edge_labels)
        self.layers = SumLayers(inputs.width + n_classes + hops + 5, kinds, WIDTH, DEPTH)
        self.code = nn.Linear(WIDTH * DEPTH, WIDTH)
        self.pair = nn.Linear(2 * WIDTH + kinds, WIDTH)
        self.score = nn.Linear(WIDTH, 1)

    def forward(self, scenes: Scenes, probabilities: np.ndarray, device: torch.device) -> Tensor:
        batch = scene_batch(self.inputs, scenes, device, self._context(scenes, probabilities))
        # The layers' rows have length 1, so this brings their entries to about 1.
        codes = self.code(torch.cat(self.layers(batch), 1)) * WIDTH**0.5
        ends = tensor(scenes.edges.T.copy(), device)
        near, far = codes.index_select(0, ends[0]), codes.index_select(0, ends[1])
        label = encoded(self.inputs, scenes.graphs)[1][scenes.rows]
        one_hot = (label[:, None] == np.arange(len(self.inputs.edge_labels))).astype(np.float32)
        joined = torch.cat([near + far, near * far, tensor(one_hot, device)], 1)
        return self.score(self.pair(joined).relu_())[:, 0]

    def _context(self, scenes: Scenes, probabilities: np.ndarray) -> np.ndarray:
        n_nodes, scene = len(scenes.nodes), scenes.node_scene
        context = np.zeros((n_nodes, self.n_classes + self.hops + 5), np.float32)
        everyone = np.arange(n_nodes)
        context[everyone, probabilities.argmax(axis=1)[scene]] = 1
        if scenes.hops is not None:
            context[everyone, self.n_classes + scenes.hops] = 1
        degree = np.bincount(scenes.edges.ravel(), minlength=n_nodes)
        context[:, -4] = np.log1p(degree) - 1
        context[:, -3] = degree == 1
        context[:, -2] = (2 * probabilities.max(axis=1) - 1.5)[scene]
        context[:, -1] = (np.log1p(scenes.edge_counts) / 2 - 1.5)[scene]
        return context
