"""The training schedule that every network here follows."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from engine.core.progress import Progress
from engine.recommendation.holdout import Holdout, Score
from engine.recommendation.log import Log

LEAST_GAIN = 1.003  # A smaller rise in NDCG does not count as progress.
UNVALIDATED_EPOCHS = 30


class Network(torch.nn.Module):
    """Embeddings with their optimiser, which learn from whichever log they were last shown."""

    check_every: int  # Epochs.
    patience: int  # Checks.
    fewest_epochs = 0

    def __init__(self, seed: int, device: torch.device) -> None:
        super().__init__()
        self.rng = np.random.default_rng([seed, 3])
        self.device = device

    def show(self, log: Log) -> None:
        raise NotImplementedError

    def epoch(self) -> Iterator[float]:
        """Take one step after another, yielding the share of the epoch that is done."""
        raise NotImplementedError

    def score(self) -> Score:
        """The factual score as it now stands."""
        raise NotImplementedError

    def tensor(self, array: Any, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        return torch.as_tensor(array, dtype=dtype, device=self.device)

    def table(self, *shape: int) -> torch.nn.Parameter:
        """Random embeddings, which are the same on every device."""
        return torch.nn.Parameter(self.tensor(0.1 * self.rng.standard_normal(shape, np.float32)))


def train(
    network: Network, validation: Holdout, most: int, progress: Progress
) -> tuple[int, float]:
    """Train until validation NDCG stops rising, and keep the best state: its epoch and NDCG."""
    network.show(validation.log)
    if not len(validation):
        epochs = min(most, max(UNVALIDATED_EPOCHS, network.fewest_epochs))
        _run(network, range(epochs), progress, lambda done: done / epochs)
        return epochs, np.nan
    best, best_epoch, last_gain, state = -1.0, 0, 0, {}
    expected = network.check_every * network.patience * 3
    for start in range(0, most, network.check_every):
        done = min(start + network.check_every, most)
        _run(network, range(start, done), progress, lambda done: 1 - np.exp(-done / expected))
        if done < min(network.fewest_epochs, most):
            continue
        ndcg = validation.ndcg(network.score())
        if ndcg > best * LEAST_GAIN:
            last_gain = done
        if ndcg > best:
            best, best_epoch, state = ndcg, done, copy.deepcopy(network.state_dict())
        if done - last_gain >= network.check_every * network.patience:
            break
    network.load_state_dict(state)
    return best_epoch, best


def finish(network: Network, log: Log, best_epoch: int, progress: Progress) -> None:
    """Learn from the validation rows too, for a third as long: far cheaper than a fresh start."""
    network.show(log)
    more = -(-best_epoch // 3)
    epochs = range(best_epoch, best_epoch + more)
    _run(network, epochs, progress, lambda done: (done - best_epoch) / more)


def _run(
    network: Network, epochs: range, progress: Progress, fraction: Callable[[float], float]
) -> None:
    for epoch in epochs:
        for share in network.epoch():
            progress(fraction(epoch + share), f"Training, epoch {epoch + 1}")
