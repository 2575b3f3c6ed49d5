"""Which file is which, and what its columns mean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.settings import Settings, setting
from engine.data.files import DataFile
from engine.data.ids import id_text
from engine.recommendation.item_tables import with_years

# Usual column names, likeliest first, without case, punctuation or a final "id".
USUAL = {
    "user": "user u customer client member viewer reader listener visitor shopper buyer reviewer "
    "account person student learner session username",
    "item": "item i product movie film artist book song track article game course sku isbn asin "
    "video anime business content recipe stockcode",
    "rating": "rating ratings stars score liked like bookrating userrating grade overall",
    "time": "timestamp time date datetime createdat ts eventtime orderdate purchasedate "
    "invoicedate ratedat when",
    "name": "name title itemname productname movietitle booktitle artistname label",
    "head": "head subject source from h headentity",
    "relation": "relation predicate rel r property attribute relationship",
    "tail": "tail object target to value t tailentity",
}
_NOT_FACTS = re.compile(r"url|link$|image|picture|description|summary|overview", re.IGNORECASE)
MOST_RELATIONS = 200


@dataclass(frozen=True, kw_only=True)
class Roles(Settings):
    """File and column names. None means "guess", and "" means "there is none"."""

    log: str | None = setting(None, "Log", "The file with a row for each user and item.")
    user: str | None = setting(None, "User", "The log's column that says who.")
    item: str | None = setting(None, "Item", "The log's column that says what.")
    rating: str | None = setting(None, "Rating", "Without one, every row counts as liked.")
    liked: float | None = setting(
        None, "Liked from", "The lowest rating that counts as liked. Lower ones count as seen."
    )
    time: str | None = setting(None, "Time", "With one, each user's latest rows are held out.")
    triples: str | None = setting(
        None, "Triples", "The file of facts with the columns head, relation and tail."
    )
    item_key: str | None = setting(None, "ID in the item table", "The column with each item's ID.")
    name: str | None = setting(None, "Item name", "The item table's column of names.")
    facts: tuple[str, ...] | None = setting(
        None, "Facts", "The item table's columns to learn from. Action|Comedy is two values."
    )
    heads_are_items: bool = setting(
        False, "Every head is an item", "Also recommend heads of triples that are in no other file."
    )


def usual(columns: Iterable[str], role: str) -> str:
    """The column with the likeliest name for `role`, or ""."""
    simple = [(re.sub(r"[\W_]", "", str(name).lower()), name) for name in columns]
    for word in USUAL[role].split():
        for spelling in f"{word}id", word, f"id{word}":
            for text, name in simple:
                if text == spelling:
                    return name
    return ""


def file_named(files: Sequence[DataFile], name: Any) -> DataFile:
    for file in files:
        if file.name == name:
            return file
    raise InputError(f"There is no file '{name}'. There are {listing(f.name for f in files)}.")


def item_tables(files: Sequence[DataFile], roles: Roles) -> list[DataFile]:
    """Whatever is neither the log nor the triples."""
    return [file for file in files if file.name not in (roles.log, roles.triples)]


def triple_columns(table: pd.DataFrame) -> list[str]:
    """Head, relation and tail: by name, or else the first three columns."""
    named = [usual(table.columns, role) for role in ("head", "relation", "tail")]
    return named if all(named) else list(table.columns[:3])


def key_of(table: pd.DataFrame, roles: Roles, logged: pd.Index) -> str:
    """The item table's ID column: one named as such, or the one with most of the log's IDs."""
    for name in roles.item_key, roles.item:
        if name in table.columns:
            return str(name)
    named = [name for name in table.columns if name.lower() == "id"]
    named += filter(None, [usual(table.columns, "item")])

    def matches(name: str) -> int:
        return int(logged.isin(id_text(table[name]).unique()).sum())

    best = max([*named, *table.columns], key=matches)
    # Row numbers and counts match numeric IDs by chance, so a fitting name comes first.
    return next((name for name in named if 2 * matches(name) >= matches(best)), best)


def logged_items(files: Sequence[DataFile], roles: Roles) -> pd.Index:
    table = file_named(files, roles.log).table
    return id_text(table[roles.item].unique() if roles.item in table else []).dropna()


def describing_columns(files: Sequence[DataFile], roles: Roles) -> dict[str, pd.Series]:
    """The item tables' columns that could hold a name or a fact."""
    columns: dict[str, pd.Series] = {}
    logged = logged_items(files, roles)
    for file in item_tables(files, roles):
        table = with_years(file.table)
        taken = {key_of(table, roles, logged)}
        if roles.user in table:  # Such as tags, which are about an item but by a user.
            taken |= {roles.user or "", roles.rating or "", usual(table.columns, "time")}
        columns |= {name: table[name] for name in table.columns if name not in taken}
    return columns


