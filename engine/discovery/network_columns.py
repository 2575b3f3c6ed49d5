"""The columns of a whole table as small sets of categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.limits import check_limit
from engine.core.progress import Progress, silent
from engine.data.ids import text_of
from engine.discovery import columns
from engine.discovery.settings import ColumnSettings
from engine.discovery.variable import Variable, numbers_of

# A family's table has a cell for each combination of values, so each column must have few.
MOST_VALUES = 30


def chosen_columns(table: pd.DataFrame, names: Sequence[Any] | None, count: Any) -> list[pd.Series]:
    """The columns called `names`, or else all but the counts."""
    if isinstance(names, str):
        raise InputError(f"'columns' must be a list of names, but is '{names}'.")
    if names is None:
        names = getattr(table, "columns", [None])
    check_limit("columns", len(names), "The table")
    found = {text_of(name): columns.find_column(table, name) for name in names}
    return [column for name, column in found.items() if count is None or name != text_of(count)]


def needs_bins(column: pd.Series) -> bool:
    """Whether a column has too many numbers for a network, and is no row number."""
    distinct, numbers = columns.distinct_numbers(column), numbers_of(column)
    if numbers is None or distinct < 10:
        return False
    known = numbers[np.isfinite(numbers)]
    if distinct <= 0.9 * len(known):
        return distinct > MOST_VALUES
    is_whole = (known == np.floor(known)).all()
    is_serial = distinct == len(known) and (np.ptp(known) < 2 * distinct or _is_sorted(known))
    return not (is_whole and (is_serial or text_of(column.name).lower().endswith("id")))


def _is_sorted(numbers: np.ndarray) -> bool:
    return bool((np.diff(numbers) > 0).all())


def network_variables(
    table: pd.DataFrame,
    chosen: list[pd.Series],
    weights: np.ndarray,
    settings: ColumnSettings,
    progress: Progress = silent,
) -> tuple[list[Variable], list[Any], list[str]]:
    """The usable columns' categories, the names of the others, and notes on both."""
    variables, left_out, notes = [], [], []
    for done, column in enumerate(chosen):
        progress(done / len(chosen), "Reading the columns")
        bins = columns.wanted_bins(settings, table, column)
        if bins is None and needs_bins(column):
            bins = columns.DEFAULT_BINS
        try:
            variable = columns.categorise(column, weights, bins, settings)
            variables.append(columns.keep_commonest(variable, column, weights, MOST_VALUES))
            notes += columns.describe(variables[-1])
        except columns.UnusableColumn as error:
            left_out.append(column.name)
            notes.append(f"{error.cause} It was left out.")
    if len(variables) < 2:
        raise InputError(" ".join(["A network needs two or more columns that vary.", *notes[:5]]))
    return variables, left_out, notes


def encode(table: pd.DataFrame, variables: Sequence[Variable]) -> np.ndarray:
    """A row of codes for each variable, with -1 for gaps and unknown values."""
    return np.array(
        [v.encode(columns.find_column(table, v.name)).astype(np.int8) for v in variables]
    )
