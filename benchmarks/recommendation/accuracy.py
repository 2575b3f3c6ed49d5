"""KGCR beside tuned baselines, and what debiasing does, on test rows of a 72/8/20 split.

python -m benchmarks.recommendation.accuracy [--seeds N] [--methods NAME...] [SET...]

Each finished fit is kept under Whyboard's home, in `benchmarks`. Empty that to start afresh.
"""

import argparse
from functools import partial
from typing import Any

import pandas as pd

from benchmarks.common import cached_all, print_table
from benchmarks.recommendation import sets
from benchmarks.recommendation.peers import als
from engine.core.progress import silent
from engine.core.settings import Variant
from engine.recommendation import metrics
from engine.recommendation.baselines import BASELINES
from engine.recommendation.fitting import fit_scorer
from engine.recommendation.holdout import Holdout
from engine.recommendation.settings import KGCRSettings
from engine.recommendation.tradeoff import at_strength, penalty_at, tradeoff

RIVALS = {**BASELINES, "ALS": als}
VARIANTS: dict[str, Variant] = {"KGCR": "recommended", "published": "published"}


def run_rival(name: str, test: Holdout, seed: int) -> dict[str, Any]:
    score = RIVALS[name](test.log, KGCRSettings(seed=seed), silent)
    lists = test.lists(score)
    return {
        "ndcg": metrics.ndcg(lists, test.relevant).mean(),
        "recall": metrics.recall(lists, test.relevant).mean(),
    }


def run_kgcr(name: str, test: Holdout, seed: int) -> dict[str, Any]:
    fit = fit_scorer(test.log, KGCRSettings(seed=seed, variant=VARIANTS[name]), silent)
    curves = tradeoff(fit.scorer, test)
    ndcg, recall = at_strength(curves, 0)[["ndcg", "recall"]]
    return {"ndcg": ndcg, "recall": recall, "curves": curves.to_dict("list")}


def debiasing(name: str, curves: pd.DataFrame) -> dict[str, Any]:
    """What `debias=1` changes, and the NDCG that the penalty loses for the same gain."""
    before, after = at_strength(curves, 0), at_strength(curves, 1)
    row = {"variant": name} | {
        key: f"{before[key]:.3f} → {after[key]:.3f} ({after[key] / before[key] - 1:+.1%})"
        for key in ("ndcg", "coverage", "long_tail_recall", "overlap")
    }
    for key in "coverage", "long_tail_recall":
        ndcg = penalty_at(curves, after[key], key)
        row[f"penalty's ndcg, same {key}"] = (
            f"{ndcg / before['ndcg'] - 1:+.1%}" if ndcg else "never"
        )
    return row


def report(name: str, methods: list[str], seeds: int) -> None:
    log, rows, changes = sets.load(name), {}, []
    print(f"{name}: {log.liked.nnz:,} rows, {len(log.users):,} users, {len(log.catalogue):,} items")
    tests = [Holdout.for_test(log, seed) for seed in range(seeds)]
    fits = {
        f"recommendation-{name}-{method}-{seed}": partial(
            run_kgcr if method in VARIANTS else run_rival, method, test, seed
        )
        for method in methods
        for seed, test in enumerate(tests)
    }
    results = pd.DataFrame(cached_all(fits).values(), pd.Index(methods).repeat(seeds))
    for method, runs in results.groupby(level=0, sort=False):
        rows[method] = {**runs[["ndcg", "recall"]].mean(), "ndcg sd": runs["ndcg"].std()}
        if method in VARIANTS:
            curves = pd.concat(map(pd.DataFrame, runs["curves"]))
            mean = curves.groupby(["method", "strength"], as_index=False).mean()
            changes.append(debiasing(method, mean))
    table = pd.DataFrame(rows).T
    if "KGCR" in rows:
        table["KGCR's ndcg over it"] = rows["KGCR"]["ndcg"] / table["ndcg"]
    print_table(table)
    if changes:
        print_table(changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=sets.MAIN, help=f"Also {sets.OTHERS}.")
    parser.add_argument("--seeds", type=int, default=3)
    everything = [*VARIANTS, *RIVALS]
    parser.add_argument("--methods", nargs="+", choices=everything, default=everything)
    chosen = parser.parse_args()
    for name in chosen.sets:
        report(name, chosen.methods, chosen.seeds)


if __name__ == "__main__":
    main()
