"""The real logs of the benchmarks. Every rating counts as a like, and times are ignored."""

from collections.abc import Sequence

import pandas as pd

from benchmarks.common import data_folder
from engine.data.files import read_table
from engine.recommendation.item_tables import triples_of, with_years
from engine.recommendation.log import Columns, Log, read_log

MAIN = ("lastfm-linked", "movietweetings-5core")
OTHERS = ("lastfm", "movietweetings", "book-crossing", "ml-latest-small")


def table(folder: str, name: str) -> pd.DataFrame:
    return read_table(data_folder() / "recommendation" / folder / f"{name}.csv.gz")


def load(name: str, film_facts: Sequence[str] = ("genres", "year", "decade")) -> Log:
    """By default, films have the facts that the page finds in their table."""
    folder = name.removesuffix("-linked").removesuffix("-5core")
    rows = table(folder, "interactions")
    if folder in ("lastfm", "book-crossing"):
        triples = table(folder, "kg")
    else:
        triples = triples_of(with_years(table(folder, "items")), "item_id", film_facts)
    if name.endswith("-linked"):
        items = table(folder, "items")
        rows = rows[rows["item_id"].isin(items["item_id"][items["in_kg"] == 1])]
    if name.endswith("-5core"):
        rows = _core(rows, 5)
    return read_log(rows, Columns("user_id", "item_id"), triples=triples)


def _core(rows: pd.DataFrame, least: int) -> pd.DataFrame:
    """The largest part in which every user and every item has `least` rows."""
    users, items = (rows.groupby(key)[key].transform("size") for key in ("user_id", "item_id"))
    enough = (users >= least) & (items >= least)
    return rows if enough.all() else _core(rows[enough], least)
