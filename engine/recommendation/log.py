"""Who liked what: the typed data of this method."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.core.stored import require, stored
from engine.data.ids import id_text, text_of
from engine.recommendation.catalogue import Catalogue, build_catalogue, distinct, listed
from engine.recommendation.matrices import (
    Matrix,
    column_counts,
    ones_at,
    require_numbers,
    row_counts,
    row_of_each,
)

_ANSWERS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


@stored("recommendation.Columns")
@dataclass(frozen=True)
class Columns:
    """The log's columns, and the lowest rating that counts as liked."""

    user: Any
    item: Any
    rating: Any = None
    liked: float | None = None
    time: Any = None


@stored("recommendation.Log")
@dataclass(frozen=True)
class Log:
    """`liked` and `seen` are user × item. What was seen and not liked is only kept off lists."""

    users: pd.Index
    catalogue: Catalogue
    liked: Matrix
    seen: Matrix
    columns: Columns
    times: np.ndarray | None = None  # One for each entry of `liked`. Only their order counts.
    notes: tuple[str, ...] = field(default=())

    def __post_init__(self) -> None:
        for matrix in self.liked, self.seen:
            require_numbers(matrix, (len(self.users), len(self.catalogue)), "a log")
        require(self.times is None or self.times.shape == (self.liked.nnz,), "times of other rows")

    @cached_property
    def user_texts(self) -> pd.Index:
        return id_text(self.users)

    @cached_property
    def popularity(self) -> np.ndarray:
        """How many users liked each item."""
        return column_counts(self.liked)

    def history(self, row: int) -> np.ndarray:
        """The items that one user liked: the latest first, or else the most popular."""
        span = slice(*self.liked.indptr[row : row + 2])
        items = self.liked.indices[span]
        order = self.popularity[items] if self.times is None else self.times[span]
        return items[np.argsort(-order, kind="stable")]

    def rows_of(self, users: Any) -> np.ndarray:
        """Each user's row, or -1."""
        return self.user_texts.get_indexer(id_text(users))

    def about(self, users: Iterable[Any]) -> "Log":
        """The histories of `users` alone. An unknown user's is empty."""
        given = listed(users)
        rows = self.rows_of(given)
        known = np.flatnonzero(rows >= 0)
        choose = ones_at(known, rows[known], (len(rows), len(self.users)))
        liked, seen = (choose @ self.liked).sorted_indices(), choose @ self.seen
        return Log(pd.Index(given.tolist()), self.catalogue, liked, seen, self.columns)

    def newcomer(self, items: Any) -> "Log":
        """One user with no ID, who liked the items at these positions."""
        liked = ones_at(np.zeros(len(items)), items, (1, len(self.catalogue)))
        return Log(pd.Index([None]), self.catalogue, liked, liked, self.columns)

    def extended(self, table: pd.DataFrame, columns: Columns, source: str) -> "Log":
        """The users of `table`, each with its rows added to what this log knows of them."""
        new = read_log(table, columns, source)
        place = self.catalogue.texts.get_indexer(new.catalogue.texts)
        known = np.flatnonzero(place >= 0)
        if not len(known):
            raise InputError(
                f"The model knows none of the items in {source}, such as "
                f"{listing(new.catalogue.texts, 4)}. Its own look like "
                f"{listing(self.catalogue.texts, 4)}. Use the same IDs, or train a new model."
            )
        move = ones_at(known, place[known], (len(place), len(self.catalogue)))
        old, seen = self.about(new.users), new.seen @ move
        # A new rating replaces an old one.
        liked = (old.liked > seen).astype(np.float32).maximum(new.liked @ move).sorted_indices()
        notes = new.notes
        if unknown := len(place) - len(known):
            notes += (f"Items that the model does not know were left out: {unknown:,}.",)
        return replace(old, liked=liked, seen=old.seen.maximum(seen), columns=columns, notes=notes)


