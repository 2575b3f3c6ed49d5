"""Predictions kept on the top K edges, and motif AUC, on every held-out case, with the controls.

python -m benchmarks.explanation.faithfulness [--tasks TASK...] [--seeds N...]
"""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.common import cached, print_table
from benchmarks.explanation.tasks import TASKS, chosen, fitted
from engine.explanation.evaluation import Exam
from engine.explanation.result import GEM

REFINED_CASES = 100


def score(name: str, seed: int) -> dict[str, float]:
    gem, graphs, seconds = fitted(name, seed)
    k, cases, rng = TASKS[name].k, gem.held_out_, np.random.default_rng(seed)
    probabilities = gem.target.on_cases(graphs, cases)
    exam = Exam(gem.target, gem.scenes(graphs, cases), probabilities, gem.connected)
    row = {
        "cases": len(cases),
        "K covers": (exam.scenes.edge_counts <= k).mean(),
        "target accuracy": (gem.classes_[exam.predicted] == graphs.classes.iloc[cases]).mean(),
        "fit, CPU-s": seconds,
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
    for name in options.tasks:
        table = pd.DataFrame(
            {
                f"seed {seed}": cached(
                    f"explanation-kept-{name}-{seed}", partial(score, name, seed)
                )
                for seed in options.seeds
            }
        )
        print_table(table.assign(mean=table.mean(axis=1)).rename_axis(f"{name}, K={TASKS[name].k}"))


if __name__ == "__main__":
    main()
