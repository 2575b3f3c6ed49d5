"""Items known only from their facts: a random tenth loses all its training rows.

python -m benchmarks.recommendation.cold [--seeds N] [--genres-only] [SET...]

The cold items are ranked among themselves, and judged on their test rows.
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.common import cached_all, print_table
from benchmarks.recommendation import sets
from engine.core.progress import silent
from engine.recommendation import metrics
from engine.recommendation.baselines import content
from engine.recommendation.fitting import fit_scorer
from engine.recommendation.holdout import Holdout, Score
from engine.recommendation.log import Log
from engine.recommendation.matrices import entries, row_counts
from engine.recommendation.settings import KGCRSettings

K = 20


def without_a_tenth(log: Log, seed: int) -> tuple[Holdout, np.ndarray]:
    """The cold items' test rows, and a mask of those items."""
    test, count = Holdout.for_test(log, seed), len(log.catalogue)
    cold = np.random.default_rng([seed, 4]).permutation(count) < count // 10
    liked = entries(test.log.liked, ~cold[test.log.liked.indices])
    relevant = entries(test.relevant, cold[test.relevant.indices])
    judged = np.flatnonzero(row_counts(relevant) * row_counts(liked)[test.users])
    training = replace(test.log, liked=liked, seen=liked)
    return Holdout(training, test.users[judged], relevant[judged]), cold


def recall(test: Holdout, cold: np.ndarray, score: Score) -> float:
    rng = np.random.default_rng(0)  # Breaks ties, or the file's order would.
    lists = test.lists(
        lambda history, users: np.where(
            cold, score(history, users) + 1e-9 * rng.random((len(users), len(cold))), -np.inf
        ),
        K,
    )
    return float(metrics.recall(lists, test.relevant).mean())


def run(log: Log, seed: int) -> dict[str, float]:
    test, cold = without_a_tenth(log, seed)
    scorer = fit_scorer(test.log, KGCRSettings(seed=seed), silent).scorer
    return {
        "random": K / cold.sum(),
        "content": recall(test, cold, content(test.log)),
        "factual": recall(test, cold, scorer.factual),
        "debiased": recall(test, cold, lambda *users: scorer.parts(*users).scores(1)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=sets.MAIN)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--genres-only", action="store_true", help="Ignore the films' years.")
    chosen = parser.parse_args()
    for name in chosen.sets:
        log = sets.load(name, ["genres"]) if chosen.genres_only else sets.load(name)
        key = f"recommendation-{name}-cold{'-genres' * chosen.genres_only}"
        fits = {f"{key}-{seed}": partial(run, log, seed) for seed in range(chosen.seeds)}
        recalls = pd.DataFrame(cached_all(fits).values()).mean()
        print(name)
        print_table(pd.DataFrame({f"Recall@{K}": recalls, "× random": recalls / recalls["random"]}))


if __name__ == "__main__":
    main()
