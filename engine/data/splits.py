"""Seeded splits that keep each class's share, however rare the class.

Classes come as integer codes, in which a negative code is a blank class.
"""

import numpy as np

Seed = int | np.random.Generator


def _shuffled_by_class(codes: np.ndarray, seed: Seed) -> np.ndarray:
    """The positions that have a class: one class after another, in random order within each."""
    known = np.random.default_rng(seed).permutation(np.flatnonzero(codes >= 0))
    return known[np.argsort(codes[known], kind="stable")]


def stratified_folds(codes: np.ndarray, folds: int, seed: Seed) -> np.ndarray:
    """Each case's fold, from 0, or -1 for a blank class.

    Cases are dealt out like cards, so fold sizes differ by at most one, overall and in each
    class. With fewer cases than `folds`, the last folds stay empty.
    """
    order = _shuffled_by_class(codes, seed)
    fold = np.full(len(codes), -1)
    fold[order] = np.arange(len(order)) % folds
    return fold


def stratified_holdout(codes: np.ndarray, share: float, seed: Seed) -> tuple[np.ndarray, ...]:
    """Sorted positions to train on, and to hold out: about `share` of each class.

    Every class keeps a case to train on. Blank classes are in neither part.
    """
    order = _shuffled_by_class(codes, seed)
    # Rounding a running total keeps the overall share right when all classes are small.
    held = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    _, firsts, classes = np.unique(codes[order], return_index=True, return_inverse=True)
    all_held = np.bincount(classes, weights=~held) == 0
    held[firsts[all_held]] = False
    return np.sort(order[~held]), np.sort(order[held])
