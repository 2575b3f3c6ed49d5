"""What both variants' networks share: their shape, their batches and their training loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np
import torch
from torch import Tensor, nn

from engine.classification.settings import Network
from engine.core.errors import InputError
from engine.core.settings import Device
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.nn.runtime import choose_device

CPU = torch.device("cpu")
GPU_PAYS_ABOVE = 20_000  # Nodes a batch. Below this, launching kernels costs more than they save.

# Graph positions (None for all) and a device in, a network's input out.
Cutter = Callable[[np.ndarray | None, torch.device], Any]
Batch = tuple[Any, Tensor]


@stored("classification.Shape")
@dataclass(frozen=True)
class Shape:
    """What it takes to build a network again."""

    network: Network
    inputs: int
    width: int
    layers: int
    classes: int

    def __post_init__(self) -> None:
        require(self.network in get_args(Network), "an unknown network")
        require(1 <= self.layers <= 10, "a number of layers out of range")

    @property
    def joined(self) -> int:
        """The width of H_G."""
        return self.inputs + self.layers * self.width


class Plan(NamedTuple):
    """How long and how fast to train."""

    epochs: int
    learning_rate: float
    batch_size: int


def device_for(wanted: Device, graphs: GraphSet, plan: Plan) -> torch.device:
    """Where to train."""
    nodes = graphs.n_nodes * min(1.0, plan.batch_size / len(graphs))
    return choose_device(wanted, gpu_pays=nodes > GPU_PAYS_ABOVE)


def deal(
    cut: Cutter, codes: np.ndarray, order: np.ndarray, size: int, device: torch.device
) -> list[Batch]:
    """The graphs at `order` and their classes, in even batches of at most about `size`."""
    if len(order) == 1:
        order = np.repeat(order, 2)  # BatchNorm needs two rows.
    parts = np.array_split(order, min(-(-len(order) // size), len(order) // 2))
    return [(cut(part, device), torch.from_numpy(codes[part]).to(device)) for part in parts]


def train_epoch(
    network: nn.Module, optimiser: torch.optim.Optimizer, batches: Iterable[Batch]
) -> float:
    """One step for each batch. Returns the mean loss."""
    network.train()
    losses = []
    for batch, classes in batches:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(network(batch), classes)
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
    mean = float(torch.stack(losses).mean())
    if not np.isfinite(mean):
        raise InputError("Training diverged. Lower 'learning_rate', or use fewer 'layers'.")
    return mean


def ticking(batches: Sequence[Batch], tick: Callable[[], object]) -> Iterator[Batch]:
    """`batches`, with a call to `tick` now and then, so that a long epoch can be cancelled."""
    for index, batch in enumerate(batches):
        if index % 32 == 0:
            tick()
        yield batch
