"""Reads a user's column as numbers, whatever type it came in."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from engine.core.errors import InputError, listing
from engine.data.ids import id_text

Kind = Literal["number", "date", "category"]

YES_NO = {"1": 1.0, "true": 1.0, "yes": 1.0, "0": 0.0, "false": 0.0, "no": 0.0}
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "timedelta64")
_ISO_DATE = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?"


def check_table(table: object) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not a {type(table).__name__}.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"Several columns are called {listing(repeated)}. Rename them.")


def column_of(table: pd.DataFrame, name: Hashable, role: str) -> pd.Series:
    if not isinstance(name, Hashable) or name not in table.columns:
        raise InputError(
            f"The table has no column '{name}' ({role}). It has {listing(table.columns, 12)}."
        )
    return table[name]


def kind_of(column: pd.Series) -> Kind:
    inferred = types.infer_dtype(column, skipna=True)
    if inferred in _NUMBERS:
        return "number"
    if inferred in ("datetime64", "datetime", "date"):
        return "date"
    if inferred == "string" and column.dropna().head(200).str.fullmatch(_ISO_DATE).all():
        dates = _dates(column)
        return "date" if 0 < dates.count() == column.count() else "category"
    return "category"


def _dates(column: pd.Series) -> pd.Series:
    return pd.to_datetime(column, errors="coerce", utc=True, format="ISO8601")


def numbers(column: pd.Series, kind: Kind = "number") -> np.ndarray:
    """Floats, with NaN for a gap or an infinity. Dates and durations count days."""
    if kind == "date":
        values = (_dates(column) - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
    elif types.is_timedelta64_dtype(column):
        values = column / pd.Timedelta(days=1)
    elif types.is_numeric_dtype(column):
        values = column
    else:
        text = pd.Series(id_text(column)).str.strip()
        values = pd.to_numeric(text, errors="coerce").fillna(text.str.lower().map(YES_NO))
    floats = values.to_numpy(float, na_value=np.nan)
    for row in np.flatnonzero(np.isnan(floats) & column.notna().to_numpy()):
        if str(column.iloc[row]).strip():
            raise InputError(
                f"The column '{column.name}' must hold {kind}s, but row {row + 1} has "
                f"'{column.iloc[row]}'. Correct it, or leave the cell empty."
            )
    return np.where(np.isinf(floats), np.nan, floats)


def text_cells(column: pd.Series) -> pd.Index:
    """Each cell as text. An empty one is a gap."""
    text = id_text(column)
    return text.where(text != "")
