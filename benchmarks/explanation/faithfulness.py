"""Predictions kept on the top K edges, and motif AUC, on every held-out case, with the controls.

python -m benchmarks.explanation.faithfulness [--tasks TASK...] [--seeds N...]
"""

import itertools
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.common import cached_all, print_table
from benchmarks.explanation.tasks import TASKS, chosen, fitted
from engine.explanation.evaluation import Exam
from engine.explanation.result import GEM

REFINED_CASES = 100
TIMED = "mutagenicity"


def score(name: str, seed: int) -> dict[str, float]:
    gem, graphs, _ = fitted(name, seed)
    k, cases, rng = TASKS[name].k, gem.held_out_, np.random.default_rng(seed)
    probabilities = gem.target.on_cases(graphs, cases)
    exam = Exam(gem.target, gem.scenes(graphs, cases), probabilities, gem.connected)
    row = {
        "cases": len(cases),
        "K covers": (exam.scenes.edge_counts <= k).mean(),
        "target accuracy": (gem.classes_[exam.predicted] == graphs.classes.iloc[cases]).mean(),
    }
    methods = {GEM: gem.weigh(exam.scenes, probabilities), **exam.controls(rng)}
    for method, weights in methods.items():
        marks = exam.marks(weights, k)
        row |= {method: marks["kept"].mean(), f"{method}, AUC": marks["motif_auc"].mean()}
        if method == GEM:
            row["Gem, worst class"] = marks["kept"].groupby(exam.predicted).mean().min()
    refined = [
        gem.explain(graphs, i, k, refine=True) for i in rng.permutation(cases)[:REFINED_CASES]
    ]
    return row | {"Gem, refined": float(np.mean([one.keeps_prediction for one in refined]))}


def main() -> None:
    options = chosen(__doc__)
    if TIMED in options.tasks:  # This fit runs alone, before the cores are shared out.
        print_table([{f"A fit on {TIMED}, CPU-s": fitted(TIMED, options.seeds[0])[2]}])
    trials = itertools.product(options.tasks, options.seeds)
    scores = cached_all({f"explanation-kept-{n}-{s}": partial(score, n, s) for n, s in trials})
    for name in options.tasks:
        table = pd.DataFrame({s: scores[f"explanation-kept-{name}-{s}"] for s in options.seeds})
        print_table(table.assign(mean=table.mean(axis=1)).rename_axis(f"{name}, K={TASKS[name].k}"))


if __name__ == "__main__":
    main()
