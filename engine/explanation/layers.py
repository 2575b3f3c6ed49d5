"""The message passing that the built-in target and the explainer share."""

from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from engine.explanation.batches import Batch

_SHORTEST = 1e-12  # A row of zeros is divided by this.


class SumLayers(nn.Module):
    """h ← ReLU(unit(W·[h, Σ_neighbours h])), giving every layer's h side by side.

    The first layer also reads the labels of a node's edges. Scaling rows to one length keeps a
    hub in the same range as a leaf.
    """

    def __init__(
        self, inputs: int, edge_kinds: int, width: int, depth: int, *, batch_norm: bool = False
    ) -> None:
        super().__init__()
        widths = [2 * inputs + edge_kinds] + [2 * width] * (depth - 1)
        self.linears = nn.ModuleList(nn.Linear(before, width) for before in widths)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in widths if batch_norm)

    def forward(self, batch: Batch) -> list[Tensor]:
        small = isinstance(batch.adjacency, Tensor) and batch.adjacency.is_cpu
        if small and torch.is_inference_mode_enabled() and self._frozen:
            return self._in_numpy(*(part.numpy() for part in batch))
        state, extra, states = batch.features, [batch.edge_kinds], []
        norms = list(self.norms)
        for depth, linear in enumerate(self.linears):
            joined = torch.cat([state, batch.adjacency @ state, *extra], 1)
            state, extra = unit_relu(linear(joined)), []
            if norms and (len(state) > 1 or not self.training):
                state = norms[depth](state)
            states.append(state)
        return states

    def _in_numpy(
        self, state: np.ndarray, kinds: np.ndarray, adjacency: np.ndarray
    ) -> list[Tensor]:
        """The same layers. On one small graph, torch spends most of its time between operations."""
        extra, states = [kinds], []
        for weight, bias, scale, shift in self._frozen:
            state, extra = np.concatenate([state, adjacency.dot(state), *extra], 1).dot(weight), []
            state += bias
            state /= np.maximum(np.sqrt(np.vecdot(state, state)), _SHORTEST)[:, None]
            state = np.maximum(state, 0) * scale + shift
            states.append(torch.from_numpy(state))
        return states

    @cached_property
    def _frozen(self) -> list[tuple[Any, ...]]:
        """Each layer's numbers, with its BatchNorm as a scale and a shift. Empty if they train."""
        if any(parameter.requires_grad for parameter in self.parameters()):
            return []
        layers = []
        pairs: Any = zip_longest(self.linears, self.norms)
        for linear, norm in pairs:
            scale, shift = torch.ones(1), torch.zeros(1)
            if norm is not None:
                scale = norm.weight / (norm.running_var + norm.eps).sqrt()
                shift = norm.bias - norm.running_mean * scale
            layers.append(tuple(a.numpy() for a in (linear.weight.T, linear.bias, scale, shift)))
        return layers


def unit_relu(rows: Tensor) -> Tensor:
    """ReLU of rows scaled to length 1."""
    return _UnitRelu.apply(rows) if rows.requires_grad else (rows / _length(rows)).relu_()


def _length(rows: Tensor) -> Tensor:
    return torch.linalg.vector_norm(rows, dim=1, keepdim=True).clamp_min_(_SHORTEST)


class _UnitRelu(torch.autograd.Function):
    """Written out because autograd's version takes twice the passes over memory."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> Tensor:
        length = _length(rows)
        unit = rows / length
        ctx.save_for_backward(unit, length)
        return unit.relu()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        unit, length = ctx.saved_tensors
        passed = torch.ops.aten.threshold_backward(gradients[0], unit, 0)
        along = (passed * unit).sum(1, keepdim=True)
        return passed.addcmul_(unit, along, value=-1).div_(length)


def max_pool(rows: Tensor, owner: Tensor, count: int) -> Tensor:
    """Each column's maximum over the rows of each owner, or 0 for an owner with none."""
    return _MaxPool.apply(rows, owner, count) if rows.requires_grad else _top(rows, owner, count)


def _top(rows: Tensor, owner: Tensor, count: int) -> Tensor:
    index = owner[:, None].expand_as(rows)
    empty = rows.new_zeros(count, rows.shape[1])
    return empty.scatter_reduce_(0, index, rows, "amax", include_self=False)


class _MaxPool(torch.autograd.Function):
    """Tied rows share the gradient, as in torch's own, whose backward pass is far slower."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, owner: Tensor, count: int) -> Tensor:
        top = _top(rows, owner, count)
        ctx.save_for_backward(rows, owner, top)
        return top

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        rows, owner, top = ctx.saved_tensors
        wins = top.index_select(0, owner).eq_(rows)
        ties = torch.zeros_like(top).scatter_add_(0, owner[:, None].expand_as(wins), wins)
        return wins.mul_((gradients[0] / ties.clamp_min_(1)).index_select(0, owner)), None, None
