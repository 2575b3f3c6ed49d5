"""Ten-fold accuracy on the TU sets, every model on the same folds.

    python -m benchmarks.classification.accuracy [--help]

Each fold's result is cached, so a run that stops carries on where it was.
"""

import argparse
import functools
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.classification import peers
from benchmarks.common import cached_all, data_folder, print_table
from engine.classification.kergin import KerGIN
from engine.data.graph_files import read_graphs
from engine.data.graphs import GraphSet
from engine.data.splits import stratified_folds

SMALL = ("MUTAG", "PTC_MR")  # These get three splits.
SIX = (*SMALL, "PROTEINS", "NCI1", "IMDB-BINARY", "IMDB-MULTI")
SETS = (*SIX, "COLLAB")
FOLDS = 10


class Answers(NamedTuple):
    """Class codes for the test graphs under each row's name, and the mean weight on structure."""

    guesses: dict[str, np.ndarray]
    weight: float | None = None


def recommended(graphs: GraphSet, train: np.ndarray, test: np.ndarray, seed: int) -> Answers:
    """The branches are trained apart, so one fit is also each of them alone."""
    votes = KerGIN(seed=seed).fit(graphs[train]).votes(graphs[test])
    rows = {"KerGIN": votes.fused, "Its kernel": votes.structure, "Its network": votes.features}
    guesses = {name: np.argmax(one, axis=1) for name, one in rows.items() if one is not None}
    return Answers(guesses, votes.weight.mean())


def published(graphs: GraphSet, train: np.ndarray, test: np.ndarray, seed: int) -> Answers:
    votes = KerGIN(variant="published", seed=seed).fit(graphs[train]).votes(graphs[test])
    return Answers({"Published": votes.fused.argmax(axis=1)}, votes.weight.mean())


MODELS: dict[str, tuple[Callable[..., Answers], tuple[str, ...]]] = {
    "KerGIN": (recommended, SETS),
    "WL-SVM": (lambda *fold: Answers({"WL-SVM": peers.wl_svm(*fold)}), SETS),
    "GIN": (lambda *fold: Answers({"GIN": peers.plain_gin(*fold)}), SIX),
    "Published": (published, SMALL),
}


@functools.lru_cache(maxsize=1)
def read(name: str) -> GraphSet:
    """One of the TU sets."""
    suffix = ".adjlist.zip" if name == "COLLAB" else ".zip"
    return read_graphs(data_folder() / "graphs" / f"{name}{suffix}")


def run_fold(name: str, model: str, split: int, fold: int, deadline: float) -> dict[str, Any]:
    if time.time() > deadline:
        raise TimeoutError(f"Stopped at {name}, split {split}, fold {fold}. Run it again to go on.")
    graphs = read(name)
    codes = graphs.all_classes.codes
    folds = stratified_folds(codes, FOLDS, split)
    train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
    started = time.process_time()
    guesses, weight = MODELS[model][0](graphs, train, test, split)
    right = {row: int((guess == codes[test]).sum()) for row, guess in guesses.items()}
    cpu = time.process_time() - started
    return {"right": right, "graphs": len(test), "cpu": cpu, "weight": weight}


def folds_of(sets: list[str], models: list[str], most: int) -> Iterator[tuple[str, str, int, int]]:
    """Every set's first split comes first, so that a short run already covers them all."""
    for split, name, fold, model in itertools.product(range(3), sets, range(FOLDS), models):
        wanted = name in MODELS[model][1] and (split == 0 or name in SMALL)
        if wanted and split * FOLDS + fold < most:
            yield name, model, split, fold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--folds", type=int, default=3 * FOLDS, help="only a set's first folds")
    parser.add_argument("--minutes", type=float, default=np.inf, help="stop after this long")
    asked = parser.parse_args()
    deadline, rows = time.time() + 60 * asked.minutes, []
    jobs = list(folds_of(asked.sets, asked.models, asked.folds))
    trials = {
        "classification/" + "_".join(map(str, job)): functools.partial(run_fold, *job, deadline)
        for job in jobs
    }
    try:
        results = cached_all(trials)
    except TimeoutError as late:
        raise SystemExit(str(late)) from None
    for job, found in zip(jobs, results.values(), strict=True):
        for model, right in found["right"].items():
            own = found if model == job[1] else {"graphs": found["graphs"]}
            rows.append(own | {"set": job[0], "model": model, "right": right})

    table = pd.DataFrame(rows).reindex(columns=["set", "model", "right", "graphs", "cpu", "weight"])
    table["accuracy"] = 100 * table["right"] / table["graphs"]
    for title, values, summary in (
        ("Accuracy, %", "accuracy", "mean"),
        ("Its standard deviation between folds", "accuracy", "std"),
        ("CPU seconds a fold", "cpu", "mean"),
        ("Attention on structure", "weight", "mean"),
    ):
        wide = table.pivot_table(values, "model", "set", summary, sort=False)
        if summary == "mean" and set(SIX) <= set(wide):
            wide["Mean of six"] = wide[list(SIX)].mean(axis=1, skipna=False)
        print(title)
        print_table(wide.round(2))


if __name__ == "__main__":
    from benchmarks.classification import accuracy  # So that workers can import what they run.

    accuracy.main()
