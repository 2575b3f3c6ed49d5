"""What a model and each of its branches say about some graphs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from engine.core.stored import require, stored


@stored("classification.Votes")
@dataclass(frozen=True, eq=False)
class Votes:
    """Probabilities are graphs × classes. A branch that the model lacks is None."""

    fused: np.ndarray
    structure: np.ndarray | None
    features: np.ndarray | None
    weight: np.ndarray  # The attention on structure. The rest is on features.
    share: np.ndarray  # Structure's share of the decision.

    def __post_init__(self) -> None:
        require(self.weight.shape == self.share.shape == self.fused.shape[:1], "ragged votes")
        for branch in self.structure, self.features:
            require(branch is None or branch.shape == self.fused.shape, "ragged votes")

    @classmethod
    def of(
        cls,
        fused: np.ndarray,
        alone: tuple[np.ndarray | None, np.ndarray | None],
        pushes: tuple[np.ndarray, np.ndarray],
        weight: np.ndarray,
    ) -> Self:
        """From logits: fused, of each branch `alone`, and what each branch adds to the fused.

        share = |structure's push| / (|structure's push| + |features' push|)
        """
        sizes = [np.ptp(push, axis=1) for push in pushes]
        total = sizes[0] + sizes[1]
        share = np.divide(sizes[0], total, out=weight.copy(), where=total > 0)
        structure, features = (None if a is None else special.softmax(a, axis=1) for a in alone)
        return cls(special.softmax(fused, axis=1), structure, features, weight, share)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The votes of several sets of graphs, one after another."""
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        stacked = [None if column[0] is None else np.concatenate(column) for column in columns]
        return cls(*stacked)  # type: ignore[arg-type]
