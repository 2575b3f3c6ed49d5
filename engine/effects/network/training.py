"""Trains SCI's five members together, each on four folds."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from engine.core.errors import InputError
from engine.core.progress import Progress
from engine.effects.network.layers import (
    both_arms,
    encode,
    initial_values,
    outcome_scores,
    unpack,
)
from engine.effects.network.losses import errors, group_lasso, loss_terms
from engine.effects.network.member import NetworkMember, layer_shapes
from engine.effects.sample import FOLDS, Sample, best_for_others
from engine.effects.settings import EffectSettings
from engine.nn.runtime import choose_device

_CHECKPOINTS = 12
_MOST_HELD_ROWS = 4_000


@dataclass(frozen=True)
class Schedule:
    steps: int
    half_batch: int
    penalty_scale: float  # More rows need less regularisation.

    @classmethod
    def of(cls, rows: int, settings: EffectSettings) -> "Schedule":
        growth = min(max(rows / 5_000, 1.0), 36.0) ** 0.5
        steps = settings.steps or round(600 * growth**0.5)
        return cls(steps, round(32 * growth), 1 / growth)


class _Adam:
    """Adam (0.9, 0.99) on one vector, with a running average of where it has been."""

    def __init__(self, values: Tensor, rate: float) -> None:
        self.values, self.rate, self.steps = values, rate, 0
        self.average = values.clone()
        self.mean, self.square = torch.zeros_like(values), torch.zeros_like(values)

    def step(self, gradient: Tensor) -> None:
        self.steps += 1
        self.mean.lerp_(gradient, 0.1)
        # The floor stands in for Adam's ε, and keeps clear of slow subnormal numbers.
        self.square.mul_(0.99).addcmul_(gradient, gradient, value=0.01).clamp_min_(1e-16)
        rate = self.rate * math.sqrt(1 - 0.99**self.steps) / (1 - 0.9**self.steps)
        self.values.addcmul_(self.mean, self.square.rsqrt(), value=-rate)
        self.average.lerp_(self.values, max(0.02, 1 / self.steps))


def train_network(
    sample: Sample, settings: EffectSettings, progress: Progress
) -> tuple[NetworkMember, pd.DataFrame]:
    """The network, and each weighted loss term by step. Call it inside `repeatable`."""
    # A step is some two hundred tiny operations, which a GPU starts no faster than a CPU ends.
    device = choose_device(settings.device, gpu_pays=False)
    schedule, published = Schedule.of(len(sample), settings), settings.variant == "published"
    rng = np.random.default_rng([settings.seed, 3])
    features = torch.as_tensor(sample.features, device=device)
    outcome = torch.as_tensor(sample.outcome, dtype=torch.float32, device=device)
    arms = torch.as_tensor(sample.treated, device=device)
    share = float(sample.treated.mean())
    shares = torch.tensor([1 - share, share], device=device)
    held = torch.as_tensor(_held_rows(sample, rng), device=device)

    shapes = layer_shapes(FOLDS, features.shape[1], settings.width)
    adam = _Adam(initial_values(shapes).to(device), settings.learning_rate)
    layers = {
        name: view.detach().requires_grad_() for name, view in unpack(adam.values, shapes).items()
    }
    decayed = sum(math.prod(shape) for name, shape in shapes.items() if "bias" not in name)
    decay = settings.weight_decay * schedule.penalty_scale / FOLDS
    weights = {
        "factual": 1.0,
        "balance": settings.balance_weight,
        "pseudo": settings.pseudo_weight,
        "hsic": settings.hsic_weight,
        "reconstruction": settings.reconstruction_weight,
        "sparsity": 0.0 if published else settings.sparsity * schedule.penalty_scale,
    }
    scales = torch.tensor(list(weights.values()), device=device)

    history, checkpoints, losses = [], [], []
    stride = max(1, min(10, schedule.steps // _CHECKPOINTS))
    due = set(np.linspace(0, schedule.steps, _CHECKPOINTS + 1)[1:].round().astype(int))
    pools = _pools(sample)
    for first in range(0, schedule.steps, stride):
        progress(first / schedule.steps, "Training the network")
        count, running = min(stride, schedule.steps - first), torch.zeros_like(scales)
        for rows in torch.as_tensor(_batches(pools, count, schedule, rng), device=device):
            terms = loss_terms(
                layers, features[rows], outcome[rows], shares, sample.binary, settings
            )
            weighted = torch.stack([*terms.values(), group_lasso(layers)]) * scales
            pieces = torch.autograd.grad(weighted.sum(), list(layers.values()))
            gradient = torch.cat([piece.flatten() for piece in pieces])
            gradient[:decayed].add_(adam.values[:decayed], alpha=2 * decay)
            adam.step(gradient)
            running += weighted.detach()
            if adam.steps in due:
                checkpoints.append(adam.average.clone())
                averaged = unpack(checkpoints[-1], shapes)
                control, treated = outcome_scores(
                    averaged, both_arms(encode(averaged, features[held], published))
                ).unbind(1)
                scores = torch.where(arms[held], treated, control)
                losses.append(errors(scores, outcome[held], sample.binary).mean(1).cpu().numpy())
        squared = float(adam.values[:decayed].square().sum())
        history.append([adam.steps, *(running / count).tolist(), decay * squared])

    if not np.isfinite(losses).all():
        raise InputError("The network's training diverged. Lower the learning rate.")
    best = [unpack(checkpoints[stage], shapes) for stage in best_for_others(np.array(losses))]
    arrays = {
        name: np.stack([best[fold][name][fold].cpu().numpy() for fold in range(FOLDS)])
        for name in shapes
    }
    table = pd.DataFrame(history, columns=["step", *weights, "weight_decay"])
    return NetworkMember(arrays, published, sample.binary), table


def _pools(sample: Sample) -> list[np.ndarray]:
    """Each member's training rows in each arm."""
    return [
        np.flatnonzero((sample.folds != fold) & (sample.treated == arm))
        for fold in range(FOLDS)
        for arm in (False, True)
    ]


def _batches(
    pools: list[np.ndarray], steps: int, schedule: Schedule, rng: np.random.Generator
) -> np.ndarray:
    """Row numbers, steps × members × 2 arms × rows."""
    size = steps * schedule.half_batch
    drawn = [
        np.resize(rng.choice(pool, min(size, len(pool)), replace=False), size) for pool in pools
    ]
    return np.reshape(drawn, (FOLDS, 2, steps, -1)).transpose(2, 0, 1, 3).copy()


def _held_rows(sample: Sample, rng: np.random.Generator) -> np.ndarray:
    count = min(len(sample) // FOLDS, _MOST_HELD_ROWS)
    folds = (np.flatnonzero(sample.folds == fold) for fold in range(FOLDS))
    return np.array([rng.choice(rows, count, replace=False) for rows in folds])
