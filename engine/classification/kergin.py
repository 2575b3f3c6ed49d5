"""The KerGIN estimator."""

from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from engine.classification.inputs import check_graph_task, training_classes
from engine.classification.patterns import Patterns, find_patterns
from engine.classification.published import Published
from engine.classification.recommended import Recommended
from engine.classification.settings import KerGINSettings
from engine.classification.structure import StructureBranch
from engine.classification.twins import fingerprints
from engine.classification.votes import Votes
from engine.core.errors import InputError
from engine.core.estimator import Estimator
from engine.core.progress import Progress, silent, span
from engine.core.stored import require, stored
from engine.data.graphs import GraphSet
from engine.nn.graph_inputs import GraphInputs

WORK_AT_ONCE = 400_000  # Nodes and edges, which bounds the memory of a prediction.
WORK_A_GRAPH = 50


@stored("classification.KerGIN")
class KerGIN(Estimator[KerGINSettings]):
    """Classifies graphs with a kernel (*structure*) and a GNN (*features*), fused by attention.

    After Xu, Ge, Chen and Luo. `KerGINSettings` lists the settings.

    >>> from engine.classification.worlds import ring_world
    >>> graphs = ring_world(120, knob=1.0)
    >>> model = KerGIN(epochs=5).fit(graphs[:100])
    >>> bool(model.attention(graphs[100:])["structure"].mean() > 0.5)
    True
    """

    settings_type = KerGINSettings

    classes_: pd.Index
    inputs_: GraphInputs
    model_: Recommended | Published
    training_ids_: pd.Index
    training_codes_: np.ndarray  # Positions in `classes_`.
    training_prints_: np.ndarray  # To recognise their twins.

    def fit(self, graphs: GraphSet, progress: Progress | None = None) -> Self:
        """Learn from every graph that has a class."""
        with self._fitting(progress) as report:
            known, self.classes_, codes = training_classes(graphs)
            self.inputs_ = GraphInputs.fit(known)
            variant = Published if self.settings.variant == "published" else Recommended
            stage = span(report, 0.01, 0.99)
            self.model_ = variant.fit(known, codes, self.inputs_, self.settings, stage)
            self.training_ids_, self.training_codes_ = known.ids, codes
            self.training_prints_ = fingerprints(known, self.inputs_)
        return self

    def predict(self, graphs: GraphSet) -> pd.Series:
        """Each graph's most probable class."""
        chosen = self.votes(graphs).fused.argmax(axis=1)
        return pd.Series(self.classes_[chosen], graphs.ids, name="class")

    def predict_proba(self, graphs: GraphSet) -> pd.DataFrame:
        """Each graph's probability of each of `classes_`."""
        return pd.DataFrame(self.votes(graphs).fused, graphs.ids, self.classes_)

    def attention(self, graphs: GraphSet) -> pd.DataFrame:
        """The weights of `features` and `structure` for each graph, which sum to 1."""
        weight = self.votes(graphs).weight
        return pd.DataFrame({"features": 1 - weight, "structure": weight}, graphs.ids)

    def shares(self, graphs: GraphSet) -> pd.DataFrame:
        """Each branch's share of the decision: its weight times how far it moves the logits."""
        share = self.votes(graphs).share
        return pd.DataFrame({"features": 1 - share, "structure": share}, graphs.ids)

    def votes(self, graphs: GraphSet, progress: Progress = silent) -> Votes:
        """All of the above and each branch's own probabilities, as arrays, in one pass."""
        self._check(graphs)
        work = graphs.node_starts + graphs.edge_starts + WORK_A_GRAPH * np.arange(len(graphs) + 1)
        cuts = np.flatnonzero(np.diff(work[:-1] // WORK_AT_ONCE)) + 1
        parts = []
        for start, end in pairwise([0, *cuts, len(graphs)]):
            progress(start / max(len(graphs), 1), "Classifying")
            parts.append(self.model_.vote(graphs[start:end] if len(cuts) else graphs))
        return Votes.joined(parts)

    @property
    def has_neighbours(self) -> bool:
        """Whether `nearest` works: it takes the recommended variant's structure branch."""
        return isinstance(self.model_, Recommended) and self.model_.structure is not None

    def nearest(self, graphs: GraphSet, index: int, k: int = 5) -> pd.DataFrame:
        """The `k` training graphs most like the graph at position `index`, by the kernel."""
        similarity = self._kernel().similarity(self._one(graphs, index))[0]
        order = np.argsort(-similarity, kind="stable")[: max(k, 0)]
        return pd.DataFrame(
            {
                "graph": self.training_ids_[order],
                "class": self.classes_[self.training_codes_[order]],
                "similarity": similarity[order].clip(0, 1),
            }
        )

    def patterns(self, graphs: GraphSet, index: int) -> Patterns:
        """How each WL pattern of the graph at position `index` pushed the kernel's vote."""
        one, branch = self._one(graphs, index), self._kernel()
        if branch.counting.kernel != "wl":
            raise InputError("Only the kernel 'wl' has patterns to show.")
        chosen, rival = np.argsort(-self.votes(one).fused[0], kind="stable")[:2]
        return find_patterns(branch, one, self.training_codes_, chosen, rival)

    def validate(self) -> None:
        require(isinstance(self.inputs_, GraphInputs), "no inputs")
        require(isinstance(self.model_, Recommended | Published), "no model")
        require(isinstance(self.classes_, pd.Index) and self.classes_.is_unique, "no classes")
        require(self.model_.classes == len(self.classes_), "a model for other classes")
        codes = self.training_codes_
        require(codes.dtype == np.int64 and codes.shape == self.training_ids_.shape, "other graphs")
        require(self.training_prints_.shape == codes.shape, "fingerprints of other graphs")
        require(((codes >= 0) & (codes < len(self.classes_))).all(), "an unknown class")
        if self.has_neighbours:
            require(self._kernel().holders.shape[0] == len(codes), "a kernel on other graphs")

    def _check(self, graphs: GraphSet) -> None:
        check_graph_task(graphs)
        self.inputs_.check(graphs)

    def _one(self, graphs: GraphSet, index: int) -> GraphSet:
        self._check(graphs)
        if not isinstance(index, int | np.integer) or not -len(graphs) <= index < len(graphs):
            raise InputError(f"Give a position from 0 to {len(graphs) - 1}, not {index!r}.")
        return graphs[[index]]

    def _kernel(self) -> StructureBranch:
        if isinstance(self.model_, Published) or self.model_.structure is None:
            raise InputError("This takes the structure branch of the recommended variant.")
        return self.model_.structure
