"""Kernel ridge regression that scores every training graph as if it had been left out.

    α = (K + λI)⁻¹ Y,    left-out score of graph i = Y_i − α_i / (K + λI)⁻¹_ii

The kernel at depth d is the mean, over levels 0 to d, of the features' dot products.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from engine.classification.gram import gram
from engine.core.progress import Progress

PENALTIES = (0.3, 0.1, 1.0, 0.03, 3.0)
MOST_FOR_GRID = 1500  # With more graphs, only the best depth is tried with every penalty.
MOST_FOR_EXACT = 5000  # With more, no kernel matrix is formed.
FOLDS = 5
# How sharply the average leans toward the candidate of least error. Picking that one alone
# was slightly worse on small sets, where the errors are noisy.
SHARPNESS = 0.3


class Solution(NamedTuple):
    """Each training graph's coefficients, and its scores from a fit without it."""

    duals: np.ndarray
    left_out: np.ndarray


Solver = Callable[[np.ndarray, float], Solution]


def average_ridge(
    levels: Sequence[sparse.csr_array],
    depths: Sequence[int],
    targets: np.ndarray,
    rank: int | None,
    rng: np.random.Generator,
    progress: Progress,
) -> Solution:
    """Average the depths and penalties by their left-out error. `duals` has a slab a level."""
    count = len(targets)
    solved: dict[tuple[int, float], Solution] = {}
    errors: dict[tuple[int, float], float] = {}

    def tick() -> None:
        progress(len(solved) / (len(depths) * len(PENALTIES)), "Fitting the kernel branch")

    def attempt(solver: Solver, depth: int, penalties: Sequence[float]) -> None:
        for penalty in penalties:
            tick()
            solved[depth, penalty] = solver(targets, penalty)
            errors[depth, penalty] = np.mean((solved[depth, penalty].left_out - targets) ** 2)

    at_once = len(PENALTIES) if count <= MOST_FOR_GRID else 1
    for depth, solver in zip(depths, _solvers(levels, depths, rank, rng, tick), strict=True):
        attempt(solver, depth, PENALTIES[:at_once])
        if min(errors, key=errors.__getitem__)[0] == depth:
            best = (solver, depth)
    attempt(*best, PENALTIES[at_once:])

    log_errors = np.log(np.array(list(errors.values())) + 1e-9)
    votes = np.exp(-SHARPNESS * count * (log_errors - log_errors.min()))
    kept = {key: vote for key, vote in zip(errors, votes, strict=True) if vote > 0.05}
    duals = np.zeros((max(kept)[0] + 1, *targets.shape))
    left_out = np.zeros(targets.shape)
    for (depth, penalty), vote in kept.items():
        share = vote / sum(kept.values())
        duals[: depth + 1] += share * solved[depth, penalty].duals / (depth + 1)
        left_out += share * solved[depth, penalty].left_out
    return Solution(duals, left_out)


def _solvers(
    levels: Sequence[sparse.csr_array],
    depths: Sequence[int],
    rank: int | None,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> Iterator[Solver]:
    count = levels[0].shape[0]
    order = rng.permutation(count)
    landmarks = order[:rank] if rank is not None and rank < count else None
    if landmarks is None and count > MOST_FOR_EXACT:
        for depth in depths:
            features = sparse.hstack(levels[: depth + 1], format="csr") * (depth + 1) ** -0.5
            yield partial(iterate, features, order % FOLDS, tick)
        return
    total, done = np.float32(0), 0
    for depth in depths:
        added = sparse.hstack(levels[done : depth + 1], format="csr")
        total = total + gram(added, None if landmarks is None else added[landmarks])
        done = depth + 1
        kernel = np.asarray(total / done)
        yield partial(exact, kernel) if landmarks is None else nystrom(kernel, landmarks)


def exact(kernel: np.ndarray, targets: np.ndarray, penalty: float) -> Solution:
    """Solve by Cholesky. The factor's inverse gives the leave-one-out scores in closed form."""
    shifted = kernel.copy().T  # Symmetric, and in the order that LAPACK works on in place.
    shifted[np.diag_indices(len(kernel))] += penalty
    factor = linalg.cholesky(shifted, lower=True, overwrite_a=True, check_finite=False)
    inverse, _ = linalg.get_lapack_funcs("trtri", (factor,))(factor, lower=1, overwrite_c=1)
    duals = inverse.T @ (inverse @ targets.astype(kernel.dtype))
    return Solution(duals, targets - duals / np.einsum("ij,ij->j", inverse, inverse)[:, None])


def whitening(kernel: np.ndarray) -> np.ndarray:
    """P with P Pᵀ = K⁺. Nyström's features are Q = K(graphs, landmarks) P."""
    values, vectors = linalg.eigh(kernel.astype(np.float64), driver="evd")
    kept = values > max(values[-1] * 1e-7, 1e-12)
    return vectors[:, kept] / np.sqrt(values[kept])


def nystrom(to_landmarks: np.ndarray, landmarks: np.ndarray) -> Solver:
    """Ridge on Nyström's features. Only the landmarks get coefficients."""
    basis = whitening(to_landmarks[landmarks])
    features = to_landmarks @ basis
    values, vectors = np.linalg.eigh(features.T @ features)
    features, basis = features @ vectors, basis @ vectors

    def solve(targets: np.ndarray, penalty: float) -> Solution:
        weights = features.T @ targets / (values + penalty)[:, None]
        leverage = np.einsum("ij,ij,j->i", features, features, 1 / (values + penalty))
        duals = np.zeros(targets.shape)
        duals[landmarks] = basis @ weights
        return Solution(duals, targets - (targets - features @ weights) / (1 - leverage)[:, None])

    return solve


def iterate(
    features: sparse.csr_array,
    folds: np.ndarray,
    tick: Callable[[], None],
    targets: np.ndarray,
    penalty: float,
) -> Solution:
    """Conjugate gradients on the sparse features: for all graphs, and without each fold.

    The cost grows with the number of nodes, and nothing is approximated but the last digits.
    """
    count, outputs = targets.shape
    # Most deep patterns are in one graph only, so they add to the kernel's diagonal alone.
    is_shared = np.bincount(features.indices, minlength=features.shape[1]) > 1
    diagonal = (features.power(2) @ ~is_shared + penalty).astype(np.float32)[:, None]
    features = features[:, is_shared]
    used = np.repeat(folds[:, None] != np.arange(FOLDS + 1), outputs, axis=1)
    residual = np.tile(targets.astype(np.float32), FOLDS + 1) * used
    duals, direction = np.zeros_like(residual), residual.copy()
    size = np.square(residual).sum(axis=0)
    enough = size * 1e-5
    for _ in range(1000):
        if (size <= enough).all():
            break
        tick()
        product = (features @ (features.T @ direction) + diagonal * direction) * used
        step = size / ((direction * product).sum(axis=0) + 1e-30)
        duals += step * direction
        residual -= step * product
        before, size = size, np.square(residual).sum(axis=0)
        direction = residual + size / (before + 1e-30) * direction
    scores = (features @ (features.T @ duals)).reshape(count, FOLDS + 1, outputs)
    return Solution(duals[:, -outputs:], scores[np.arange(count), folds])
