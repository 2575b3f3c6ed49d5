"""SCI's layers. All five members run as one batch of matrix products.

Rows come as members × rows × features. Codes are members × 3 × rows × width, in the order
common, control, treated. An arm's representation H joins the common code with that arm's own.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

Layers = dict[str, Tensor]  # "name" is members × copies × inputs × outputs, beside "name_bias".


def initial_values(shapes: dict[str, tuple[int, ...]]) -> Tensor:
    """Every layer in one vector, so that an optimiser's step is a handful of operations."""
    return torch.cat(
        [
            torch.zeros(math.prod(shape))
            if name.endswith("_bias")
            else (2 * torch.rand(math.prod(shape)) - 1) / math.sqrt(shape[2])
            for name, shape in shapes.items()
        ]
    )


def unpack(values: Tensor, shapes: dict[str, tuple[int, ...]]) -> Layers:
    pieces = values.split([math.prod(shape) for shape in shapes.values()])
    return {name: piece.view(shapes[name]) for name, piece in zip(shapes, pieces, strict=True)}


def dense(layers: Layers, name: str, inputs: Tensor) -> Tensor:
    return inputs @ layers[name] + layers[f"{name}_bias"]


def encode(layers: Layers, rows: Tensor, normalised: bool) -> Tensor:
    hidden = functional.elu(dense(layers, "encoder_in", rows.unsqueeze(1)))
    codes = functional.elu(dense(layers, "encoder_out", hidden))
    return unit_length(codes) if normalised else codes


def unit_length(codes: Tensor) -> Tensor:
    return codes * ((codes * codes).sum(-1, keepdim=True) + 1e-8).rsqrt()


def both_arms(codes: Tensor) -> Tensor:
    """Each arm's H for every row: members × 2 × rows × 2·width."""
    return torch.cat([codes[:, :1].expand(-1, 2, -1, -1), codes[:, 1:]], dim=-1)


def outcome_scores(layers: Layers, joined: Tensor) -> Tensor:
    hidden = functional.elu(dense(layers, "head_in", joined))
    hidden = functional.elu(dense(layers, "head_hidden", hidden))
    return dense(layers, "head_out", hidden).squeeze(-1)


def decode(layers: Layers, joined: Tensor) -> Tensor:
    return dense(layers, "decoder_out", functional.elu(dense(layers, "decoder_in", joined)))
