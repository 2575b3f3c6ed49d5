"""The lesson's experiment: plant an exposure bias, and see how much of it debiasing removes."""

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.progress import Progress
from engine.data.ids import positions
from engine.recommendation import metrics
from engine.recommendation.kgcr import KGCR
from engine.recommendation.worlds import cinema

# How many times as often a promoted film is shown, and whether each viewer has their own studio.
PROMOTIONS = {"none": (1, False), "mild": (2.5, False), "strong": (5, False), "targeted": (5, True)}
STRENGTHS = (0.0, 0.5, 1.0, 1.5, 2.0)
K = 10


def lesson(progress: Progress, promotion: str = "strong", seed: int = 1) -> pd.DataFrame:
    """For each strength of debiasing, the lists' share of promoted films and their true appeal.

    `fair_promoted` and `best_appeal` are those of the lists that the true tastes would give.
    """
    if promotion not in PROMOTIONS:
        raise InputError(f"The promotion must be one of {listing(PROMOTIONS)}.")
    boost, targeted = PROMOTIONS[promotion]
    world = cinema(boost, targeted=targeted, seed=seed)
    films = world.films.drop(columns="title")
    model = KGCR().fit(
        world.log, films, user="viewer", item="film", items=films["film"], progress=progress
    )
    log = model.log_
    viewers = np.array([int(name[1:]) - 1 for name in log.users])
    order = np.ix_(viewers, positions(films["film"], log.catalogue.ids))
    appeal, promoted = world.appeal[order], world.promoted[order]

    def mean(values: np.ndarray, lists: np.ndarray) -> float:
        return float(np.take_along_axis(values, lists, axis=1).mean())

    ideal = metrics.top_k(metrics.hide(appeal.copy(), log.seen), K)
    rows = [
        (each.debias, mean(promoted, each.items), mean(appeal, each.items))
        for each in model.lists(log, K, STRENGTHS)
    ]
    return pd.DataFrame(rows, columns=["debias", "promoted", "appeal"]).assign(
        fair_promoted=mean(promoted, ideal),
        best_appeal=mean(appeal, ideal),
        logged_promoted=float(promoted[log.liked.nonzero()].mean()),
    )
