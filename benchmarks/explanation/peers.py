"""Gem beside PyG's GNNExplainer and PGExplainer: one target, the same held-out cases, one run.

python -m benchmarks.explanation.peers [--tasks TASK...] [--seeds N...]
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import cached, print_table
from benchmarks.explanation.tasks import TASKS, chosen, fitted
from engine.core.progress import silent
from engine.explanation.comparison import contest

CASES = 100


def race(name: str, seed: int) -> list[dict[Any, Any]]:
    gem, graphs, _ = fitted(name, seed)
    rng = np.random.default_rng(seed)
    cases = rng.permutation(gem.held_out_)[:CASES]
    train = rng.permutation(np.setdiff1d(np.arange(len(graphs)), gem.held_out_))
    return contest(gem, graphs, cases, train, TASKS[name].k, silent).to_dict("records")


def main() -> None:
    options = chosen(__doc__)
    for name in options.tasks:
        rows = []
        for seed in options.seeds:
            rows += cached(f"explanation-peers-{name}-{seed}", partial(race, name, seed))
        table = pd.DataFrame(rows).groupby("method", sort=False).mean()
        table["faster by"] = table["milliseconds"]["GNNExplainer"] / table["milliseconds"]
        print_table(table.rename_axis(f"{name}, K={TASKS[name].k}"))


if __name__ == "__main__":
    main()
