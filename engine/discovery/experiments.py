"""The paper's four experiments, for both variants on the same simulated pairs."""

from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from engine.core.progress import Progress, silent
from engine.core.settings import Variant
from engine.discovery.simulation import Structure, draw_world
from engine.discovery.verdict import CONFIDENCE, judge

EDGES = ("x_causes_y", "y_causes_x")


class Point(NamedTuple):
    """One setting of one experiment. `value` is that of the thing it varies."""

    experiment: int
    value: float
    rows: int = 1000
    most_values: int = 15
    confounded: float = 1.0


_ROWS = range(1000, 3001, 500)
POINTS = (
    *(Point(1, rows, rows=rows) for rows in _ROWS),
    *(Point(2, most, most_values=most) for most in range(5, 16, 2)),
    *(Point(3, share, confounded=share) for share in (0.2, 0.4, 0.6, 0.8)),
    *(Point(4, rows, rows=rows, confounded=0.5) for rows in _ROWS),
)


def verdict_of(counts: np.ndarray, variant: Variant, confidence: float = CONFIDENCE) -> str:
    """The verdict on a simulated table, in which some values may never have been drawn."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    return judge(counts, variant, confidence).verdict if min(counts.shape) > 1 else "independent"


def is_right(structure: str, verdict: str) -> bool:
    """The paper's scoring: X → Y, Y → X or no edge. "Undecided" is never right."""
    return verdict == structure if structure in EDGES else verdict in ("confounded", "independent")


def experiments(progress: Progress = silent, repeats: int = 100, seed: int = 0) -> pd.DataFrame:
    """For each point and variant, the shares that were `right`, `wrong` and `undecided`.

    `named` is the share of the confounded pairs that were called so.
    """
    trials = []
    for done, point in enumerate(POINTS):
        rng = np.random.default_rng([seed, done])
        for repeat in range(repeats):
            progress((done + repeat / repeats) / len(POINTS), f"Experiment {point.experiment} of 4")
            is_confounded = repeat < point.confounded * repeats
            structure: Structure = "confounded" if is_confounded else "x_causes_y"
            world = draw_world(structure, rng, most_values=point.most_values)
            counts = world.sample(point.rows, rng)
            for variant in get_args(Variant):
                verdict = verdict_of(counts, variant)
                right, undecided = is_right(structure, verdict), verdict == "undecided"
                named = float(verdict == "confounded") if is_confounded else np.nan
                trials.append(
                    (*point[:2], variant, right, not (right or undecided), undecided, named)
                )
    keys = ["experiment", "value", "variant"]
    table = pd.DataFrame(trials, columns=[*keys, "right", "wrong", "undecided", "named"])
    return table.groupby(keys, as_index=False).mean()
