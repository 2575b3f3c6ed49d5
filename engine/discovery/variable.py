"""A column as a set of categories, and which cells count as the same category."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.stored import require, stored
from engine.data.ids import text_of

GAP = "(missing)"
POOL = "(rare values)"
_WHOLE_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
# What a numeric column that also holds a "?" may write for a gap, since it was read as text.
_NUMERIC_GAPS = {"NA", "N/A", "NaN", "nan", "null", "NULL"}


def key_of(value: Any) -> str | None:
    """What identifies a cell: `3`, `3.0` and `" 3.0"` agree. A blank or "?" gives `None`."""
    text = text_of(value).strip()
    if text in ("", "?"):
        return None
    whole = _WHOLE_DECIMAL.fullmatch(text)
    return whole[1] if whole else text


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """The position of each cell among the column's distinct cells (-1 for NA), and those."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise InputError(
            f"The column '{column.name}' holds lists or other nested values. Give one value a cell."
        ) from error
    return codes, distinct.tolist()


def numbers_of(column: pd.Series) -> np.ndarray | None:
    """The column as floats with NaN for gaps, or `None` if it holds anything but numbers."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind != "O":
        return None
    codes, distinct = distinct_cells(column)
    numbers = np.full(len(distinct) + 1, np.nan)
    for position, key in enumerate(map(key_of, distinct)):
        if key is not None and key not in _NUMERIC_GAPS:
            if re.match(r"0\d|.*_", key):  # A code such as 007, or 1_2, which float() accepts.
                return None
            try:
                numbers[position] = float(key)
            except ValueError:
                return None
    return numbers[codes]


@stored("discovery.Variable")
@dataclass(frozen=True)
class Variable:
    """A column's categories: its own values, or the labels of its bins."""

    name: Any
    values: list[Any]
    cuts: list[float] | None = None  # Bin i holds the numbers above cut i - 1, up to cut i.
    pooled: tuple[Any, ...] = ()  # The values that the last category stands for.
    gap: int = -1  # The category of gaps, if they are one.

    def __post_init__(self) -> None:
        require(-1 <= self.gap < len(self.values), "a gap outside the values")
        if self.cuts is not None:
            require(len(self.values) == len(self.cuts) + 1 + (self.gap >= 0), "unlabelled bins")
            require(self.cuts == sorted(self.cuts), "unsorted cut points")

    def encode(self, column: pd.Series) -> np.ndarray:
        """The category of each cell; -1 for a value never seen, or a gap that is no category."""
        if self.cuts is not None:
            numbers = numbers_of(column)
            if numbers is None:
                raise InputError(
                    f"The column '{self.name}' is cut into bins, but holds more than numbers."
                )
            return np.where(np.isnan(numbers), self.gap, np.searchsorted(self.cuts, numbers))
        known = {key_of(value): code for code, value in enumerate(self.values)}
        known |= dict.fromkeys(map(key_of, self.pooled), len(self.values) - 1) | {None: self.gap}
        codes, distinct = distinct_cells(column)
        return np.array([*(known.get(key_of(value), -1) for value in distinct), self.gap])[codes]
