"""Real pairs whose direction is known. Writes the figures that the page quotes.

python -m benchmarks.discovery.real_pairs
"""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy
from scipy.stats import binomtest

from benchmarks.common import data_folder, print_table
from dashboard.views.discovery.sentences import REAL_PAIRS
from engine import CHCR

_FILES = {
    "Categorical": ("categorical_pairs_counts.csv", "cause_value", "effect_value"),
    "Tübingen, binned": ("tuebingen_binned_counts.csv", "cause_level", "effect_level"),
}
_OUTCOMES = {
    "x_causes_y": "Right",
    "y_causes_x": "Reversed",
    "confounded": "Confounded",
    "undecided": "Undecided",
    "independent": "No dependence",
}


def real_tables(folder: Path) -> dict[str, list[np.ndarray]]:
    """Each collection's tables of counts, with the true cause down the side."""
    collections = {}
    for name, (file, cause, effect) in _FILES.items():
        long = pd.read_csv(folder / "discovery" / file, keep_default_na=False)
        collections[name] = [
            rows.pivot_table("count", cause, effect, "sum", fill_value=0).to_numpy()
            for _, rows in long.groupby("pair")
        ]
    return collections


def verdicts(folder: Path) -> list[dict[str, Any]]:
    rows = []
    for name, tables in real_tables(folder).items():
        for variant in ("recommended", "published"):
            found = Counter(CHCR(variant=variant).fit_counts(table).verdict_ for table in tables)
            counts = {outcome: found[verdict] for verdict, outcome in _OUTCOMES.items()}
            rows.append({"Collection": name, "Variant": variant, "Pairs": len(tables)} | counts)
    return rows


def _evidence(counts: np.ndarray) -> float:
    return CHCR().fit_counts(counts).evidence_.loc["x_causes_y", "log_evidence"]


def _same_shape(counts: np.ndarray) -> float:
    """The fit of rows that are all one distribution, each in an order of its own."""
    ranked = np.sort(counts, axis=1).sum(axis=0)
    rows = counts.sum(axis=1)
    return xlogy(ranked, ranked / ranked.sum()).sum() + xlogy(rows, rows / rows.sum()).sum()


def _unrelated_mechanism(counts: np.ndarray) -> float:
    """Less the distance correlation between P(cause) and P(effect | cause)."""
    rows = counts.sum(axis=1, keepdims=True)
    centred = []
    for points in (rows / rows.sum(), counts / rows):
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        distances -= distances.mean(axis=0)
        centred.append(distances - distances.mean(axis=1, keepdims=True))
    scale = np.linalg.norm(centred[0]) * np.linalg.norm(centred[1])
    return -float(np.vdot(*centred) / scale) if scale > 1e-12 else 0.0


# Rules that always pick a direction. They have no settings, so nothing is fitted to these pairs.
_LEANINGS: dict[str, Callable[[np.ndarray], float]] = {
    "more evidence as a direct cause": _evidence,
    "rows of one shape": _same_shape,
    "mechanism unrelated to the cause": _unrelated_mechanism,
}


def leanings(folder: Path) -> list[dict[str, Any]]:
    """Whether any such rule beats a coin, and so could break an "undecided"."""
    rows = []
    for name, tables in real_tables(folder).items():
        for rule, score in _LEANINGS.items():
            pairs = [(score(table), score(table.T)) for table in tables]
            right = sum(there > back + 1e-9 for there, back in pairs)
            wrong = sum(back > there + 1e-9 for there, back in pairs)
            p_value = binomtest(right, right + wrong).pvalue
            rows.append(
                {"Collection": name, "Rule": rule, "Right": right, "Reversed": wrong, "p": p_value}
            )
    return rows


if __name__ == "__main__":
    measured = verdicts(data_folder())
    REAL_PAIRS.write_text(json.dumps(measured, indent=1, ensure_ascii=False) + "\n", "utf-8")
    print_table(measured)
    print_table(leanings(data_folder()))