def guess_roles(files: Sequence[DataFile], roles: Roles) -> Roles:
    """`roles` with every file and column filled in. The order of the files makes no difference."""
    roles = filled(roles, log=_likeliest_log(files, roles).name)
    table = file_named(files, roles.log).table
    if table.shape[1] < 2:
        raise InputError(
            f"'{roles.log}' has one column, and a log needs two: the user and the item. "
            "Check the delimiter in the preview."
        )
    for role in "user", "item", "rating", "time":
        found = usual(_free(table, roles), role)
        roles = filled(roles, **{role: found or None})
    dates = [name for name in _free(table, roles) if table[name].dtype.kind == "M"]
    roles = filled(roles, rating="", time=dates[0] if dates else "")
    for role in "user", "item":
        roles = filled(roles, **{role: next(iter(_free(table, roles)), None)})
        if getattr(roles, role) is None:
            raise InputError(
                f"'{roles.log}' has no column for the {role}, only {listing(table.columns)}. "
                "A log needs both the user and the item."
            )

    graphs = [file for file in files if file.name != roles.log and _holds_triples(file.table)]
    roles = filled(roles, triples=max(graphs, key=_size).name if graphs else "")
    columns = describing_columns(files, roles)
    texts = [name for name, column in columns.items() if _holds_names(column)]
    roles = filled(roles, name=usual(columns, "name") or next(iter(texts), ""))
    # Beside a graph, an item table is there for its names.
    facts = [n for n, column in columns.items() if n != roles.name and _holds_facts(n, column)]
    return filled(roles, facts=() if roles.triples else tuple(facts))


def filled(roles: Roles, **guesses: Any) -> Roles:
    """`roles` with `guesses` where nothing was chosen."""
    return replace(roles, **{k: v for k, v in guesses.items() if getattr(roles, k) is None})


def _free(table: pd.DataFrame, roles: Roles) -> list[str]:
    taken = roles.user, roles.item, roles.rating, roles.time
    return [name for name in table.columns if name not in taken]


def _size(file: DataFile) -> tuple[int, str]:
    return len(file.table), file.name


def _likeliest_log(files: Sequence[DataFile], roles: Roles) -> DataFile:
    if not files:
        raise InputError("There is no file. Give a log with a row for each user and item.")

    def likeness(file: DataFile) -> tuple[Any, ...]:
        table = file.table
        has_user = roles.user in table or bool(usual(table.columns, "user"))
        repeats = table.iloc[:, 0].duplicated().any()
        return file.name != roles.triples, has_user, not _holds_triples(table), repeats, _size(file)

    best = max(files, key=likeness)
    if roles.log is None and usual(best.table, "head") and _holds_triples(best.table):
        raise InputError(
            f"'{best.name}' holds facts about items. Add the log: a file with a row for each "
            "user and item."
        )
    return best


def _holds_triples(table: pd.DataFrame) -> bool:
    if all(usual(table.columns, role) for role in ("head", "relation", "tail")):
        return True
    if table.shape[1] != 3 or usual(table.columns, "user"):
        return False
    head, relation, tail = (column for _, column in table.items())
    few = relation.dtype == "str" and relation.nunique() <= min(MOST_RELATIONS, tail.nunique())
    return bool(few and head.duplicated().any())


def _holds_names(column: pd.Series) -> bool:
    if column.dtype != "str" or _NOT_FACTS.search(str(column.name)):
        return False
    return column.nunique() > 0.9 * len(column) and not column.str.contains("|", regex=False).any()


def _holds_facts(name: str, column: pd.Series) -> bool:
    return not _NOT_FACTS.search(name) and not _holds_names(column) and not _holds_ids(name, column)


def _holds_ids(name: str, column: pd.Series) -> bool:
    return name.lower().endswith("id") and column.dtype != object and column.dropna().is_unique
