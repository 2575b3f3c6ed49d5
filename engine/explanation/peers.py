"""PyG's GNNExplainer and PGExplainer, run on the built-in target.

Both need gradients through PyG's message passing, so the target is restated as a PyG module
that shares its weights.
"""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.explain import Explainer, GNNExplainer, PGExplainer
from torch_geometric.nn import MessagePassing, global_max_pool

from engine.core.progress import Progress
from engine.data.graphs import GraphSet
from engine.explanation.batches import encoded
from engine.explanation.builtin import BuiltInModel
from engine.explanation.neighbourhoods import scenes_of
from engine.explanation.scenes import Scenes

PG_EPOCHS = 10
MOST_EDGES = 5_000  # Of a node's neighbourhood that a peer is given.


class _SumLayer(MessagePassing):
    def __init__(self, linear: nn.Module, norm: nn.Module) -> None:
        super().__init__(aggr="add")
        self.linear, self.after = linear, norm

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        heard = self.propagate(edge_index, x=x, edge_attr=edge_attr)
        return self.after(functional.normalize(self.linear(torch.cat([x, heard], 1))).relu())

    def message(self, x_j: Tensor, edge_attr: Tensor) -> Tensor:
        return torch.cat([x_j, edge_attr], 1) if edge_attr.shape[1] else x_j


class PygTarget(nn.Module):
    """The built-in target, in PyG's terms."""

    def __init__(self, model: BuiltInModel) -> None:
        super().__init__()
        network = model.build()
        norms = list(network.layers.norms) or [nn.Identity()] * model.depth
        self.layers = nn.ModuleList(map(_SumLayer, network.layers.linears, norms))
        self.head, self.pools = network.head, model.task == "graph"
        self.eval()

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        states = []
        for layer in self.layers:
            x, edge_attr = layer(x, edge_index, edge_attr), edge_attr[:, :0]
            states.append(x)
        joined = torch.cat(states, 1)
        return self.head(global_max_pool(joined, None) if self.pools else joined)


class Peers:
    """Edge weights from each peer, for the edges of a scene."""

    def __init__(self, model: BuiltInModel, graphs: GraphSet) -> None:
        self.model, self.graphs, self.module = model, graphs, PygTarget(model)
        self._gnn = self._explainer(GNNExplainer(), "model")
        # PGExplainer's defaults give flat masks on these tasks.
        trained = PGExplainer(PG_EPOCHS, lr=5e-4, edge_size=0.002, edge_ent=0.001)
        self._pg = self._explainer(trained, "phenomenon")

    def inputs(self, case: int) -> tuple[Scenes, np.ndarray, dict[str, Any]]:
        """All that the target sees of a case, each directed edge's place in it, and PyG's input."""
        scene = scenes_of(self.graphs, np.array([case]), self.model.depth, MOST_EDGES)
        features, codes = encoded(self.model.inputs, self.graphs)
        back = np.flatnonzero(scene.edges[:, 0] != scene.edges[:, 1])
        edge = np.append(np.arange(len(scene.rows)), back)
        pairs = np.concatenate([scene.edges, scene.edges[back, ::-1]])
        kinds = codes[scene.rows[edge], None] == np.arange(len(self.model.inputs.edge_labels))
        return (
            scene,
            edge,
            {
                "x": torch.from_numpy(features[scene.nodes]),
                "edge_index": torch.from_numpy(pairs.T.copy()),
                "edge_attr": torch.from_numpy(kinds.astype(np.float32)),
            },
        )

    def gnn_explainer(self, case: int, rows: np.ndarray) -> np.ndarray:
        """Optimise a mask for this one case: 100 steps, PyG's default."""
        return self._weights(self._gnn, case, rows)

    def pg_explainer(self, case: int, rows: np.ndarray) -> np.ndarray:
        return self._weights(self._pg, case, rows)

    def train_pg_explainer(self, cases: np.ndarray, progress: Progress) -> bool:
        """Train on `cases`, and say whether any had an edge to train on."""
        given = [self.inputs(case)[2] for case in cases.tolist()]
        given = [one | self._aim(one) for one in given if one["edge_index"].numel()]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Converting a tensor with requires_grad")
            for epoch in range(PG_EPOCHS):
                for one in given:
                    progress(epoch / PG_EPOCHS, "Training PGExplainer")
                    self._pg.algorithm.train(epoch, self.module, **one)
        return bool(given)

    def _aim(self, given: dict[str, Any]) -> dict[str, Any]:
        with torch.no_grad():
            return {"target": self.module(**given).argmax(1), "index": self._index}

    @property
    def _index(self) -> int | None:
        return 0 if self.graphs.task == "node" else None

    def _weights(self, explainer: Explainer, case: int, rows: np.ndarray) -> np.ndarray:
        if not len(rows):
            return np.empty(0)
        scene, edge, given = self.inputs(case)
        aim = self._aim(given) if explainer is self._pg else {"index": self._index}
        mask = explainer(**given, **aim).edge_mask.detach().numpy()
        means = np.bincount(edge, mask) / np.bincount(edge)
        weight_of = dict(zip(scene.rows.tolist(), means.tolist(), strict=True))
        return np.array([weight_of.get(row, 0.0) for row in rows.tolist()])

    def _explainer(self, algorithm: Any, kind: str) -> Explainer:
        config = {
            "mode": "multiclass_classification",
            "task_level": self.graphs.task,
            "return_type": "raw",
        }
        return Explainer(self.module, algorithm, kind, config, edge_mask_type="object")
