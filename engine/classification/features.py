"""The recommended feature branch: the mean of a few networks, each blind to one fold.

So every training graph has a score from a network that never saw it, which is what the
calibration and the attention are fitted on.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from engine.classification.calibration import Calibration, base_logits, centred, total_loss
from engine.classification.gin import ColourBatches, FastGIN
from engine.classification.settings import KerGINSettings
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
from engine.core.progress import Progress, span
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.data.splits import stratified_folds
from engine.nn.graph_inputs import GraphInputs
from engine.nn.runtime import repeatable
from engine.nn.weights import Weights, rebuild, weights_of

DEALS = 3  # Ways of cutting the graphs into batches, which the epochs take in turn.
DROPOUT = 0.3
DECAY = 0.01
# Epochs and batch size, for sets of fewer than so many graphs.
PLANS = {500: (40, 32), 2000: (30, 64), 10_000: (30, 128), 20_000: (20, 128), math.inf: (15, 256)}


class GraphNetwork(nn.Module):
    """Joined sums over nodes, then a small classifier."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.encoder: nn.Module
        if shape.network == "gin":
            self.encoder = FastGIN(shape.inputs, shape.width, shape.layers)
        else:
            from engine.classification.pyg_encoder import PygEncoder  # PyG is slow to import.

            self.encoder = PygEncoder(shape.network, shape.inputs, shape.width, shape.layers)
        self.head = nn.Sequential(
            nn.BatchNorm1d(shape.joined),
            nn.Linear(shape.joined, 2 * shape.width),
            nn.LayerNorm(2 * shape.width),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(2 * shape.width, shape.classes),
        )

    def forward(self, batch: Any) -> Tensor:
        return self.head(self.encoder(batch))


@stored("classification.FeatureBranch")
@dataclass(frozen=True, eq=False)
class FeatureBranch:
    """The trained networks."""

    inputs: GraphInputs
    shape: Shape
    members: list[Weights]
    calibration: Calibration
    losses: pd.DataFrame  # epoch, training, validation: means over the networks.

    def __post_init__(self) -> None:
        width = self.inputs.width + len(self.inputs.edge_labels)
        require(self.shape.inputs == width, "a network for other inputs")
        require(self.shape.classes == len(self.calibration.offsets), "a network for other classes")
        require(self._networks, "no network")

    @classmethod
    def fit(
        cls,
        graphs: GraphSet,
        codes: np.ndarray,
        inputs: GraphInputs,
        settings: KerGINSettings,
        progress: Progress,
    ) -> tuple[Self, np.ndarray]:
        """The branch, and its evidence on each training graph from the network blind to it."""
        progress(0.0, "Preparing the networks' input")
        rows = node_rows(inputs, graphs)
        classes = int(codes.max()) + 1
        shape = Shape(settings.network, rows.shape[1], settings.width, settings.layers, classes)
        cut, plan = cutter(shape, graphs, rows), plan_for(len(graphs), settings)
        device = device_for(settings.device, graphs, plan)
        count = min(settings.networks, len(graphs))
        folds = stratified_folds(codes, count, settings.seed)
        members, curves, logits = [], [], np.empty((len(graphs), classes))
        for fold, rng in enumerate(np.random.default_rng(settings.seed).spawn(count)):
            stage = span(progress, fold / count, (fold + 1) / count)
            with repeatable(int(rng.integers(2**31)), settings.threads):
                network = GraphNetwork(shape).to(device)
                blind = folds == fold
                logits[blind], curve = _train(network, cut, codes, blind, plan, rng, stage)
            members.append(weights_of(network))
            curves.append(curve)
        losses = pd.DataFrame(np.mean(curves, axis=0), columns=["training", "validation"])
        losses.insert(0, "epoch", np.arange(plan.epochs) + 1)

        base = base_logits(codes)
        fitted = Calibration.fit(centred(logits) - base, codes, usual_scale=0.7)
        calibration = Calibration(fitted.scale, fitted.offsets - fitted.scale * base)
        return cls(inputs, shape, members, calibration, losses), calibration(logits)

    def evidence(self, graphs: GraphSet) -> np.ndarray:
        """Graphs × classes."""
        batch = cutter(self.shape, graphs, node_rows(self.inputs, graphs))(None, CPU)
        with torch.inference_mode():
            logits = torch.stack([network(batch) for network in self._networks])
        return self.calibration(logits.double().mean(dim=0).numpy())

    @cached_property
    def _networks(self) -> list[GraphNetwork]:
        return [rebuild(lambda: GraphNetwork(self.shape), weights) for weights in self.members]


def plan_for(count: int, settings: KerGINSettings) -> Plan:
    """The settings, with the defaults for `count` graphs where they are empty."""
    epochs, size = next(usual for fewer_than, usual in PLANS.items() if count < fewer_than)
    return Plan(
        epochs=settings.epochs or epochs,
        learning_rate=settings.learning_rate or 5e-3,
        batch_size=settings.batch_size or size,
    )


def node_rows(inputs: GraphInputs, graphs: GraphSet) -> np.ndarray:
    """Each node's inputs, then how many of its edges have each label."""
    kinds, codes = len(inputs.edge_labels), inputs.edge_codes(graphs)
    known = codes >= 0
    cells = (graphs.edges[known] * kinds + codes[known, None]).ravel()
    counts = np.bincount(cells, minlength=graphs.n_nodes * kinds).reshape(graphs.n_nodes, kinds)
    return np.hstack([inputs.nodes(graphs), counts], dtype=np.float32)


def cutter(shape: Shape, graphs: GraphSet, rows: np.ndarray) -> Cutter:
    """What cuts `graphs` into the batches that a network of this shape takes."""
    if shape.network == "gin":
        return ColourBatches(graphs, rows, shape.layers)
    from engine.classification.pyg_encoder import NodeBatches

    return NodeBatches(graphs, rows)


def _train(
    network: GraphNetwork,
    cut: Cutter,
    codes: np.ndarray,
    blind: np.ndarray,
    plan: Plan,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, list[tuple[float, float]]]:
    """Train on all but `blind`. Returns the last logits for those, and both losses by epoch."""
    device = next(network.parameters()).device
    seen, unseen = np.flatnonzero(~blind), np.flatnonzero(blind)
    checks = [cut(part, device) for part in np.array_split(unseen, len(unseen) // 1024 + 1)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=DECAY, fused=True)
    deals, curve = [], []
    for epoch in range(plan.epochs):
        done = epoch / plan.epochs
        if epoch < DEALS:
            deals.append(deal(cut, codes, rng.permutation(seen), plan.batch_size, device))
        batches = deals[epoch % DEALS]
        shuffled = [batches[index] for index in rng.permutation(len(batches))]
        optimiser.param_groups[0]["lr"] = plan.learning_rate * (1 + math.cos(math.pi * done)) / 2
        tick = partial(progress, done, "Training the networks")
        loss = train_epoch(network, optimiser, ticking(shuffled, tick))
        with torch.no_grad():
            network.eval()
            logits = torch.cat([network(batch) for batch in checks]).double().cpu().numpy()
        curve.append((loss, total_loss(logits, codes[unseen]) / len(unseen)))
    return logits, curve
