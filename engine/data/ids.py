"""IDs match across tables by their text: 7 meets "7" and 7.0, but not "007"."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd


def text_of(value: Any) -> str:
    """One value as text. A whole float drops its ".0", which only a gap in its column gave it."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def id_text(values: Iterable[Any]) -> pd.Index:
    """The text of each value, with gaps left as gaps."""
    typed = isinstance(values, pd.Series | pd.Index | np.ndarray | pd.Categorical)
    codes, distinct = pd.factorize(values if typed else pd.Series(list(values), dtype=object))
    texts = pd.array([text_of(value) for value in distinct.tolist()], dtype="str")
    return pd.Index(texts.take(codes, allow_fill=True))


def positions(known: Iterable[Any], wanted: Iterable[Any]) -> np.ndarray:
    """Where each of `wanted` stands among the distinct IDs `known`, or -1."""
    return id_text(known).get_indexer(id_text(wanted))
