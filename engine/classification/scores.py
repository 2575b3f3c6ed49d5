"""How good predictions are. Classes are codes; a true code of -1 is a class the model lacks."""

from typing import NamedTuple

import numpy as np
import pandas as pd

Z = 1.959964


class Accuracy(NamedTuple):
    """A share of right answers, with its 95% Wilson interval."""

    estimate: float
    low: float
    high: float


def accuracy(right: np.ndarray) -> Accuracy:
    """From one True or False for each of at least one graph."""
    count, share = len(right), float(np.mean(right))
    middle = (share + Z**2 / (2 * count)) / (1 + Z**2 / count)
    reach = Z * np.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return Accuracy(
        share, float(np.clip(middle - reach, 0, share)), float(np.clip(middle + reach, share, 1))
    )


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts of true class (rows) against predicted class (columns)."""
    cells = (truth * classes + predicted)[truth >= 0]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


class Roc(NamedTuple):
    """The rates at every threshold, and the area under them."""

    false_positive: np.ndarray
    true_positive: np.ndarray
    area: float


def roc(is_positive: np.ndarray, scores: np.ndarray) -> Roc | None:
    """None unless there are both positives and negatives."""
    if is_positive.all() or not is_positive.any():
        return None
    step = np.unique(-scores, return_inverse=True)[1]
    false, true = (
        np.r_[0, np.bincount(step, k).cumsum()] / k.sum() for k in (~is_positive, is_positive)
    )
    return Roc(false, true, float(np.trapezoid(true, false)))


def reliability(confidence: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """Groups of graphs, from least to most sure: stated confidence against accuracy.

    They are about even, but twins stay together: a file sorted by class would otherwise put
    the right ones in one group and the wrong ones in the next.
    """
    rounded = confidence.round(6)
    below = np.searchsorted(np.sort(rounded), rounded)
    place = below * np.clip(len(right) // 12, 1, 10) // len(right)
    groups = [np.flatnonzero(place == group) for group in np.unique(place)]
    rows = [(confidence[g].mean(), *accuracy(right[g]), len(g)) for g in groups]
    return pd.DataFrame(rows, columns=["confidence", "accuracy", "low", "high", "graphs"])
