"""From a log to a scorer: choose on validation rows, then learn from every row."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
import torch

from engine.core.progress import Progress, span
from engine.nn.runtime import choose_device, repeatable
from engine.recommendation import metrics
from engine.recommendation.graph_networks import PublishedNetwork
from engine.recommendation.history_network import HistoryNetwork
from engine.recommendation.holdout import Holdout
from engine.recommendation.linear import Linear, fit_linear, tune_linear
from engine.recommendation.log import Log
from engine.recommendation.matrices import Matrix
from engine.recommendation.scoring import Scorer, standardised
from engine.recommendation.settings import KGCRSettings
from engine.recommendation.tradeoff import DEBIAS, tradeoff
from engine.recommendation.training import finish, train

LINEAR_WEIGHTS = (0.22, 0.0, 0.05, 0.11, 0.45, 0.9, 1.8)  # The usual one first.
GPU_PAYS_FROM = 200_000  # Likes.


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    tradeoff: pd.DataFrame
    chosen: dict[str, float]


@contextmanager
def training_device(log: Log, settings: KGCRSettings) -> Iterator[torch.device]:
    with repeatable(settings.seed, settings.threads):
        yield choose_device(settings.device, gpu_pays=log.liked.nnz >= GPU_PAYS_FROM)


def fit_scorer(log: Log, settings: KGCRSettings, progress: Progress) -> Fit:
    validation = Holdout.for_validation(log, settings.seed)
    recommended = settings.variant == "recommended"
    with training_device(log, settings) as device:
        network = (HistoryNetwork if recommended else PublishedNetwork)(log, settings, device)
        epochs, _ = train(network, validation, settings.epochs, span(progress, 0, 0.5))
        scorer = network.scorer()
        chosen = {"validation_users": len(validation), "epochs": float(epochs)}
        if recommended:
            recipe = tune_linear(validation, span(progress, 0.5, 0.68))
            linear = fit_linear(validation.log, recipe)
            progress(0.7, "Weighing the two models")
            weight = _linear_weight(scorer, linear, validation)
            scorer = replace(scorer, linear=linear, linear_weight=weight)
            chosen |= {"linear_weight": weight, **asdict(recipe)}
        debias = DEBIAS if settings.counterfactual else DEBIAS[:1]
        measured = tradeoff(scorer, validation, debias, span(progress, 0.74, 0.82))
        if len(validation):
            finish(network, log, epochs, span(progress, 0.82, 0.95))
            scorer = network.scorer()
            if recommended:
                progress(0.95, "Fitting the linear model")
                scorer = replace(scorer, linear=fit_linear(log, recipe), linear_weight=weight)
    return Fit(scorer, measured, chosen)


def _linear_weight(neural: Scorer, linear: Linear, validation: Holdout) -> float:
    """The usual weight, unless another beats it by more than the validation rows' noise."""
    if not len(validation):
        return LINEAR_WEIGHTS[0]

    def rankings(history: Matrix, users: np.ndarray) -> Iterator[np.ndarray]:
        base, added = neural.factual(history, users), standardised(linear.scores(history))
        return (base + weight * added for weight in LINEAR_WEIGHTS)

    lists = validation.lists_of_each(rankings, 20)
    ndcg = [metrics.ndcg(each, validation.relevant) for each in lists]
    sure_gains = [metrics.interval(each - ndcg[0])[1] for each in ndcg]
    return LINEAR_WEIGHTS[int(np.argmax(sure_gains))]
