"""What an analysis finds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.stored import stored

GEM, RANDOM, NEAREST, NO_EDGES = "Gem", "Random edges", "Nearest edges", "No edges"


@stored("explanation.Shape")
@dataclass(frozen=True, eq=False)
class Shape:
    """A connected piece that recurs in the explanations of one class."""

    predicted: int  # A position among the classes.
    cases: int  # How many explanations of that class hold it.
    elsewhere: int  # How many explanations of the other classes do.
    example: int  # The position of one case that has it.
    rows: np.ndarray  # Its edges in that case, as positions in `GraphSet.edges`.


@stored("explanation.ExplanationResult")
@dataclass(frozen=True, eq=False)
class ExplanationResult:
    """Every case's explanation at one K, and the checks on the cases that nothing trained on."""

    k: int
    connected: bool
    target: str  # What was explained, in words.
    own_target: bool  # Whether Gem trained it, and so knows which cases it has seen.
    class_names: tuple[str, ...]  # For display, in the order of the model's classes.
    predicted: np.ndarray  # Each case's position among the classes.
    actual: np.ndarray  # Likewise; -1 for a blank, and -2 for a class the target does not know.
    # One row a case: its IDs, class, predicted, probability, probability_on_explanation,
    # keeps_prediction, edges, held_out.
    cases: pd.DataFrame
    # One row an edge: the case's IDs, source, target, weight, selected. For nodes, whose
    # neighbourhoods overlap, only the selected edges are listed.
    explanations: pd.DataFrame
    checked: np.ndarray  # Positions of the cases behind `curves` and `checks`.
    curves: pd.DataFrame  # method, k, predicted, cases, kept: the share that keep the prediction.
    checks: pd.DataFrame  # At `k`: method, case, kept, log_odds_drop, motif_auc.
    shapes: tuple[Shape, ...]
    notes: tuple[str, ...] = ()

    @property
    def held_out(self) -> np.ndarray:
        return self.cases["held_out"].to_numpy()

    def kept(self, method: str) -> float:
        """The share of checked cases whose `k` edges, chosen by `method`, keep the prediction."""
        return float(self.checks["kept"][self.checks["method"] == method].mean())

    def tables(self) -> dict[str, pd.DataFrame]:
        names = np.array(self.class_names, object)
        return {
            "explanations": self.explanations,
            "cases": self.cases,
            "faithfulness": self.curves.assign(predicted=names[self.curves["predicted"]]),
        }


@stored("explanation.Comparison")
@dataclass(frozen=True, eq=False)
class Comparison:
    """Several explainers of one target, on the same cases."""

    k: int
    cases: int
    table: pd.DataFrame  # method, kept, motif_auc, milliseconds, training_seconds
    notes: tuple[str, ...] = ()
