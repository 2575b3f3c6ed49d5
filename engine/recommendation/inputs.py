"""From a user's files, in any order, to a log."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.core.errors import InputError, listing
from engine.data.files import DataFile
from engine.data.ids import id_text
from engine.recommendation.catalogue import TRIPLE, no_overlap
from engine.recommendation.item_tables import triples_of, with_years
from engine.recommendation.log import Columns, Log, read_log
from engine.recommendation.roles import (
    Roles,
    describing_columns,
    file_named,
    filled,
    guess_roles,
    item_tables,
    key_of,
    logged_items,
    triple_columns,
    usual,
)

__all__ = ["Roles", "read", "read_for", "tables_in", "templates"]


def tables_in(files: Sequence[DataFile]) -> list[DataFile]:
    """The files, with each zip replaced by its tables, and with no name used twice."""
    tables: dict[str, DataFile] = {}
    for given in files:
        members = [given] if given.is_table else given.members()
        for file in members:
            is_notice = file.name.lower().startswith(("readme", "license", "licence"))
            if not file.is_table or (is_notice and len(members) + len(files) > 2):
                continue
            if tables.setdefault(file.name, file) != file:
                raise InputError(f"Two files are called '{file.name}'. Rename one.")
    return list(tables.values())


def read(files: Sequence[DataFile], roles: Roles) -> Log:
    """The log, with its facts and names. Items that only have facts join the catalogue."""
    files = tables_in(files)
    roles = guess_roles(files, roles)
    table, logged = file_named(files, roles.log).table, logged_items(files, roles)
    known = describing_columns(files, roles)
    for name in filter(None, [roles.name, *(roles.facts or ())]):
        if name not in known:
            raise InputError(
                f"No item table has the column '{name}'. There are {listing(known) or 'none'}."
            )

    facts, names, listed, notes = [], None, [], []
    for file in item_tables(files, roles) if len(logged) else []:
        items = with_years(file.table)
        key = key_of(items, roles, logged)
        chosen = [name for name in roles.facts or () if name in items]
        if not logged.isin(id_text(items[key]).unique()).any():
            raise no_overlap(logged, items[key].dropna().unique(), f"'{file.name}'")
        if roles.name in items:
            names = items[roles.name].set_axis(items[key])
        elif not chosen:
            notes.append(f"Nothing in '{file.name}' was used.")
        facts += [triples_of(items, key, chosen)] if chosen else []
        listed.append(items[key].astype(object))
    if roles.triples:
        facts.append(_triples(file_named(files, roles.triples)))
        listed += [facts[-1]["head"]] if roles.heads_are_items else []

    triples = pd.concat(facts, ignore_index=True) if facts else None
    on_offer = None
    if triples is not None and listed and len(logged):
        extra = pd.concat(listed)
        described = pd.concat([triples["head"], triples["tail"]]).unique()
        extra = extra[id_text(extra).isin(id_text(described))]
        on_offer = pd.concat([table[roles.item].drop_duplicates().astype(object), extra])
    log = read_log(table, _columns(roles), f"'{roles.log}'", triples, on_offer, names)
    return replace(log, notes=(*log.notes, *notes))


def read_for(trained: Log, files: Sequence[DataFile], roles: Roles) -> Log:
    """The users that a saved model is asked about: its own, a new log's, or a column of IDs."""
    files = tables_in(files)
    if not files:
        return trained
    if lists_users(files):
        [file] = files
        if file.table.iloc[:, 0].isna().all():
            raise InputError(f"'{file.name}' lists no user. Put one ID on each row.")
        return trained.about(file.table.iloc[:, 0].dropna().drop_duplicates())
    roles = roles_for(trained, files, roles)
    return trained.extended(file_named(files, roles.log).table, _columns(roles), f"'{roles.log}'")


def lists_users(tables: Sequence[DataFile]) -> bool:
    return len(tables) == 1 and tables[0].table.shape[1] == 1


def roles_for(trained: Log, files: Sequence[DataFile], roles: Roles) -> Roles:
    """The roles of a new log, which is read as the model's own was unless `roles` differ."""
    roles = replace(roles, name="", facts=())
    table = file_named(files, guess_roles(files, roles).log).table
    before = trained.columns
    for role in "user", "item", "rating":
        if str(getattr(before, role)) in table:
            roles = filled(roles, **{role: str(getattr(before, role))})
    if roles.rating is None and before.rating is None and usual(table.columns, "rating"):
        roles = replace(roles, rating="")
    roles = guess_roles(files, roles)
    return replace(roles, liked=before.liked) if roles.rating and roles.liked is None else roles


def _columns(roles: Roles) -> Columns:
    return Columns(roles.user, roles.item, roles.rating or None, roles.liked, roles.time or None)


def _triples(file: DataFile) -> pd.DataFrame:
    if file.table.shape[1] < 3:
        raise InputError(f"'{file.name}' needs three columns: head, relation and tail.")
    return file.table[triple_columns(file.table)].set_axis(TRIPLE, axis=1).astype(object)


def templates() -> list[DataFile]:
    """A log, and the two ways to give facts."""
    log = (
        "user_id,item_id,rating,timestamp\n"
        "u1,f1,5,2025-01-03\nu1,f2,4,2025-02-11\nu1,f4,1,2025-02-12\n"
        "u2,f2,5,2025-01-20\nu2,f3,4,2025-03-02\nu3,f1,4,2025-03-09\n"
    )
    items = (
        "item_id,title,genres,studio\n"
        "f1,The Glass Harbour,Drama|Mystery,North\nf2,The Last Orchard,Drama,North\n"
        "f3,The Paper Comet,Comedy|Drama,South\nf4,The Quiet Engine,Mystery,South\n"
    )
    triples = (
        "head,relation,tail\nf1,genre,Drama\nf2,genre,Drama\nf1,studio,North\nf2,studio,North\n"
    )
    texts = {"log.csv": log, "items.csv": items, "triples.csv": triples}
    return [DataFile(name, text.encode()) for name, text in texts.items()]
