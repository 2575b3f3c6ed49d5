"""The linear collaborative score: EASE (Steck, 2019) on the log and the facts together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from engine.core.progress import Progress, silent
from engine.core.stored import require, stored
from engine.recommendation.holdout import Holdout
from engine.recommendation.log import Log
from engine.recommendation.matrices import (
    Matrix,
    entries,
    power,
    require_numbers,
    row_counts,
    scaled,
    tf_idf,
)

HEAD, TUNING_HEAD = 4000, 1500
CHOICES = {
    "facts": (0.25, 1, 4, 16),
    "ridge": (5, 15, 45, 135, 400, 1200),
    "popularity_ridge": (0.25, 1, 4),
    "tail": (0.125, 0.25, 0.5, 1),
}


@dataclass(frozen=True)
class Recipe:
    """G = XᵀD⁻ᵃX + `facts`·K̃K̃ᵀ, with the ridge `ridge` + `popularity_ridge`·popularity.

    D holds each user's number of likes over the mean number, and a is `damping`.
    """

    ridge: float = 45
    popularity_ridge: float = 1
    facts: float = 1
    tail: float = 0.5
    damping: float = 0.5


@stored("recommendation.Linear")
@dataclass(frozen=True)
class Linear:
    """Exact weights B = I − P/diag(P), with P = (G + ridge)⁻¹, among the most popular items.

    Any other pair gets the first term of that inverse's series, G_ij/(G_ii + ridge_i), shrunk
    by `Recipe.tail`. G stays as its sparse factor F, because FFᵀ is hundreds of times larger.
    """

    head: np.ndarray
    weights: np.ndarray  # float16, which halves the model file.
    factor: Matrix  # item × (users and attributes)
    reach: np.ndarray  # tail/(G_ii + ridge_i)

    def validate(self, items: int) -> None:
        require(self.head.dtype.kind == "i" and self.head.ndim == 1, "a wrong list of items")
        require(((self.head >= 0) & (self.head < items)).all(), "weights of unknown items")
        require_numbers(self.weights, (len(self.head),) * 2, "linear weights")
        require_numbers(self.factor, (items, self.factor.shape[1]), "a factor")
        require_numbers(self.reach, (items,), "a scale")

    @cached_property
    def _prepared(self) -> tuple[np.ndarray, np.ndarray, Matrix, Matrix]:
        in_head = np.isin(np.arange(len(self.reach)), self.head)
        to_all = self.factor.T.tocsr()
        to_tail = entries(to_all, ~in_head[to_all.indices])
        return self.weights.astype(np.float32), in_head, to_all, to_tail

    def scores(self, history: Matrix, users: np.ndarray | None = None) -> np.ndarray:
        weights, in_head, to_all, to_tail = self._prepared
        scores = np.zeros(history.shape, np.float32)
        scores[:, self.head] = history[:, self.head] @ weights
        if not in_head.all() and self.reach.any():
            start, popular = scaled(history, columns=self.reach), in_head[history.indices]
            for kept, onward in (popular, to_tail), (~popular, to_all):
                scores += (entries(start, kept) @ self.factor @ onward).toarray()
        return scores


def fit_linear(log: Log, recipe: Recipe, head_size: int = HEAD) -> Linear:
    counts = row_counts(log.liked)
    users = scaled(log.liked, rows=power(counts / counts[counts > 0].mean(), -recipe.damping / 2))
    facts = tf_idf(log.catalogue.links) * np.float32(recipe.facts**0.5)
    factor = sparse.hstack([users.T.tocsr(), facts], format="csr", dtype=np.float32)
    factor.eliminate_zeros()
    ridge = recipe.ridge + recipe.popularity_ridge * log.popularity
    most = min(head_size, int(np.count_nonzero(log.popularity)))
    head = np.sort(np.argsort(-log.popularity, kind="stable")[:most])

    gram = (factor[head] @ factor[head].T).toarray()
    gram[np.diag_indices(most)] += ridge[head]
    inverse = _inverse(gram)
    inverse /= -inverse.diagonal()
    np.fill_diagonal(inverse, 0)
    reach = recipe.tail / ((factor * factor).sum(axis=1) + ridge)
    return Linear(head, inverse.astype(np.float16), factor, reach.astype(np.float32))


def _inverse(gram: np.ndarray) -> np.ndarray:
    """Invert a positive definite matrix, which is overwritten."""
    root, failed = lapack.spotrf(gram.T, overwrite_a=True)
    if failed:  # Rounding can outweigh a small ridge when counts run into the millions.
        raise np.linalg.LinAlgError("The items' Gram matrix is not positive definite.")
    half = lapack.spotri(root, overwrite_c=True)[0].T
    inverse = half + half.T
    np.fill_diagonal(inverse, half.diagonal())
    return inverse


def tune_linear(validation: Holdout, progress: Progress = silent) -> Recipe:
    """Walk along each of `CHOICES` in turn while NDCG rises. A smaller head makes that quick."""
    best = Recipe()
    if not len(validation):
        return best

    def judge(recipe: Recipe) -> float:
        return validation.ndcg(fit_linear(validation.log, recipe, TUNING_HEAD).scores)

    reached = judge(best)
    for number, (name, values) in enumerate(CHOICES.items()):
        start = values.index(getattr(best, name))
        for direction in values[start + 1 :], values[:start][::-1]:
            for value in direction:
                progress(number / len(CHOICES), "Tuning the linear model")
                trial = replace(best, **{name: value})
                if (ndcg := judge(trial)) <= reached:
                    break
                best, reached = trial, ndcg
            if getattr(best, name) != values[start]:
                break
    return best
