"""How good a set of edge weights is, and the controls to hold it against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.progress import Progress
from engine.explanation.result import NEAREST, NO_EDGES, RANDOM
from engine.explanation.scenes import Ask, Scenes
from engine.explanation.selection import main_piece, places, select
from engine.explanation.teacher import ask_copies, log_odds


@dataclass(frozen=True)
class Exam:
    """Cases to be explained, and the target that marks the explanations."""

    ask: Ask
    scenes: Scenes
    probabilities: np.ndarray  # On each case's whole graph.
    connected: bool

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def controls(self, rng: np.random.Generator) -> dict[str, np.ndarray | None]:
        """Weights that know nothing of the target. None stands for keeping no edge."""
        count = len(self.scenes.rows)
        nearness = rng.random(count) - _distances(self.scenes)[self.scenes.edges].sum(axis=1)
        return {RANDOM: rng.random(count), NEAREST: nearness, NO_EDGES: None}

    def on_edges(self, chosen: np.ndarray) -> np.ndarray:
        """The class probabilities when only the `chosen` edges are left."""
        everyone = np.arange(len(self.scenes))
        return ask_copies(self.ask, self.scenes, everyone, lambda edge, _: chosen[edge])

    def on_top(self, weights: np.ndarray | None, k: int) -> np.ndarray:
        """The class probabilities on each case's top `k` edges."""
        if weights is None:
            return self.on_edges(np.zeros(len(self.scenes.rows), bool))
        return self.on_edges(select(self.scenes, weights, k, self.connected))

    def marks(self, weights: np.ndarray | None, k: int) -> pd.DataFrame:
        """For each case: is the prediction kept, how far its log-odds fall, and the motif AUC."""
        answer = self.on_top(weights, k)
        own = np.arange(len(answer)), self.predicted
        flat = np.zeros(len(self.scenes.rows))
        return pd.DataFrame(
            {
                "kept": answer.argmax(axis=1) == self.predicted,
                "log_odds_drop": log_odds(self.probabilities[own]) - log_odds(answer[own]),
                "motif_auc": motif_auc(self.scenes, flat if weights is None else weights),
            }
        )

    def curves(
        self, methods: Mapping[str, np.ndarray | None], sizes: Sequence[int], progress: Progress
    ) -> pd.DataFrame:
        """The share of predictions kept, for each method, size and predicted class."""
        counts = np.bincount(self.predicted)
        present = np.flatnonzero(counts)
        rows = []
        for number, (method, weights) in enumerate(methods.items()):
            for step, k in enumerate(sizes):
                progress((number + step / len(sizes)) / len(methods), "Checking the explanations")
                if weights is not None or not step:
                    kept = self.on_top(weights, k).argmax(axis=1) == self.predicted
                hits = np.bincount(self.predicted, kept)
                rows += [(method, k, c, counts[c], hits[c] / counts[c]) for c in present]
        return pd.DataFrame(rows, columns=["method", "k", "predicted", "cases", "kept"])


def true_motif(scenes: Scenes) -> np.ndarray:
    """Which edges are known to be the explanation. A node's motif is the one it lies in."""
    if scenes.graphs.true_edges is None or not len(scenes.rows):
        return np.zeros(len(scenes.rows), bool)
    truth = scenes.graphs.true_edges[scenes.rows]
    return truth if scenes.hops is None else main_piece(scenes, truth)


def motif_auc(scenes: Scenes, weights: np.ndarray) -> np.ndarray:
    """For each scene, the chance that a true edge outweighs another edge; NaN without both."""
    truth, owner, starts = true_motif(scenes), scenes.edge_scene, scenes.edge_starts
    # Ranking ties once in each order, and averaging, counts them as a half.
    above = places(weights, owner, starts) + places(weights[::-1], owner[::-1], starts)[::-1]
    true = np.bincount(owner, truth, len(scenes))
    mistakes = np.bincount(owner, truth * above / 2, len(scenes)) - true * (true - 1) / 2
    pairs = true * (scenes.edge_counts - true)
    return np.where(pairs > 0, 1 - mistakes / np.maximum(pairs, 1), np.nan)


def _distances(scenes: Scenes) -> np.ndarray:
    """Hops from the node, or in a graph from its best-connected node."""
    if scenes.hops is not None:
        return scenes.hops
    degree = np.bincount(scenes.edges.ravel(), minlength=len(scenes.nodes))
    reached = places(degree, scenes.node_scene, scenes.node_starts) == 0
    distance = np.zeros(len(degree), np.int64)
    for _ in range(30):
        distance += ~reached
        reached[scenes.edges[reached[scenes.edges].any(axis=1)]] = True
    return distance
