"""The message passing that the built-in target and the explainer share."""

from typing import Any

import torch
from torch import Tensor, nn

from engine.explanation.batches import Batch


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
        state, extra, states = batch.features, [batch.edge_kinds], []
        norms = list(self.norms)
        for depth, linear in enumerate(self.linears):
            joined = torch.cat([state, batch.adjacency @ state, *extra], 1)
            state, extra = unit_relu(linear(joined)), []
            if norms and (len(state) > 1 or not self.training):
                state = norms[depth](state)
            states.append(state)
        return states


def unit_relu(rows: Tensor) -> Tensor:
    """ReLU of rows scaled to length 1."""
    return _UnitRelu.apply(rows) if rows.requires_grad else (rows / _length(rows)).relu_()


def _length(rows: Tensor) -> Tensor:
    return torch.linalg.vector_norm(rows, dim=1, keepdim=True).clamp_min_(1e-12)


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
