"""A GIN that computes each layer once for each distinct neighbourhood.

    h_v ← MLP(h_v + Σ_neighbours h_u),    H_G = [Σ_v h_v for every layer, the input too]

Outputs and gradients equal those of PyG's `GINConv` on all the nodes.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from engine.classification.quotient import Quotient
from engine.data.graphs import GraphSet
from engine.nn.sparse import SparseOperator


class ColourBatch:
    """A `Quotient` as tensors."""

    def __init__(self, quotient: Quotient, device: torch.device) -> None:
        first, *later = quotient.readouts
        # The inputs never change, so what depends on them alone is computed here, once.
        self.pooled_inputs = torch.from_numpy(first @ quotient.inputs).to(device)
        self.gathered_inputs = torch.from_numpy(quotient.hops[0] @ quotient.inputs).to(device)
        self.hops = [SparseOperator(hop, device) for hop in quotient.hops[1:]]
        self.readouts = [SparseOperator(readout, device) for readout in later]
        counts = (np.bincount(r.indices, r.data, minlength=r.shape[1]) for r in later)
        self.shares = [torch.from_numpy(c / c.sum()).float().to(device) for c in counts]


class ColourBatches:
    """Cuts batches for a `FastGIN` out of one graph set."""

    def __init__(self, graphs: GraphSet, inputs: np.ndarray, layers: int) -> None:
        self.quotient = Quotient.of(graphs, inputs, layers)

    def __call__(self, chosen: np.ndarray | None, device: torch.device) -> ColourBatch:
        return ColourBatch(self.quotient if chosen is None else self.quotient.take(chosen), device)


class FastGIN(nn.Module):
    """From a `ColourBatch` to each graph's joined sums."""

    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_Layer(width if i else inputs, width) for i in range(layers))

    def forward(self, batch: ColourBatch) -> Tensor:
        sums, states = [batch.pooled_inputs], batch.gathered_inputs
        for index, layer in enumerate(self.layers):
            if index:
                states = batch.hops[index - 1] @ states
            states = layer(states, batch.shares[index])
            sums.append(batch.readouts[index] @ states)
        return torch.cat(sums, dim=1)


class _Layer(nn.Module):
    """Linear, BatchNorm, ReLU, linear, ReLU."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width, bias=False)
        self.norm = nn.BatchNorm1d(width)
        self.second = nn.Linear(width, width)

    def forward(self, gathered: Tensor, shares: Tensor) -> Tensor:
        hidden, norm = self.first(gathered), self.norm
        if self.training:
            hidden = _CountedNorm.apply(hidden, norm.weight, norm.bias, shares, norm)
        else:
            hidden = norm(hidden)
        return self.second(hidden.relu_()).relu_()


class _CountedNorm(torch.autograd.Function):
    """BatchNorm in which each row stands for its share of the batch's nodes."""

    @staticmethod
    def forward(
        ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor, shares: Tensor, norm: Any
    ) -> Tensor:
        mean = shares @ rows
        centred = rows - mean
        variance = shares @ centred.square()
        norm.running_mean.lerp_(mean, norm.momentum)
        norm.running_var.lerp_(variance, norm.momentum)
        inverse = (variance + norm.eps).rsqrt_()
        scale = weight * inverse
        ctx.save_for_backward(centred, inverse, scale, shares)
        return torch.addcmul(bias, centred, scale)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (above,) = gradients  # Already summed over the nodes that a row stands for.
        centred, inverse, scale, shares = ctx.saved_tensors
        to_bias = above.sum(dim=0)
        to_weight = (above * centred).sum(dim=0).mul_(inverse)
        through_statistics = torch.addcmul(to_bias, centred, to_weight * inverse)
        to_rows = torch.addcmul(above, through_statistics, shares[:, None], value=-1).mul_(scale)
        return to_rows, to_weight, to_bias, None, None
