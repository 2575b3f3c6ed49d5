"""From a file to the columns that are to be judged: a pair, or all those of a network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.settings import Settings, setting
from engine.core.stored import stored
from engine.data.files import DataFile
from engine.data.ids import text_of
from engine.discovery.columns import find_column
from engine.discovery.network_columns import chosen_columns
from engine.discovery.pairs import long_form

_COUNT_NAMES = ("count", "counts", "freq", "frequency", "n")


@dataclass(frozen=True, kw_only=True)
class Roles(Settings):
    """Name `x` and `y` for a pair. Without them, three or more columns make a network."""

    x: str | None = setting(None, "First column", "One column of the pair.")
    y: str | None = setting(None, "Second column", "The other. The order makes no difference.")
    columns: tuple[str, ...] | None = setting(
        None, "Columns", "The columns of a network; all of them by default."
    )
    count: str | None = setting(
        None, "Counts", "A column with how many observations each row stands for; '' for none."
    )
    crosstab: bool = setting(
        False,
        "Cross-table",
        "The file is a table of counts, with one variable down the first column and the other "
        "along the header.",
    )


@stored("discovery.Observations")
@dataclass(frozen=True)
class Observations:
    """The chosen columns. `x` and `y` are `None` for a network."""

    table: pd.DataFrame
    x: Any = None
    y: Any = None
    count: Any = None

    @property
    def is_pair(self) -> bool:
        return self.x is not None


def only_table(files: Sequence[DataFile]) -> pd.DataFrame:
    """The one table that discovery takes."""
    if len(files) != 1 or not files[0].is_table:
        given = listing(file.name for file in files) or "no file"
        raise InputError(f"Causal discovery takes one table, but was given {given}.")
    return files[0].table


def guess_count(table: pd.DataFrame) -> str | None:
    """A column of whole numbers with a name like "count", beside rows that never repeat."""
    for name, column in table.items():
        is_counts = column.dtype.kind in "iu" and len(column) and column.min() >= 0
        if text_of(name).lower() in _COUNT_NAMES and is_counts and table.shape[1] > 2:
            return None if table.drop(columns=name).duplicated().any() else name
    return None


def count_column(table: pd.DataFrame, roles: Roles) -> Any:
    """The name of the column of counts, if there is one."""
    if roles.count is not None:
        return find_column(table, roles.count).name if roles.count else None
    guess = guess_count(table)
    return None if guess in (roles.x, roles.y, *(roles.columns or ())) else guess


def from_crosstab(table: pd.DataFrame) -> Observations:
    """A file with x down its first column and y along its header. Totals are dropped."""
    crosstab = table.set_index(table.columns[0])
    for _ in ("rows", "columns"):
        last = text_of(crosstab.index[-1]).strip().lower() if len(crosstab) else ""
        is_total = last in ("total", "all", "sum", "grand total")
        crosstab = (crosstab.iloc[:-1] if is_total else crosstab).T
    long = long_form(crosstab.rename_axis(columns="column"))
    return Observations(long, *long.columns)


def read(files: Sequence[DataFile], roles: Roles) -> Observations:
    table = only_table(files)
    if roles.crosstab:
        return from_crosstab(table)
    count = count_column(table, roles)
    pair = [name for name in (roles.x, roles.y) if name is not None]
    names = [column.name for column in chosen_columns(table, pair or roles.columns, count)]
    if pair and len(names) < 2:
        raise InputError(
            "A pair needs two different columns, x and y, besides any counts. "
            f"The table has {listing(table.columns)}."
        )
    if len(names) < 2:
        raise InputError(f"Causal discovery needs two or more columns, but got {listing(names)}.")
    kept = table[names if count is None else [*names, count]]
    if len(names) == 2 and (pair or roles.columns is None):
        return Observations(kept, names[0], names[1], count)
    return Observations(kept, count=count)


def templates() -> list[DataFile]:
    rows = {
        "soil": ["clay", "sand", "loam", "clay", "peat", "sand"],
        "watering": ["daily", "weekly", "daily", "never", "?", "daily"],
        "harvest": ["fair", "poor", "good", "poor", "good", "fair"],
    }
    counts = {
        "soil": ["clay", "clay", "sand", "sand", "loam", "loam"],
        "harvest": ["poor", "good"] * 3,
        "count": [41, 58, 90, 12, 37, 61],
    }
    return [
        DataFile.from_table("rows.csv", pd.DataFrame(rows)),
        DataFile.from_table("counts.csv", pd.DataFrame(counts)),
    ]
