"""The published variant (Xu, Ge, Chen and Luo): both branches and the attention train together.

K ≈ QQᵀ by Nyström, without labels; each row scaled to [0, 1] gives K′
h_k = Softmax(ReLU(K′W₀)W₁),    M = [H_G; h_k],    c = Softmax(M·W·a),    code = Mᵀc
"""

import dataclasses
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn

from engine.classification.counting import USUAL_DEPTH, Counting
from engine.classification.fusion import LinearHead
from engine.classification.histograms import Histograms
from engine.classification.ridge import whitening
from engine.classification.settings import Branches, Fusion, KerGINSettings
from engine.classification.training import (
    CPU,
    Cutter,
    Plan,
    Shape,
    deal,
    device_for,
    ticking,
    train_epoch,
)
from engine.classification.votes import Votes
from engine.core.progress import Progress
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.nn.graph_inputs import GraphInputs
from engine.nn.runtime import repeatable
from engine.nn.weights import Weights, rebuild, weights_of

KERNEL_HIDDEN, HEAD_HIDDEN = 16, 8
MOST_COLUMNS = 5000  # The paper gives K′ a column for every graph, which is quadratic.
WALK_DECAY = 0.1


@stored("classification.KernelRows")
@dataclass(frozen=True, eq=False)
class KernelRows:
    """A graph's row of K′, from landmarks and columns that are frozen at training."""

    counting: Counting
    patterns: np.ndarray
    landmarks: sparse.csr_array  # Landmarks × patterns.
    projection: np.ndarray  # K(landmarks, landmarks)⁺ K(landmarks, training graphs)

    def __post_init__(self) -> None:
        require(self.patterns.dtype == np.uint64 and self._known.is_unique, "malformed patterns")
        shape = (len(self.projection), len(self.patterns))
        require(self.projection.ndim == 2 and self.landmarks.shape == shape, "other landmarks")

    @classmethod
    def fit(cls, graphs: GraphSet, settings: KerGINSettings, rng: np.random.Generator) -> Self:
        depth = settings.depth or USUAL_DEPTH[settings.kernel]
        counting = Counting(settings.kernel, depth, node_labels=False, edge_labels=False)
        found = _counts(counting, graphs[rng.permutation(len(graphs))[:MOST_COLUMNS]])
        landmarks = found.counts[: settings.rank or found.counts.shape[0] // 2]
        to_all = (landmarks @ found.counts.T).toarray()
        basis = whitening(to_all[:, : len(to_all)])
        used = np.unique(landmarks.indices)
        return cls(counting, found.patterns[used], landmarks[:, used], basis @ (basis.T @ to_all))

    def __call__(self, graphs: GraphSet) -> np.ndarray:
        counts = _counts(self.counting, graphs).over(self._known)
        rows = (counts @ self.landmarks.T).toarray() @ self.projection
        spread = np.ptp(rows, axis=1, keepdims=True)
        # A row that is flat but for rounding must not be stretched into noise.
        spread[spread <= 1e-9 * np.abs(rows).max(axis=1, keepdims=True)] = np.inf
        return ((rows - rows.min(axis=1, keepdims=True)) / spread).astype(np.float32)

    @cached_property
    def _known(self) -> pd.Index:
        return pd.Index(self.patterns)


def _counts(counting: Counting, graphs: GraphSet) -> Histograms:
    found = counting(graphs)
    decay = WALK_DECAY if counting.kernel == "random_walk" else 1.0
    found.counts.data = found.counts.data * decay ** (found.levels[found.counts.indices] / 2)
    return found


@stored("classification.Joining")
@dataclass(frozen=True)
class Joining:
    """How the published network joins its branches."""

    branches: Branches
    fusion: Fusion
    columns: int
    code_width: int

    def __post_init__(self) -> None:
        known = self.branches in get_args(Branches) and self.fusion in get_args(Fusion)
        require(known, "an unknown fusion")


class JointNetwork(nn.Module):
    """From a batch of graphs and their rows of K′ to logits."""

    def __init__(self, shape: Shape, joining: Joining) -> None:
        from engine.classification.pyg_encoder import PygEncoder  # PyG is slow to import.

        super().__init__()
        self.joining, width = joining, joining.code_width
        self.encoder = PygEncoder(shape.network, shape.inputs, shape.width, shape.layers)
        self.resize = nn.Identity() if width == shape.joined else nn.Linear(shape.joined, width)
        self.kernel_code = nn.Sequential(
            nn.Linear(joining.columns, KERNEL_HIDDEN, bias=False),
            nn.ReLU(),
            nn.Linear(KERNEL_HIDDEN, width, bias=False),
            nn.Softmax(dim=1),
        )
        self.attention = nn.Sequential(
            nn.Linear(width, KERNEL_HIDDEN, bias=False), nn.Linear(KERNEL_HIDDEN, 1, bias=False)
        )
        self.fused_width = width * (2 if joining.fusion == "concatenation" else 1)
        self.head = nn.Sequential(
            nn.Linear(self.fused_width, HEAD_HIDDEN),
            nn.ReLU(),
            nn.Linear(HEAD_HIDDEN, shape.classes),
        )

    def weigh(self, batch: Any) -> tuple[Tensor, Tensor]:
        """Graphs × (structure, features) × width: the weighted codes; and the weights."""
        nodes, rows = batch
        codes = torch.stack([self.kernel_code(rows), self.resize(self.encoder(nodes))], dim=1)
        if self.joining.branches == "both" and self.joining.fusion == "attention":
            weights = self.attention(codes).softmax(dim=1)
        else:
            used = [self.joining.branches != "features", self.joining.branches != "structure"]
            weights = codes.new_tensor(used)[:, None].expand(len(codes), 2, 1)
        return codes * weights, (weights / weights.sum(dim=1, keepdim=True))[:, :, 0]

    def fuse(self, weighted: Tensor) -> Tensor:
        side_by_side = self.joining.fusion == "concatenation"
        return weighted.flatten(1) if side_by_side else weighted.sum(dim=1)

    def forward(self, batch: Any) -> Tensor:
        return self.head(self.fuse(self.weigh(batch)[0]))


@stored("classification.Published")
@dataclass(frozen=True, eq=False)
class Published:
    """A fitted model. Where there is an `svm`, it reads the fused code in the MLP's place."""

    inputs: GraphInputs
    kernel: KernelRows
    shape: Shape
    joining: Joining
    weights: Weights
    losses: pd.DataFrame
    svm: LinearHead | None = None

    def __post_init__(self) -> None:
        require(self.shape.inputs == self.inputs.width, "a network for other inputs")
        require(self.joining.columns == self.kernel.projection.shape[1], "other kernel columns")
        shape = (self._network.fused_width, self.classes)
        require(self.svm is None or self.svm.matrix.shape == shape, "an SVM for other codes")

    @classmethod
    def fit(
        cls,
        graphs: GraphSet,
        codes: np.ndarray,
        inputs: GraphInputs,
        settings: KerGINSettings,
        progress: Progress,
    ) -> Self:
        progress(0.0, "Computing the kernel")
        rng = np.random.default_rng(settings.seed)
        kernel = KernelRows.fit(graphs, settings, rng)
        classes = int(codes.max()) + 1
        shape = Shape(settings.network, inputs.width, settings.width, settings.layers, classes)
        columns, width = kernel.projection.shape[1], settings.code_width or shape.joined
        joining = Joining(settings.branches, settings.fusion, columns, width)
        plan = Plan(
            settings.epochs or 600, settings.learning_rate or 1e-4, settings.batch_size or 16
        )
        device, cut = device_for(settings.device, graphs, plan), _cutter(graphs, inputs, kernel)
        curve = []
        with repeatable(settings.seed, settings.threads):
            network = JointNetwork(shape, joining).to(device)
            optimiser = torch.optim.Adam(network.parameters(), plan.learning_rate, fused=True)
            for epoch in range(plan.epochs):
                batches = deal(cut, codes, rng.permutation(len(codes)), plan.batch_size, device)
                tick = partial(progress, epoch / plan.epochs, "Training the network")
                curve.append(train_epoch(network, optimiser, ticking(batches, tick)))
        losses = pd.DataFrame({"epoch": np.arange(plan.epochs) + 1, "training": curve})
        model = cls(inputs, kernel, shape, joining, weights_of(network), losses)
        if settings.classifier == "mlp":
            return model
        parts = np.array_split(np.arange(len(codes)), len(codes) // 1024 + 1)
        weighted = torch.cat([model._network.weigh(cut(part, CPU))[0] for part in parts])
        fused = model._network.fuse(weighted).double().numpy()
        return dataclasses.replace(model, svm=LinearHead.fit(fused, codes, "svm"))

    @property
    def classes(self) -> int:
        return self.shape.classes

    def vote(self, graphs: GraphSet) -> Votes:
        """A branch's own vote is the classifier's when the other branch's code is set to 0."""
        weighted, weights = self._network.weigh(
            _cutter(graphs, self.inputs, self.kernel)(None, CPU)
        )
        masks = torch.tensor([[1, 1], [1, 0], [0, 1], [0, 0]])[:, :, None]
        fused, structure, features, neither = (self._logits(weighted * mask) for mask in masks)
        alone = (
            None if self.joining.branches == "features" else structure,
            None if self.joining.branches == "structure" else features,
        )
        pushes = (structure - neither, features - neither)
        return Votes.of(fused, alone, pushes, weights[:, 0].double().numpy())

    def _logits(self, weighted: Tensor) -> np.ndarray:
        code = self._network.fuse(weighted)
        if self.svm is None:
            return self._network.head(code).double().numpy()
        return self.svm(code.double().numpy())

    @cached_property
    def _network(self) -> JointNetwork:
        return rebuild(lambda: JointNetwork(self.shape, self.joining), self.weights)


def _cutter(graphs: GraphSet, inputs: GraphInputs, kernel: KernelRows) -> Cutter:
    from engine.classification.pyg_encoder import NodeBatches

    nodes = NodeBatches(graphs, inputs.nodes(graphs))
    starts = range(0, max(len(graphs), 1), 2048)
    rows = np.vstack([kernel(graphs[start : start + 2048]) for start in starts])

    def cut(chosen: np.ndarray | None, device: torch.device) -> tuple[Any, Tensor]:
        own = rows if chosen is None else rows[chosen]
        return nodes(chosen, device), torch.from_numpy(own).to(device)

    return cut
