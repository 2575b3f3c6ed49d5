"""A trained SCI network. It answers in NumPy, so that using a model never waits for torch."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from engine.core.stored import require, stored
from engine.effects.members import Member
from engine.effects.sample import FOLDS

_BLOCK = 1_024


def layer_shapes(members: int, features: int, width: int) -> dict[str, tuple[int, ...]]:
    """The weights, then the biases."""
    sizes = {
        "encoder_in": (3, features, width),
        "encoder_out": (3, width, width),
        "head_in": (2, 2 * width, width),
        "head_hidden": (2, width, width),
        "head_out": (2, width, 1),
        "pseudo": (2, width, 1),
        "decoder_in": (2, 2 * width, width),
        "decoder_out": (2, width, features),
    }
    weights = {name: (members, *size) for name, size in sizes.items()}
    return weights | {f"{name}_bias": (members, n, 1, out) for name, (n, _, out) in sizes.items()}


def _elu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, np.exp(np.minimum(values, 0)) - 1)


@stored("effects.NetworkMember")
@dataclass(frozen=True)
class NetworkMember(Member):
    arrays: dict[str, np.ndarray]
    normalised: bool
    logistic: bool

    def _dense(self, name: str, inputs: np.ndarray, fold: int) -> np.ndarray:
        return inputs @ self.arrays[name][fold] + self.arrays[f"{name}_bias"][fold]

    def codes(self, features: np.ndarray, fold: int) -> np.ndarray:
        """The common, control and treated codes: 3 × rows × width."""
        hidden = _elu(self._dense("encoder_in", features, fold))
        codes = _elu(self._dense("encoder_out", hidden, fold))
        if self.normalised:
            return codes / np.sqrt((codes**2).sum(axis=-1, keepdims=True) + 1e-8)
        return codes

    def predict(self, features: np.ndarray, fold: int) -> np.ndarray:
        scores = np.empty((len(features), 2))
        for start in range(0, len(features), _BLOCK):
            codes = self.codes(features[start : start + _BLOCK], fold)
            hidden = np.concatenate([codes[[0, 0]], codes[1:]], axis=-1)
            for name in ("head_in", "head_hidden"):
                hidden = _elu(self._dense(name, hidden, fold))
            scores[start : start + _BLOCK] = self._dense("head_out", hidden, fold)[..., 0].T
        return expit(scores) if self.logistic else scores

    def check(self, width: int) -> None:
        shapes = layer_shapes(FOLDS, width, self.arrays["encoder_in"].shape[-1])
        found = {name: array.shape for name, array in self.arrays.items()}
        require(found == shapes, "a network whose layers do not fit together")
        require(all(np.isfinite(a).all() for a in self.arrays.values()), "broken weights")
