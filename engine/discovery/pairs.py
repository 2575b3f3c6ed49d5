"""Two columns of a table as a table of counts."""

import math
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.discovery import columns
from engine.discovery.settings import ColumnSettings
from engine.discovery.variable import Variable, distinct_cells, key_of, numbers_of

MOST_CELLS = 120_000  # Past this the rarest values are pooled, so that a pair takes seconds.
_RARE = 5


def count_pair(
    table: pd.DataFrame, x: Any, y: Any, count: Any, settings: ColumnSettings
) -> tuple[Variable, Variable, np.ndarray, tuple[str, ...]]:
    """The categories of x and of y, their counts, and notes on what was done to get them."""
    pair = [columns.find_column(table, name) for name in (x, y)]
    if pair[0].name == pair[1].name:
        raise InputError(f"Both columns are '{x}'. Choose two different ones.")
    weights = columns.row_counts(table, count)
    bins = [columns.wanted_bins(settings, table, column) for column in pair]
    notes = []
    if settings.gaps == "unknown":
        gaps = [_gaps(column, cut is not None) for column, cut in zip(pair, bins, strict=True)]
        is_gap = gaps[0] | gaps[1]
        if skipped := int(weights[is_gap].sum()):
            notes.append(f"Rows with a gap in '{x}' or '{y}' were skipped: {skipped:,}.")
        weights = np.where(is_gap, 0, weights)
        if not weights.any():
            raise InputError(f"No row has a value in both '{x}' and '{y}'. Choose other columns.")

    variables = [
        columns.categorise(column, weights, cut, settings)
        for column, cut in zip(pair, bins, strict=True)
    ]
    shorter = min(math.isqrt(MOST_CELLS), *(len(variable.values) for variable in variables))
    first, second = (
        columns.keep_commonest(variable, column, weights, MOST_CELLS // shorter)
        for variable, column in zip(variables, pair, strict=True)
    )
    shape = len(first.values), len(second.values)
    counts = columns.cross(first.encode(pair[0]), second.encode(pair[1]), weights, shape)
    for variable, sizes in ((first, counts.sum(axis=1)), (second, counts.sum(axis=0))):
        notes += columns.describe(variable)
        if rare := int((sizes < _RARE).sum()):
            notes.append(
                f"'{variable.name}' has fewer than {_RARE} rows for {rare:,} of its "
                f"{len(sizes):,} values, so their hidden states are little more than guesses."
            )
    return first, second, counts, tuple(notes)


def _gaps(column: pd.Series, is_binned: bool) -> np.ndarray:
    numbers = numbers_of(column) if is_binned else None
    if numbers is not None:
        return np.isnan(numbers)
    if column.dtype.kind != "O":
        return column.isna().to_numpy()
    codes, distinct = distinct_cells(column)
    return np.array([*(key_of(value) is None for value in distinct), True])[codes]


def long_form(crosstab: pd.DataFrame) -> pd.DataFrame:
    """A cross-table, with x down the side and y along the top, as columns x, y and the count."""
    x, y = (axis.name for axis in (crosstab.index, crosstab.columns))
    x, y = "x" if x is None else x, "y" if y is None else y
    y = f"{y} (columns)" if x == y else y
    rows, width = crosstab.shape
    long = {
        x: crosstab.index.to_flat_index().repeat(width),
        y: crosstab.columns.to_flat_index()[np.tile(np.arange(width), rows)],
        "cells" if "count" in (x, y) else "count": crosstab.to_numpy().ravel(),
    }
    return pd.DataFrame(long)
