"""A network's weights as the plain arrays that a model file holds."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

Weights = dict[str, np.ndarray]
M = TypeVar("M", bound=torch.nn.Module)


def weights_of(network: torch.nn.Module) -> Weights:
    """A copy of the parameters and buffers, on the CPU."""
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def rebuild(build: Callable[[], M], weights: Weights) -> M:
    """The network that `build` makes, holding `weights` and ready to predict on the CPU.

    Raises if a name or a shape differs. Building on the meta device allocates nothing and
    draws no random number, so every tensor must be a parameter or a persistent buffer.
    """
    with torch.device("meta"):
        network = build()
    network.load_state_dict({k: torch.tensor(v) for k, v in weights.items()}, assign=True)
    return network.eval().requires_grad_(False)
