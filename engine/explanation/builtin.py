"""The GNN that Gem trains and explains when it is given no model."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.core.progress import Progress
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet, Task
from engine.data.splits import stratified_holdout
from engine.explanation.batches import CPU, Batch, batch_of, encoded, scene_batch, tensor
from engine.explanation.layers import SumLayers, max_pool
from engine.explanation.memo import remembered
from engine.explanation.neighbourhoods import scenes_of
from engine.explanation.scenes import Scenes
from engine.explanation.selection import select
from engine.explanation.settings import GemSettings
from engine.nn.graph_inputs import GraphInputs
from engine.nn.weights import Weights, rebuild, weights_of

WIDTH = 32
_MOST_SAMPLED, _SLIVERS = 2_000, 96  # Nodes whose subgraphs are trained on: in all, and in a step.
_FEWEST_TO_VALIDATE = 30  # With fewer, the last epoch is a better bet than the best-looking one.


class TargetNetwork(nn.Module):
    """Sum layers joined into a linear head; for graphs, with BatchNorm and max pooling."""

    def __init__(self, inputs: GraphInputs, task: Task, depth: int, n_classes: int) -> None:
        super().__init__()
        self.inputs = inputs
        kinds = len(inputs.edge_labels)
        self.layers = SumLayers(inputs.width, kinds, WIDTH, depth, batch_norm=task == "graph")
        self.head = nn.Linear(WIDTH * depth, n_classes)

    def on_nodes(self, batch: Batch, nodes: np.ndarray) -> Tensor:
        """The logits of the batch's `nodes`."""
        chosen = tensor(nodes, batch.features.device)
        return self.head(torch.cat([h.index_select(0, chosen) for h in self.layers(batch)], 1))

    def on_scenes(self, scenes: Scenes, device: torch.device) -> Tensor:
        """The logits of each scene's case."""
        if scenes.hops is None:
            states = torch.cat(self.layers(scene_batch(self.inputs, scenes, device)), 1)
            return self.head(max_pool(states, tensor(scenes.node_scene, device), len(scenes)))
        # A node without an edge cannot reach the centre, and most nodes of a copy have none.
        used = np.zeros(len(scenes.nodes), bool)
        used[scenes.centres] = used[scenes.edges] = True
        place = used.cumsum() - 1
        features, codes = encoded(self.inputs, scenes.graphs)
        features, kinds = features[scenes.nodes[used]], len(self.inputs.edge_labels)
        batch = batch_of(features, place[scenes.edges], codes[scenes.rows], kinds, device)
        return self.on_nodes(batch, place[scenes.centres])

    def on_cases(self, graphs: GraphSet, cases: np.ndarray, device: torch.device) -> Tensor:
        """The logits of `cases`, in their whole graphs."""
        if graphs.cases is not None:
            return self.on_nodes(_whole(self.inputs, graphs, device), graphs.cases[cases])
        scenes = Scenes.of_graphs(graphs, cases)
        if len(cases) == 1:
            return self.on_scenes(scenes, device)
        everyone = np.arange(len(cases))
        parts = (scenes.take(everyone[part])[0] for part in scenes.parts(everyone))
        return torch.cat([self.on_scenes(part, device) for part in parts])


@stored("explanation.BuiltInModel")
@dataclass(frozen=True, eq=False)
class BuiltInModel:
    """A trained `TargetNetwork`, as a model file holds it."""

    inputs: GraphInputs
    task: Task
    depth: int
    n_classes: int
    weights: Weights

    def __post_init__(self) -> None:
        require(1 <= self.depth <= 8, "a target of impossible depth")
        require(all(np.isfinite(w).all() for w in self.weights.values()), "unusable weights")
        _ = self.network  # Building it checks every name and shape.

    @cached_property
    def network(self) -> TargetNetwork:
        return self.build()

    def build(self) -> TargetNetwork:
        shape = self.inputs, self.task, self.depth, self.n_classes
        return rebuild(lambda: TargetNetwork(*shape), self.weights)


