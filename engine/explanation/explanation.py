"""One case's explanation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Explanation:
    """The edges behind one prediction, and what the target says when given only those."""

    edges: pd.DataFrame  # source, target, weight, selected: one row an edge, heaviest first.
    prediction: Any  # The target's class on the whole graph.
    probability: float  # Of that class, on the whole graph.
    kept_probability: float  # Of that class, on the selected edges with every node kept.
    keeps_prediction: bool
    rows: np.ndarray = field(repr=False)  # Where each of `edges` stands in `GraphSet.edges`.

    @property
    def selected_rows(self) -> np.ndarray:
        """Where the selected edges stand in `GraphSet.edges`."""
        return self.rows[self.edges["selected"].to_numpy()]
