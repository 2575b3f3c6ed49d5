"""KGCR beside the baselines, by full ranking on test rows that none of them has seen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.core.settings import Variant
from engine.recommendation import metrics
from engine.recommendation.baselines import BASELINES
from engine.recommendation.fitting import fit_scorer
from engine.recommendation.holdout import FEWEST_USERS, Holdout
from engine.recommendation.log import require_something_to_learn
from engine.recommendation.result import Comparison
from engine.recommendation.scoring import Scorer
from engine.recommendation.settings import KGCRSettings, Request
from engine.recommendation.tradeoff import penalised

TEST_USERS = 10_000
PENALTY = 0.3


def compare(outcome: Outcome, progress: Progress, k: int = 20, slow: bool = False) -> Comparison:
    """Refit on 80% of each user's likes. `slow` adds LightGCN and the other variant."""
    Request(k=k)
    log, settings = outcome.model.log_, outcome.model.settings
    test = Holdout.for_test(log, settings.seed, TEST_USERS)
    if len(test) < FEWEST_USERS:
        raise InputError(
            f"Only {len(test)} users have enough likes to hold some out. A comparison needs "
            f"{FEWEST_USERS}, so use a longer log."
        )
    require_something_to_learn(test.log)
    rows, first = [], None
    for name, lists in _lists(test, settings, k, slow, progress):
        ndcg = metrics.ndcg(lists, test.relevant)
        first = ndcg if first is None else first
        row = {"method": name, "coverage": metrics.coverage(lists, len(log.catalogue))}
        measures = {
            "recall": metrics.recall(lists, test.relevant),
            "ndcg": ndcg,
            "gap": ndcg - first,
        }
        for measure, values in measures.items():
            names = measure, f"{measure}_low", f"{measure}_high"
            row |= dict(zip(names, metrics.interval(values), strict=True))
        rows.append(row)
    return Comparison(k, len(test), log.times is not None, pd.DataFrame(rows))


def _lists(
    test: Holdout, settings: KGCRSettings, k: int, slow: bool, progress: Progress
) -> Iterator[tuple[str, np.ndarray]]:
    baselines = {name: fit for name, fit in BASELINES.items() if slow or name != "LightGCN"}
    other: Variant = "published" if settings.variant == "recommended" else "recommended"
    variants = {"KGCR": settings} | (
        {f"KGCR {other}": replace(settings, variant=other)} if slow else {}
    )
    names = [*variants, *baselines]

    def stage(name: str) -> Progress:
        part = span(progress, names.index(name) / len(names), (names.index(name) + 1) / len(names))
        return lambda fraction, message: part(fraction, f"{name}: {message}")

    for name, chosen in variants.items():
        scorer = fit_scorer(test.log, chosen, stage(name)).scorer
        yield f"{name}, factual", test.lists(scorer.factual, k)
        if chosen.counterfactual:
            yield f"{name}, debiased", _debiased(scorer, test, k)
        if name == "KGCR":
            yield "KGCR, popularity penalty", _penalised(scorer, test, k)
    for name, fit in baselines.items():
        yield name, test.lists(fit(test.log, settings, stage(name)), k)


def _debiased(scorer: Scorer, test: Holdout, k: int) -> np.ndarray:
    return test.lists(lambda *users: scorer.parts(*users).scores(1), k)


def _penalised(scorer: Scorer, test: Holdout, k: int) -> np.ndarray:
    popularity = test.log.popularity
    return test.lists(lambda *users: penalised(scorer.factual(*users), popularity, PENALTY), k)
