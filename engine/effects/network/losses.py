"""SCI's loss terms, each averaged over the members.

L = factual + α·balance + β·pseudo + ρ·HSIC + γ·reconstruction + λ·‖W‖² + group lasso

A batch holds as many controls as treated rows, controls first, so that a rare arm is never
missing from it. Terms that pool rows weight the two halves by the arms' true shares.
"""

import torch
from torch import Tensor
from torch.nn import functional

from engine.effects.network.layers import (
    Layers,
    decode,
    dense,
    encode,
    outcome_scores,
    unit_length,
)
from engine.effects.settings import EffectSettings

_KERNEL_ROWS = 32  # Of each arm. The kernels' cost grows with the square of this.


def errors(scores: Tensor, outcome: Tensor, binary: bool) -> Tensor:
    if binary:
        return functional.binary_cross_entropy_with_logits(scores, outcome, reduction="none")
    return functional.mse_loss(scores, outcome, reduction="none")


def gaussian_kernels(unit_codes: Tensor) -> Tensor:
    """exp(−‖a − b‖²) between rows of length 1."""
    return torch.exp((2 * unit_codes) @ unit_codes.mT - 2)


def _contrast(like: Tensor) -> Tensor:
    """+1/h² for two rows of the same arm, −1/h² otherwise, with h rows in each arm."""
    half = like.shape[-1] // 2
    sign = like.new_ones(2 * half)
    sign[half:] = -1
    return torch.outer(sign, sign) / half**2


def mmd(kernel: Tensor) -> Tensor:
    """The unbiased MMD² between the two halves: the diagonal is dropped."""
    half, contrast = kernel.shape[-1] // 2, _contrast(kernel)
    weights = torch.where(contrast > 0, 1 / (half * (half - 1)), contrast).fill_diagonal_(0)
    return (kernel * weights).sum((-2, -1))


def hsic(kernel: Tensor) -> Tensor:
    """HSIC with a linear kernel on the treatment, divided by (p(1 − p))²."""
    return (kernel * _contrast(kernel)).sum((-2, -1))


def wasserstein(unit_codes: Tensor) -> Tensor:
    """The cost of Sinkhorn's plan for moving one half's codes onto the other's."""
    control, treated = unit_codes.chunk(2, dim=-2)
    distance = (2 - 2 * control @ treated.mT).clamp_min(1e-6).sqrt()
    with torch.no_grad():
        affinity = torch.exp(-10 * distance)
        columns = torch.ones_like(distance[..., :1])
        for _ in range(10):
            rows = 1 / (affinity @ columns)
            columns = 1 / (affinity.mT @ rows)
        plan = rows * affinity * columns.mT / distance.shape[-1]
    return (plan * distance).sum((-2, -1))


def loss_terms(
    layers: Layers,
    rows: Tensor,
    outcome: Tensor,
    shares: Tensor,
    binary: bool,
    settings: EffectSettings,
) -> dict[str, Tensor]:
    """The unweighted terms that depend on data. `rows` is members × 2 arms × rows × features."""
    published, half = settings.variant == "published", rows.shape[2]
    codes = encode(layers, rows.flatten(1, 2), normalised=published).unflatten(2, (2, half))
    common, control, treated = codes.unbind(1)
    own = torch.stack([control[:, 0], treated[:, 1]], dim=1)
    joined = torch.cat([common, own], dim=-1)

    # The paper normalises the codes everywhere. Doing so only here measured much better.
    compared = unit_length(codes[:, :, :, :_KERNEL_ROWS].flatten(2, 3))
    common_kernel, own_kernels = gaussian_kernels(compared).split([1, 2], dim=1)
    by_mmd = settings.balance == "mmd"

    factual = errors(outcome_scores(layers, joined), outcome, binary).mean((0, 2))
    pseudo = errors(dense(layers, "pseudo", own).squeeze(-1), outcome, binary)
    rebuilt = functional.mse_loss(decode(layers, joined), rows, reduction="none").mean((0, 2, 3))
    return {
        "factual": factual.sum() if published else 2 * factual @ shares,
        "balance": (mmd(common_kernel) if by_mmd else wasserstein(compared[:, 0])).mean(),
        "pseudo": 2 * pseudo.mean(),
        # The kernel of two joined codes is the product of their kernels.
        "hsic": 2 * hsic(common_kernel * own_kernels).mean(),
        "reconstruction": rebuilt @ shares,
    }


def group_lasso(layers: Layers) -> Tensor:
    """The summed length of each feature's first-layer weights, in each encoder."""
    first = layers["encoder_in"]
    return torch.linalg.vector_norm(first, dim=-1).sum() / len(first)
