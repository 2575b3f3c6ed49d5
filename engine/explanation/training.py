"""Teaching an explainer, within a budget of questions to the target."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from engine.core.progress import Progress, span
from engine.explanation.autoencoder import GraphAutoencoder, reconstruction_error
from engine.explanation.batches import tensor
from engine.explanation.distillation import MOST_GROUPS, distil
from engine.explanation.explainer import EdgeScorer
from engine.explanation.groups import group_edges
from engine.explanation.scenes import Ask, Scenes
from engine.explanation.selection import select
from engine.explanation.settings import GemSettings
from engine.explanation.teacher import SHAPLEY_STEPS, shapley

MOST_CASES = 4_000
TRIES = 6  # Selections tried on each case in a step of practice.
NOISE = 0.3  # Of the scores, when trying selections.
MOST_PRACTICE = 0.7  # The share of training, at its end, that includes practice.
USUAL_STEPS = 700


@dataclass(frozen=True)
class Course:
    """The cases to learn from, in random order, and the means to do it."""

    ask: Ask
    scenes: Scenes
    probabilities: np.ndarray  # The target's, on each case's whole graph.
    budget: int
    connected: bool
    settings: GemSettings
    device: torch.device
    rng: np.random.Generator

    def affordable(self, questions: np.ndarray, share: float) -> tuple[Scenes, float]:
        """The first cases whose `questions` fit in a `share` of the budget, and their cost."""
        size = np.maximum(1, (self.scenes.node_counts + self.scenes.edge_counts / 4) / 50)
        cost = np.cumsum(questions * size)
        fitting, by_count = (
            int(c.searchsorted(share * self.budget)) for c in (cost, np.cumsum(questions))
        )
        # Huge graphs get a few cases even so: none would teach nothing.
        count = max(1, fitting, min(by_count, 16))
        return self.scenes.take(np.arange(count))[0], float(cost[count - 1])

    def metered(self, questions: float, progress: Progress) -> Ask:
        """The target, reporting progress toward about this many `questions`."""
        asked = 0

        def ask(scenes: Scenes) -> np.ndarray:
            nonlocal asked
            progress(min(1.0, asked / questions), "Removing edges to see which ones matter")
            asked += len(scenes)
            return self.ask(scenes)

        return ask


def teach_scorer(network: EdgeScorer, course: Course, progress: Progress) -> int:
    """Imitate the Shapley values, then also practise. Returns the number of cases used."""
    settings, rng = course.settings, course.rng
    questions = 2 * (np.minimum(course.scenes.edge_counts, SHAPLEY_STEPS) + 1)
    scenes, cost = course.affordable(questions, 0.5)
    questions, classes = questions[: len(scenes)], course.probabilities.argmax(axis=1)
    ask = course.metered(questions.sum(), span(progress, 0, 0.25))
    groups = group_edges(scenes, settings.groups)
    # One order and its reverse are noisy, but the explainer averages over the cases.
    values = shapley(ask, scenes, classes, groups, 1, rng)[groups.of_edge]
    largest = np.full(len(scenes), 0.01)  # A scene in which nothing matters must not shout noise.
    np.maximum.at(largest, scenes.edge_scene, np.abs(values))
    wanted = tensor((values / largest[scenes.edge_scene]).astype(np.float32), course.device)

    epochs = _epochs(settings, scenes)
    per_epoch = TRIES * cost / questions.mean()
    practice = min(MOST_PRACTICE, (course.budget - cost) / (per_epoch * epochs))

    def error(cases: np.ndarray, done: float) -> Tensor:
        batch, origin = scenes.take(cases)
        scores = network(batch, course.probabilities[cases], course.device)
        imitation = (scores - wanted[origin]).square().mean()
        if done < 1 - practice:
            return imitation
        gain = _practise(course, batch, classes[cases], scores.detach().cpu().numpy())
        reward = (scores * tensor(gain.astype(np.float32), course.device)).sum() / len(cases)
        return imitation - reward / NOISE

    _descend(network, error, scenes, epochs, 0.01, True, rng, span(progress, 0.25, 1))
    return len(scenes)


def _practise(
    course: Course, scenes: Scenes, classes: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """For each edge, the covariance between its being selected and the prediction's being kept.

    Shapley values rate edges one by one, but an explanation is judged as a set. So try a few
    noisy top-K selections on the target. If selections are drawn with odds exp(Σ scores), this
    covariance is the gradient of the expected reward, and it needs none from the target.
    """
    rng, k = course.rng, course.settings.k
    sizes = np.rint(k * np.exp(rng.uniform(np.log(0.5), np.log(3), len(scenes)))).clip(1)
    sizes[rng.random(len(sizes)) < 0.4] = k
    which = np.tile(np.arange(len(scenes)), TRIES)
    copies, origin = scenes.take(which)
    noisy = scores[origin] + NOISE * rng.gumbel(size=len(origin))
    chosen = select(copies, noisy, sizes.astype(np.int64)[which], course.connected)
    kept = course.ask(copies.with_edges(chosen))[np.arange(len(which)), classes[which]]
    reward = kept.reshape(TRIES, -1)
    # Scaled within a case, so that one whose tries all fail still learns which fail least.
    advantage = 0.3 * ((reward - reward.mean(axis=0)) / (reward.std(axis=0) + 0.05)).ravel()
    return np.bincount(origin, chosen * advantage[copies.edge_scene]) / (TRIES - 1)


def teach_autoencoder(network: GraphAutoencoder, course: Course, progress: Progress) -> int:
    """Reconstruct the distilled subgraphs. Returns the number of cases used."""
    settings = course.settings
    questions = 2 * np.minimum(course.scenes.edge_counts, MOST_GROUPS) + 3
    scenes, _ = course.affordable(questions, 1.0)
    ask = course.metered(questions[: len(scenes)].sum(), span(progress, 0, 0.3))
    groups = group_edges(scenes, settings.groups, MOST_GROUPS)
    classes = course.probabilities.argmax(axis=1)
    distilled = distil(ask, scenes, classes, groups, settings.k, course.connected)
    wanted = tensor(distilled.weights.astype(np.float32), course.device)

    def error(cases: np.ndarray, done: float) -> Tensor:
        batch, origin = scenes.take(cases)
        return reconstruction_error(network.encode(batch, course.device), batch, wanted[origin])

    rate = 0.01 if scenes.hops is None else 0.003
    epochs = _epochs(settings, scenes)
    _descend(network, error, scenes, epochs, rate, False, course.rng, span(progress, 0.3, 1))
    return len(scenes)


def _steps(scenes: Scenes) -> int:
    """Steps in an epoch: 16 to 64 cases each, and fewer if they are large."""
    by_cases = len(scenes) / np.clip(len(scenes) // 32, 16, 64)
    return min(len(scenes), math.ceil(max(by_cases, len(scenes.rows) / 20_000)))


def _epochs(settings: GemSettings, scenes: Scenes) -> int:
    return settings.epochs or int(np.clip(USUAL_STEPS / _steps(scenes), 10, 60))


def _descend(
    network: nn.Module,
    error: Callable[[np.ndarray, float], Tensor],
    scenes: Scenes,
    epochs: int,
    rate: float,
    decay: bool,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """Adam on `error(cases, share of training done)`."""
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
    steps = _steps(scenes)
    for epoch in range(epochs):
        for step, cases in enumerate(np.array_split(rng.permutation(len(scenes)), steps)):
            done = (epoch * steps + step) / (epochs * steps)
            progress(done, f"Training the explainer: epoch {epoch + 1} of {epochs}")
            if decay:
                optimiser.param_groups[0]["lr"] = rate * min(0.1 + 20 * done, 1 - done)
            optimiser.zero_grad()
            error(cases, done).backward()
            optimiser.step()