class BuiltInTarget:
    """Answers for a `BuiltInModel`, straight from the scenes' arrays."""

    sees_only_edges = True

    def __init__(self, model: BuiltInModel, device: torch.device = CPU) -> None:
        self.network = model.network if device.type == "cpu" else model.build().to(device)
        self.device = device

    def __call__(self, scenes: Scenes) -> np.ndarray:
        with torch.inference_mode():
            return _probabilities(self.network.on_scenes(scenes, self.device))

    def on_cases(self, graphs: GraphSet, cases: np.ndarray) -> np.ndarray:
        if graphs.cases is None:
            return self._predict(graphs, cases)
        every = remembered(graphs, self, lambda g: self._predict(g, np.arange(len(g))))
        return every[cases]

    def _predict(self, graphs: GraphSet, cases: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return _probabilities(self.network.on_cases(graphs, cases, self.device))


def train_target(
    graphs: GraphSet,
    inputs: GraphInputs,
    codes: np.ndarray,
    settings: GemSettings,
    device: torch.device,
    rng: np.random.Generator,
    progress: Progress,
) -> BuiltInModel:
    """Train on cases whose class `codes` are not negative. The best validation epoch wins."""
    on_nodes = graphs.task == "node"
    train, valid = stratified_holdout(codes, 0.125, rng)
    if len(valid) < _FEWEST_TO_VALIDATE:
        train, valid = np.flatnonzero(codes >= 0), valid[:0]
    n_classes = int(codes.max()) + 1
    network = TargetNetwork(inputs, graphs.task, settings.hops, n_classes).to(device)
    steps = 1 if on_nodes else math.ceil(len(train) / (128 if len(train) >= 1000 else 32))
    epochs = settings.target_epochs or _usual_epochs(graphs, steps)
    optimiser = torch.optim.Adam(network.parameters(), 0.01, fused=True)
    labels = tensor(codes.astype(np.int64), device)
    whole = _whole(inputs, graphs, device) if on_nodes else None
    in_parts = on_nodes and settings.edge_dropout > 0
    sampled = rng.permutation(train)[:_MOST_SAMPLED]
    around = scenes_of(graphs, sampled, settings.hops, settings.neighbourhood) if in_parts else None

    def loss(cases: np.ndarray) -> Tensor:
        if graphs.cases is None or whole is None:
            shown = _thinned(Scenes.of_graphs(graphs, cases), settings.edge_dropout, rng)
            return functional.cross_entropy(network.on_scenes(shown, device), labels[cases])
        logits = network.on_nodes(whole, graphs.cases[cases])
        error = functional.cross_entropy(logits, labels[cases], label_smoothing=0.05)
        if around is None or rng.random() >= 0.5:
            return error
        chosen = rng.integers(len(sampled), size=_SLIVERS)
        logits = network.on_scenes(_slivers(around.take(chosen)[0], rng), device)
        on_slivers = functional.cross_entropy(logits, labels[sampled[chosen]])
        return error + 4 * settings.edge_dropout * on_slivers

    best, weights = math.inf, None
    for epoch in range(epochs):
        network.train()
        for step, cases in enumerate(np.array_split(rng.permutation(train), steps)):
            done = (epoch * steps + step) / (epochs * steps)
            progress(done, f"Training the model to explain: epoch {epoch + 1} of {epochs}")
            optimiser.param_groups[0]["lr"] = 0.01 * min(1.0, 3 * (1 - done))
            optimiser.zero_grad()
            loss(cases).backward()
            optimiser.step()
        if len(valid) and (epochs - 1 - epoch) % max(1, epochs // 20) == 0:
            network.eval()
            with torch.no_grad():
                answer = network.on_cases(graphs, valid, device)
                error = functional.cross_entropy(answer, labels[valid])
            if error.item() < best:
                best, weights = error.item(), weights_of(network)
    return BuiltInModel(
        inputs, graphs.task, settings.hops, n_classes, weights or weights_of(network)
    )


def _thinned(scenes: Scenes, share: float, rng: np.random.Generator) -> Scenes:
    """Hide `share` of the edges, and in that share of the graphs, half of them or more.

    An explanation leaves a graph almost bare. A model that has seen no such graph can put them
    all in one class, and then no few edges keep a prediction of another.
    """
    hidden = np.full(len(scenes), share)
    if share:
        bare = rng.random(len(scenes)) < share
        hidden[bare] = rng.uniform(0.5, 1, bare.sum())
    return scenes.with_edges(rng.random(len(scenes.rows)) >= hidden[scenes.edge_scene])


def _slivers(scenes: Scenes, rng: np.random.Generator) -> Scenes:
    """A few connected edges of each neighbourhood, at random.

    That is what a node's explanation looks like. Thinning the whole graph evenly never gives
    one, and a model that has seen none puts a hub with six edges in an arbitrary class.
    """
    assert scenes.hops is not None
    sizes = rng.integers(2, 13, len(scenes))
    nearness = rng.random(len(scenes))[scenes.edge_scene] * scenes.hops[scenes.edges].sum(axis=1)
    return scenes.with_edges(select(scenes, rng.random(len(nearness)) - nearness / 2, sizes, True))


def _usual_epochs(graphs: GraphSet, steps: int) -> int:
    if graphs.task == "node":
        return int(np.clip(6_000_000 / max(graphs.n_nodes, 1), 150, 600))
    return int(np.clip(800 / steps, 8, 100))


def _whole(inputs: GraphInputs, graphs: GraphSet, device: torch.device) -> Batch:
    features, codes = encoded(inputs, graphs)
    return batch_of(features, graphs.edges, codes, len(inputs.edge_labels), device)


def _probabilities(logits: Tensor) -> np.ndarray:
    return logits.softmax(1, torch.float64).cpu().numpy()
