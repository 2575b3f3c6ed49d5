"""Other libraries' recommenders."""

from functools import partial

from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse

from engine.core.progress import Progress
from engine.recommendation.baselines import tuned
from engine.recommendation.holdout import Score
from engine.recommendation.log import Log
from engine.recommendation.settings import KGCRSettings

# Factors, regularisation, and the confidence in a like.
ALS_GRID = [
    (factors, ridge, alpha)
    for factors in (16, 64)
    for ridge, alpha in ((3, 1), (10, 3), (30, 3), (30, 10), (100, 10), (100, 30))
]


def als(log: Log, settings: KGCRSettings, progress: Progress) -> Score:
    """`implicit`'s alternating least squares, tuned as the other baselines are."""

    def fit(factors: int, ridge: float, alpha: float, log: Log) -> Score:
        model = AlternatingLeastSquares(
            factors, ridge, alpha, num_threads=1, random_state=settings.seed
        )
        model.fit(sparse.csr_matrix(log.liked), show_progress=False)
        return lambda history, users: model.user_factors[users] @ model.item_factors.T

    return tuned([partial(fit, *each) for each in ALS_GRID], log, settings.seed, progress)
