"""What an analysis and its follow-ups find."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from engine.classification.scores import accuracy
from engine.classification.twins import Twins
from engine.classification.votes import Votes
from engine.core.stored import require, stored
from engine.data.ids import positions, text_of

FUSED, STRUCTURE, FEATURES = "KerGIN", "Structure alone", "Features alone"
MAJORITY = "Commonest class"


@stored("classification.Result")
@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """A model's answers for every graph of a set, and how they compare with the truth."""

    given: pd.Series  # Each graph's class, on its ID.
    classes: pd.Index  # The model's.
    votes: Votes
    trained: np.ndarray  # Whether the model learnt from the graph in this analysis.
    majority: int  # The commonest class in training, as a position in `classes`.
    twins: Twins
    losses: pd.DataFrame | None
    notes: tuple[str, ...]
    class_names: dict[str, str] = field(default_factory=dict)  # What coded classes mean.

    def __post_init__(self) -> None:
        count = len(self.given)
        require(self.votes.fused.shape == (count, len(self.classes)), "votes on other graphs")
        require(self.trained.shape == self.twins.group.shape == (count,), "parts of other graphs")
        require(0 <= self.majority < len(self.classes), "an unknown class")

    @cached_property
    def truth(self) -> np.ndarray:
        """Positions in `classes`: -1 for a blank, or for a class that the model lacks."""
        return positions(self.classes, self.given)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.votes.fused.argmax(axis=1)

    @cached_property
    def tested(self) -> np.ndarray:
        """Whether the graph has a class that the model did not learn from."""
        return self.given.notna().to_numpy() & ~self.trained

    @cached_property
    def fresh(self) -> np.ndarray:
        """The graphs to summarise weights over: those not trained on, or all if there are none."""
        return self.trained if self.trained.all() else ~self.trained

    @cached_property
    def names(self) -> list[str]:
        """Each class as text, with its meaning where the data gave one."""
        texts = [text_of(value) for value in self.classes.tolist()]
        return [f"{t} ({self.class_names[t]})" if t in self.class_names else t for t in texts]

    def accuracies(self) -> pd.DataFrame:
        """On the tested graphs: the model, each branch alone, and the commonest class."""
        guesses = {FUSED: self.predicted}
        if self.votes.structure is not None and self.votes.features is not None:
            guesses[STRUCTURE] = self.votes.structure.argmax(axis=1)
            guesses[FEATURES] = self.votes.features.argmax(axis=1)
        guesses[MAJORITY] = np.full(len(self.given), self.majority)
        count = int(self.tested.sum())
        rows = [
            (name, *accuracy((guess == self.truth)[self.tested]), count)
            for name, guess in guesses.items()
            if count
        ]
        return pd.DataFrame(rows, columns=["model", "accuracy", "low", "high", "graphs"])

    def predictions(self) -> pd.DataFrame:
        """One row for each graph."""
        votes = self.votes
        columns = {
            "graph": self.given.index,
            "class": self.given.array,
            "predicted": self.classes[self.predicted],
            "part": np.select([self.trained, self.tested], ["training", "held out"], "no class"),
            "attention_structure": votes.weight,
            "attention_features": 1 - votes.weight,
            "share_structure": votes.share,
            "share_features": 1 - votes.share,
        }
        for name, alone in ("structure", votes.structure), ("features", votes.features):
            if alone is not None:
                columns[f"vote_{name}"] = self.classes[alone.argmax(axis=1)]
        for value, chances in zip(self.classes.tolist(), votes.fused.T, strict=True):
            columns[f"probability_{text_of(value)}"] = chances
        return pd.DataFrame(columns)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"predictions": self.predictions()}
        return tables | {"accuracy": self.accuracies()} if self.tested.any() else tables


@stored("classification.Stability")
@dataclass(frozen=True, eq=False)
class Stability:
    """The same training graphs under several seeds. Rows are seeds; columns, all the graphs."""

    seeds: np.ndarray
    weights: np.ndarray
    shares: np.ndarray

    def __post_init__(self) -> None:
        require(self.weights.shape == self.shares.shape, "ragged seeds")
        require(self.weights.shape[:1] == self.seeds.shape, "weights for other seeds")

    def tables(self) -> dict[str, pd.DataFrame]:
        means = {"attention": self.weights.mean(axis=1), "share": self.shares.mean(axis=1)}
        return {"seeds": pd.DataFrame({"seed": self.seeds, **means})}


@stored("classification.Comparison")
@dataclass(frozen=True, eq=False)
class Comparison:
    """Cross-validated accuracy: group, model, accuracy, low, high, difference, margin.

    `difference` is from the first row, and `margin` is its 95% margin, paired by graph.
    """

    table: pd.DataFrame
    folds: int
    graphs: int
    twin_share: float  # Of test graphs, those with a twin in their training folds.

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"comparison": self.table}
