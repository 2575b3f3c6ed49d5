"""An ordinary table of items, turned into triples."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.data.ids import id_text, text_of
from engine.recommendation.catalogue import TRIPLE

MOST_NUMBERS = 12  # A column with more distinct numbers is cut into ranges.
RANGES = 8


def triples_of(table: pd.DataFrame, key: str, columns: Iterable[str]) -> pd.DataFrame:
    """One triple for each value in `columns`. `Action|Comedy` is two values."""
    heads, parts = id_text(table[key]), [pd.DataFrame(columns=TRIPLE, dtype="str")]
    for column in columns:
        values = _values(table[column].reset_index(drop=True))
        # The prefix keeps the year 1995 apart from item 1995, and from 1995 in other columns.
        tails = f"{column}: " + values.to_numpy(object)
        parts.append(
            pd.DataFrame({"head": heads[values.index], "relation": str(column), "tail": tails})
        )
    return pd.concat(parts, ignore_index=True)


def with_years(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with the columns `year` and `decade`, if its titles end as "Heat (1995)" does."""
    if any("year" in str(name).lower() for name in table.columns) or "decade" in table:
        return table
    for _, column in table.items():
        if column.dtype == "str":
            years = column.str.extract(r"\(([12]\d{3})\)\s*$", expand=False)
            if years.count() > len(table) / 2:
                return table.assign(year=years, decade=years.str[:3] + "0s")
    return table


def _values(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        column = column.dt.year
    elif column.dtype == object:
        column = column.explode()
    column = column.dropna()
    if column.dtype.kind in "iuf" and column.nunique() > MOST_NUMBERS:
        return _ranges(column[np.isfinite(column)])
    texts = _split(pd.Series(id_text(column), column.index), "|")
    for mark in ";,":
        # These also occur inside names. They make a list if the pieces recur.
        pieces = _split(texts, mark)
        if pieces.nunique() < texts.nunique():
            texts = pieces
    return texts


def _split(texts: pd.Series, mark: str) -> pd.Series:
    pieces = texts.str.split(mark, regex=False).explode().astype("str").str.strip()
    return pieces[pieces != ""]


def _ranges(numbers: pd.Series) -> pd.Series:
    codes = (numbers.rank(method="min") - 1) * RANGES // len(numbers)
    bounds = numbers.groupby(codes).agg(["min", "max"]).round(4).map(text_of)
    return codes.map(bounds["min"] + " to " + bounds["max"])
