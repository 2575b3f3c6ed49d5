"""Simpler recommenders. Like KGCR, each is tuned on validation rows and then learns from all."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import sparse

from engine.core.progress import Progress, span
from engine.recommendation import metrics
from engine.recommendation.fitting import training_device
from engine.recommendation.graph_networks import LightGCN
from engine.recommendation.holdout import Holdout, Score, chunks
from engine.recommendation.linear import Recipe, fit_linear
from engine.recommendation.log import Log
from engine.recommendation.matrices import Matrix, power, tf_idf
from engine.recommendation.settings import KGCRSettings
from engine.recommendation.training import finish, train

Baseline = Callable[[Log, KGCRSettings, Progress], Score]
NEIGHBOURS, SHRINKS = (50, 200, 800), (0, 10, 50)
RIDGES = (10, 30, 100, 300, 1000)
PENALTIES = (1e-3, 1e-2)


def tuned(fits: list[Callable[[Log], Score]], log: Log, seed: int, progress: Progress) -> Score:
    """The best of `fits` on validation rows, fitted again on the whole log."""
    validation, results = Holdout.for_validation(log, seed), []
    for number, fit in enumerate(fits if len(validation) else []):
        progress(number / (len(fits) + 1), "Tuning")
        results.append(validation.ndcg(fit(validation.log)))
    return fits[int(np.argmax(results)) if results else len(fits) // 2](log)


def popularity(log: Log, settings: KGCRSettings, progress: Progress) -> Score:
    return lambda history, users: np.tile(log.popularity.astype(np.float32), (len(users), 1))


def content(log: Log) -> Score:
    """How alike an item's attributes are to those of the history: X·K̃·K̃ᵀ."""
    facts = tf_idf(log.catalogue.graph)
    return lambda history, users: (history @ facts @ facts.T).toarray()


def neighbour_weights(log: Log, shrink: float, neighbours: int) -> Matrix:
    """item × item: shared users/(√(n_i·n_j) + `shrink`), kept for each item's nearest ones."""
    by_item, roots = log.liked.T.tocsr(), power(log.popularity, 0.5)

    def blocks() -> Iterator[Matrix]:
        for rows in chunks(len(roots), len(roots)):
            similar = (by_item[rows] @ log.liked).toarray()
            similar /= np.outer(roots[rows], roots) + np.float32(shrink + 1e-9)
            own = np.arange(len(similar))
            similar[own, own + rows.start] = 0
            nearest = metrics.top_k(similar, neighbours)
            kept = np.zeros_like(similar)
            kept[own[:, None], nearest] = similar[own[:, None], nearest]
            yield sparse.csr_array(kept)

    return sparse.vstack(list(blocks()), format="csr")


def item_knn(log: Log, settings: KGCRSettings, progress: Progress) -> Score:
    def fit(shrink: float, neighbours: int, log: Log) -> Score:
        weights = neighbour_weights(log, shrink, neighbours)
        return lambda history, users: (history @ weights).toarray()

    fits = [partial(fit, shrink, neighbours) for shrink in SHRINKS for neighbours in NEIGHBOURS]
    return tuned([*fits], log, settings.seed, progress)


def ease(log: Log, settings: KGCRSettings, progress: Progress) -> Score:
    """Plain EASE, on as many of the most popular items as KGCR's exact weights cover."""

    def fit(ridge: float, log: Log) -> Score:
        return fit_linear(log, Recipe(ridge, popularity_ridge=0, facts=0, tail=0, damping=0)).scores

    return tuned([partial(fit, ridge) for ridge in RIDGES], log, settings.seed, progress)


def light_gcn(log: Log, settings: KGCRSettings, progress: Progress) -> Score:
    validation, trials = Holdout.for_validation(log, settings.seed), []
    with training_device(log, settings) as device:
        share = 0.9 / len(PENALTIES)
        for number, l2 in enumerate(PENALTIES):
            network = LightGCN(log, settings, device, l2)
            stage = span(progress, number * share, (number + 1) * share)
            trials.append((network, *train(network, validation, settings.epochs, stage)))
        network, epochs, _ = max(trials, key=lambda trial: trial[2])
        finish(network, log, epochs, span(progress, 0.9, 1))
        return network.score()


BASELINES: dict[str, Baseline] = {
    "Popularity": popularity,
    "ItemKNN": item_knn,
    "EASE": ease,
    "LightGCN": light_gcn,
}