def read_log(
    table: pd.DataFrame,
    columns: Columns,
    source: str = "the log",
    triples: pd.DataFrame | None = None,
    items: Any = None,
    names: Any = None,
) -> Log:
    """Type the rows of `table`, and join the facts to its items."""
    _check_columns(table, columns, source)
    whole = table[columns.user].notna().to_numpy() & table[columns.item].notna().to_numpy()
    if not whole.any():
        raise InputError(f"There is no row with both a user and an item in {source}.")
    user, users = distinct(table[columns.user][whole])
    item, logged = distinct(table[columns.item][whole])
    catalogue = build_catalogue(logged, triples, items, names)
    shape = len(users), len(catalogue)
    seen = liked = ones_at(user, item, shape)
    notes = {
        "Rows with a blank user or item were left out": np.count_nonzero(~whole),
        "Rows that repeat a user and an item were merged": len(user) - seen.nnz,
    }

    rows = pd.DataFrame({"pair": user.astype(np.int64) * shape[1] + item})
    if columns.time is not None:
        rows["time"] = _times(table[columns.time], source)[whole]
        rows = rows.sort_values("time", kind="stable")
    if columns.rating is not None:
        ratings = ratings_of(table[columns.rating], source)
        if columns.liked is None:
            columns = replace(columns, liked=usual_threshold(ratings))
        rows["rating"] = pd.Series(ratings[whole])
        latest = rows.groupby("pair")["rating"].last()
        pairs = latest.index[latest >= columns.liked].to_numpy()
        liked = ones_at(pairs // shape[1], pairs % shape[1], shape)
        remark = f"Ratings that are blank or below {text_of(columns.liked)} only count as seen"
        notes[remark] = seen.nnz - liked.nnz
    times = None
    if columns.time is not None:
        pairs = row_of_each(liked) * shape[1] + liked.indices
        times = rows.groupby("pair")["time"].first().loc[pairs].to_numpy(np.float32)
    remarks = tuple(f"{text}: {count:,}." for text, count in notes.items() if count)
    return Log(users, catalogue, liked, seen, columns, times, remarks)


def require_something_to_learn(log: Log) -> None:
    if row_counts(log.liked).max() < 2:
        columns = log.columns
        advice = f"Check that '{columns.user}' holds the user and '{columns.item}' the item"
        if log.liked.nnz < log.seen.nnz:
            advice = f"Lower the rating that counts as liked, which is {text_of(columns.liked)}"
        raise InputError(f"No user liked two items, so there is nothing to learn from. {advice}.")


def _check_columns(table: pd.DataFrame, columns: Columns, source: str) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError("The log must be a DataFrame. engine.read_table reads one from a file.")
    check_limit("rows", len(table), "The log")
    optional = [name for name in (columns.rating, columns.time) if name is not None]
    used = [columns.user, columns.item, *optional]
    for name in used:
        if name not in table.columns:
            raise InputError(
                f"There is no column '{name}' in {source}. "
                f"Choose from {listing(table.columns, 12)}."
            )
        if used.count(name) > 1 or list(table.columns).count(name) > 1:
            raise InputError(f"The column '{name}' is used twice. Give each role its own column.")
    if columns.liked is not None and columns.rating is None:
        raise InputError("A rating that counts as liked needs a rating column. Choose one.")
    if isinstance(columns.liked, str):
        raise InputError(f"liked= must be a number, but is {columns.liked!r}.")


def ratings_of(column: pd.Series, source: str) -> np.ndarray:
    """A column of numbers, or of yes and no, as floats."""
    if column.dtype.kind in "biuf":
        ratings = column.astype("Float64").to_numpy(float, na_value=np.nan)
    else:
        texts = pd.Series(id_text(column)).str.lower().replace(_ANSWERS)
        ratings = pd.to_numeric(texts, errors="coerce").to_numpy(float)
    _refuse_unread(column, ~np.isfinite(ratings), source, "a rating")
    if np.isnan(ratings).all():
        raise InputError(f"The column '{column.name}' of {source} is empty. Use no rating column.")
    return ratings


def usual_threshold(ratings: np.ndarray) -> float:
    """The lowest rating in the upper half of the scale; for skewed counts, the median."""
    values = np.unique(ratings[~np.isnan(ratings)])
    middle = (values[0] + values[-1]) / 2
    if len(values) > 11:
        middle = min(middle, np.nanmedian(ratings))
    return float(values[values >= middle][0])


def _times(column: pd.Series, source: str) -> np.ndarray:
    """Each row's place in time. A blank counts as earliest."""
    times = column
    if column.dtype.kind not in "iufM":
        times = pd.to_numeric(column, errors="coerce")
        if times.count() < column.count():
            times = pd.to_datetime(column, errors="coerce", utc=True, format="ISO8601")
        _refuse_unread(column, times.isna().to_numpy(), source, "a time such as 2024-03-31")
    return times.rank(method="dense", na_option="top").to_numpy(float)


def _refuse_unread(column: pd.Series, unread: np.ndarray, source: str, wanted: str) -> None:
    if len(rows := np.flatnonzero(unread & column.notna().to_numpy())):
        raise InputError(
            f"Row {rows[0] + 1} of {source} has '{column.iloc[rows[0]]}' in the column "
            f"'{column.name}', which is not {wanted}. Correct it, or choose another column."
        )
