"""Products with a fixed sparse matrix, which is all that summing over neighbours needs."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse


class SparseOperator:
    """A constant matrix A, for which `A @ x` is differentiable in x.

    torch's own backward pass transposes A on every step; this does so once, or never
    if A is `symmetric`.
    """

    def __init__(
        self, matrix: Any, device: torch.device | str = "cpu", *, symmetric: bool = False
    ) -> None:
        self._matrix = matrix
        self._device = device
        self._symmetric = symmetric
        self.tensor = _as_tensor(matrix, device)

    @cached_property
    def transposed(self) -> torch.Tensor:
        return self.tensor if self._symmetric else _as_tensor(self._matrix.T, self._device)

    def __matmul__(self, dense: torch.Tensor) -> torch.Tensor:
        return _Product.apply(dense, self)


def _as_tensor(matrix: Any, device: torch.device | str) -> torch.Tensor:
    rows = sparse.csr_array(matrix)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(
            torch.from_numpy(rows.indptr.astype(np.int32)),
            torch.from_numpy(rows.indices.astype(np.int32)),
            torch.from_numpy(rows.data.astype(np.float32)),
            rows.shape,
            check_invariants=False,
        ).to(device)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: torch.Tensor, operator: SparseOperator) -> torch.Tensor:
        ctx.operator = operator
        return operator.tensor @ dense

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return ctx.operator.transposed @ gradients[0].contiguous(), None
