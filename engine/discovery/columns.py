"""Turns the columns of a real table into categories: bins, gaps, rare values, and refusals."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.ids import text_of
from engine.discovery.settings import ColumnSettings
from engine.discovery.variable import GAP, POOL, Variable, distinct_cells, key_of, numbers_of

Bins = int | list[float] | None
DEFAULT_BINS = 5
_MOST_ROWS = 10**12  # Of a table of counts; past it, scores lose the digits that decide.


class UnusableColumn(InputError):
    """A column that can explain nothing. A pair refuses it, and a network leaves it out."""

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(f"{message} {advice}".strip())
        self.cause = message


def find_column(table: pd.DataFrame, name: Any) -> pd.Series:
    """The column called `name`, matched by its text."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not a {type(table).__name__}.")
    found = [at for at, column in enumerate(table.columns) if text_of(column) == text_of(name)]
    if not found:
        raise InputError(f"There is no column '{name}'. The table has {listing(table.columns)}.")
    if len(found) > 1:
        raise InputError(f"Several columns are called '{name}'. Give each a name of its own.")
    return table.iloc[:, found[0]]


def row_counts(table: pd.DataFrame, count: Any) -> np.ndarray:
    """How many observations each row stands for: its cell in the column `count`, or else 1."""
    check_limit("rows", len(table), "The table")
    if not len(table):
        raise InputError("The table has no rows.")
    if count is None:
        return np.ones(len(table), np.int64)
    numbers = numbers_of(find_column(table, count))
    if numbers is None:
        raise InputError(f"The counts in '{count}' must be whole numbers, but some are text.")
    numbers = np.where(np.isnan(numbers), 0, numbers)
    wrong = (numbers < 0) | (numbers != np.floor(numbers))
    if wrong.any():
        raise InputError(
            f"The counts in '{count}' must be whole numbers from 0, but row "
            f"{wrong.argmax() + 1} has {numbers[wrong.argmax()]:g}. Give counts, not shares."
        )
    if not 0 < numbers.sum() <= _MOST_ROWS:
        raise InputError(f"The counts in '{count}' must add up to between 1 and {_MOST_ROWS:,}.")
    return numbers.astype(np.int64)


def wanted_bins(settings: ColumnSettings, table: pd.DataFrame, column: pd.Series) -> Bins:
    """What the settings ask for `column`. One number covers numeric columns with more values."""
    if isinstance(settings.bins, dict):
        by_name = {find_column(table, name).name: bins for name, bins in settings.bins.items()}
        return by_name.get(column.name)
    if settings.bins is not None and distinct_numbers(column) > settings.bins:
        return settings.bins
    return None


def distinct_numbers(column: pd.Series) -> int:
    """How many different numbers a numeric column holds; 0 for any other column."""
    numbers = numbers_of(column)
    return 0 if numbers is None else len(pd.unique(numbers[~np.isnan(numbers)]))


def categorise(
    column: pd.Series, weights: np.ndarray, bins: Bins, settings: ColumnSettings
) -> Variable:
    """The categories of `column`, from the rows whose weight is not 0."""
    if not weights.all():
        column, weights = column[weights > 0], weights[weights > 0]
    if bins is None:
        variable = _own_values(column, weights, settings)
    else:
        variable = _binned(column, weights, bins, settings.gaps == "value")
    if len(variable.values) < 2:
        what = f"only one value, '{variable.values[0]}'" if variable.values else "no values"
        raise UnusableColumn(
            f"The column '{column.name}' is constant: it has {what}.", "Choose one that varies."
        )
    return variable


def _refuse_identifier(column: pd.Series, values: int, rows: int) -> None:
    if values >= 10 and values > 0.9 * rows:
        advice = "Choose a column of categories"
        raise UnusableColumn(
            f"The column '{column.name}' looks like an ID: nearly every row has its own value.",
            advice + (", or cut this one into bins." if distinct_numbers(column) else "."),
        )
    check_limit("categories", values, f"The column '{column.name}'")


def _own_values(column: pd.Series, weights: np.ndarray, settings: ColumnSettings) -> Variable:
    codes, distinct = distinct_cells(column)
    _refuse_identifier(column, len(distinct), weights[codes >= 0].sum())
    first = {key_of(value): value for value in reversed(distinct)}
    has_gaps = None in first or bool((codes < 0).any())
    keys = _in_order(key for key in first if key is not None)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        keys = [key for key in map(key_of, column.cat.categories) if key and key in first]
    values = [_tidy(first[key]) for key in dict.fromkeys(keys)]
    if has_gaps and settings.gaps == "value":
        variable = Variable(column.name, [*values, _unused(GAP, values)], gap=len(values))
    else:
        variable = Variable(column.name, values)
    if settings.pool_below > 1:
        return pool(variable, _totals(variable, column, weights) < settings.pool_below)
    return variable


def _unused(label: str, values: list[Any]) -> str:
    """A label of ours, starred if the user's own values include it."""
    taken = set(map(key_of, values))
    while label in taken:
        label += "*"
    return label


