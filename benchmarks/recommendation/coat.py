"""Train on the coats that users chose to rate, and rank the 16 that each was shown at random.

python -m benchmarks.recommendation.coat [--seeds N] [--liked RATING]

None of the 16 is masked, and a test rating of 4 or more is relevant. Every training rating counts
as a like, unless it is below `--liked`.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.common import cached_all, print_table
from benchmarks.recommendation import sets
from benchmarks.recommendation.accuracy import RIVALS, VARIANTS
from engine.core.progress import silent
from engine.recommendation import metrics
from engine.recommendation.fitting import fit_scorer
from engine.recommendation.log import Columns, read_log
from engine.recommendation.matrices import ones_at, row_counts
from engine.recommendation.settings import KGCRSettings


def run(liked: float, seed: int) -> dict[str, float]:
    columns = Columns("user_id", "item_id", "rating", liked)
    log = read_log(
        sets.table("coat", "train_self_selected"), columns, triples=sets.table("coat", "kg")
    )
    test = sets.table("coat", "test_random_exposure")
    user, item = log.rows_of(test["user_id"]), log.catalogue.find(test["item_id"])
    good = test["rating"].to_numpy() >= 4
    relevant = ones_at(user[good], item[good], log.liked.shape)
    users = np.flatnonzero(row_counts(relevant))
    shown = ones_at(user, item, log.liked.shape)[users].toarray() > 0
    ties = 1e-9 * np.random.default_rng(seed).random(shown.shape)
    history = log.liked[users]

    scores = {"Random": ties}
    for name, variant in VARIANTS.items():
        scorer = fit_scorer(log, KGCRSettings(seed=seed, variant=variant), silent).scorer
        parts = scorer.parts(history, users)
        scores |= {f"{name}, factual": parts.scores(0), f"{name}, debiased": parts.scores(1)}
    for name, fit in RIVALS.items():
        scores[name] = fit(log, KGCRSettings(seed=seed), silent)(history, users)
    return {
        name: metrics.ndcg(
            metrics.top_k(np.where(shown, each + ties, -np.inf), 5), relevant[users]
        ).mean()
        for name, each in scores.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--liked", type=float, default=1)
    chosen = parser.parse_args()
    key = f"recommendation-coat-{chosen.liked:g}"
    fits = {f"{key}-{seed}": partial(run, chosen.liked, seed) for seed in range(chosen.seeds)}
    runs = pd.DataFrame(cached_all(fits).values())
    print_table(pd.DataFrame({"NDCG@5": runs.mean(), "sd": runs.std()}))


if __name__ == "__main__":
    main()
