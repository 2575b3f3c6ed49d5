"""The recommended variant: two branches trained apart, and attention fitted on unseen graphs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.classification.calibration import base_logits
from engine.classification.features import FeatureBranch
from engine.classification.fusion import Gate, LinearHead
from engine.classification.settings import KerGINSettings
from engine.classification.structure import StructureBranch
from engine.classification.votes import Votes
from engine.core.progress import Progress, span
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.nn.graph_inputs import GraphInputs


@stored("classification.Recommended")
@dataclass(frozen=True, eq=False)
class Recommended:
    """A fitted model. `head` reads the two branches' weighted evidence, side by side."""

    structure: StructureBranch | None
    features: FeatureBranch | None
    gate: Gate | None  # None with one branch.
    head: LinearHead
    base: np.ndarray

    def __post_init__(self) -> None:
        branches = [branch for branch in (self.structure, self.features) if branch is not None]
        require(len(branches) == 1 + (self.gate is not None), "a gate without two branches")
        for branch in branches:
            require(branch.calibration.offsets.shape == self.base.shape, "other classes")
        require(self.head.matrix.shape == (2 * self.classes, self.classes), "other classes")

    @classmethod
    def fit(
        cls,
        graphs: GraphSet,
        codes: np.ndarray,
        inputs: GraphInputs,
        settings: KerGINSettings,
        progress: Progress,
    ) -> Self:
        structure = features = None
        base = base_logits(codes)
        by_structure = by_features = np.zeros((len(codes), len(base)))
        middle = {"both": 0.2, "structure": 1.0, "features": 0.0}[settings.branches]
        if settings.branches != "features":
            stage = span(progress, 0.0, middle)
            structure, by_structure = StructureBranch.fit(graphs, codes, inputs, settings, stage)
        if settings.branches != "structure":
            stage = span(progress, middle, 1.0)
            features, by_features = FeatureBranch.fit(graphs, codes, inputs, settings, stage)
        return cls.fuse(structure, features, (by_structure, by_features), codes, settings)

    @classmethod
    def fuse(
        cls,
        structure: StructureBranch | None,
        features: FeatureBranch | None,
        left_out: tuple[np.ndarray, np.ndarray],
        codes: np.ndarray,
        settings: KerGINSettings,
    ) -> Self:
        """Join fitted branches, given their evidence on left-out training graphs."""
        base, gate = base_logits(codes), None
        if structure is not None and features is not None:
            gate = Gate.fit(*left_out, codes, free=settings.fusion == "attention")
        adding = np.tile(np.eye(len(base)), (2, 1)) * (1.0 if gate is None else gate.gain)
        model = cls(structure, features, gate, LinearHead(adding, base), base)
        if settings.classifier == "mlp" and (settings.fusion != "concatenation" or gate is None):
            return model
        rows = np.hstack(model._weigh(*left_out)[1:])
        head = LinearHead.fit(rows, codes, "svm" if settings.classifier == "svm" else "logistic")
        return cls(structure, features, gate, head, base)

    @property
    def classes(self) -> int:
        return len(self.base)

    @property
    def losses(self) -> pd.DataFrame | None:
        return None if self.features is None else self.features.losses

    def vote(self, graphs: GraphSet) -> Votes:
        found = [None if b is None else b.evidence(graphs) for b in (self.structure, self.features)]
        silent = np.zeros((len(graphs), self.classes))
        weight, structure, features = self._weigh(*(silent if e is None else e for e in found))
        upper, lower = np.split(self.head.matrix, 2)
        pushes = (structure @ upper, features @ lower)
        first, second = (None if evidence is None else self.base + evidence for evidence in found)
        return Votes.of(self.head.offsets + sum(pushes), (first, second), pushes, weight)

    def _weigh(self, structure: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, ...]:
        """The weight on structure, and both branches' evidence times their weights."""
        if self.gate is None:
            weight = np.full(len(structure), float(self.features is None))
        else:
            weight = self.gate(structure, features)
        return weight, weight[:, None] * structure, (1 - weight[:, None]) * features