def _tidy(value: Any) -> Any:
    """A whole float drops its ".0", which only a gap in its column gave it."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


def _in_order(keys: Iterable[str]) -> list[str]:
    """Numbers by size, then text with the numbers inside it by size: x2 before x10."""

    def rank(key: str) -> tuple[Any, ...]:
        if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", key):
            return 0, float(key), key
        return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(20), key.casefold()), key

    return sorted(keys, key=rank)


def _binned(
    column: pd.Series, weights: np.ndarray, bins: int | list[float], keep_gaps: bool
) -> Variable:
    numbers = numbers_of(column)
    if numbers is None:
        raise InputError(f"The column '{column.name}' is not numeric, so it cannot have bins.")
    known = ~np.isnan(numbers)
    if not known.any():
        return Variable(column.name, [])
    cuts = equal_cuts(numbers[known], weights[known], bins) if isinstance(bins, int) else bins
    filled = np.unique(np.searchsorted(cuts, numbers[known]))
    cuts = [cuts[upper] for upper in filled[:-1]]  # An empty bin joins the next one.
    labels = _bin_labels(cuts)
    if keep_gaps and not known.all():
        return Variable(column.name, [*labels, GAP], cuts, gap=len(labels))
    return Variable(column.name, labels, cuts)


def equal_cuts(numbers: np.ndarray, weights: np.ndarray, bins: int) -> list[float]:
    """Cut points that leave `bins` bins about equally full, even where one number fills several."""
    distinct, codes = np.unique(numbers, return_inverse=True)
    reached = np.cumsum(np.bincount(codes, weights))
    cuts, start, before = [], 0, 0.0
    for left in range(bins, 1, -1):
        if start >= len(distinct) - 1:
            break
        target = before + (reached[-1] - before) / left
        start += int(np.abs(reached[start:-1] - target).argmin()) + 1
        cuts.append(float(distinct[start - 1]))
        before = reached[start - 1]
    return [cut for cut in cuts if np.isfinite(cut)]


def _bin_labels(cuts: list[float]) -> list[str]:
    if not cuts:
        return ["one bin"]
    for digits in (6, 10, 17):
        texts = [f"{cut:.{digits}g}" for cut in cuts]
        if len(set(texts)) == len(texts):
            break
    middle = [f"{low} to {high}" for low, high in itertools.pairwise(texts)]
    return [f"≤ {texts[0]}", *middle, f"> {texts[-1]}"]


def _totals(variable: Variable, column: pd.Series, weights: np.ndarray) -> np.ndarray:
    """How many observations each category has."""
    return np.bincount(variable.encode(column) + 1, weights, len(variable.values) + 1)[1:]


def pool(variable: Variable, is_rare: np.ndarray) -> Variable:
    """Let one last category stand for the rare ones. Bins and the gap category stay."""
    is_rare = is_rare.copy()
    if variable.gap >= 0:
        is_rare[variable.gap] = False
    if variable.pooled:
        is_rare[-1] = True
    if variable.cuts is not None or is_rare.sum() < 2:
        return variable
    kept = list(itertools.compress(variable.values, ~is_rare))
    rare = list(itertools.compress(variable.values, is_rare))
    pooled = (*rare[:-1], *variable.pooled) if variable.pooled else tuple(rare)
    gap = len(kept) - 1 if variable.gap >= 0 else -1
    return Variable(variable.name, [*kept, _unused(POOL, [*kept, *pooled])], pooled=pooled, gap=gap)


def keep_commonest(
    variable: Variable, column: pd.Series, weights: np.ndarray, most: int
) -> Variable:
    """Pool values until about `most` categories are left. Equally common ones fare alike."""
    if len(variable.values) <= most:
        return variable
    sizes = _totals(variable, column, weights)
    pooled = pool(variable, sizes <= np.sort(sizes)[-most])
    if len(pooled.values) < 2 or len(pooled.values) > most + 1:
        raise UnusableColumn(
            f"The column '{variable.name}' has {len(sizes):,} values, where {most:,} can be "
            "weighed, and none is rarer than the rest.",
            "Group its values, or cut it into fewer bins.",
        )
    return pooled


def describe(variable: Variable) -> list[str]:
    """What was done to the column, in plain text."""
    if variable.cuts is not None:
        cuts = ", ".join(f"{cut:g}" for cut in variable.cuts[:12])
        more = ", …" * (len(variable.cuts) > 12)
        return [f"'{variable.name}' was cut into {len(variable.cuts) + 1} bins, at {cuts}{more}."]
    if variable.pooled:
        return [f"The {len(variable.pooled):,} rarest values of '{variable.name}' count as one."]
    return []


def cross(x: np.ndarray, y: np.ndarray, weights: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The table of counts of two encoded columns, without the rows where either is -1."""
    cells = (x.astype(np.int64) + 1) * (shape[1] + 1) + y + 1
    counts = np.bincount(cells, weights, (shape[0] + 1) * (shape[1] + 1))
    return counts.reshape(-1, shape[1] + 1)[1:, 1:].astype(np.int64)
