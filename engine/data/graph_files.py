"""Graph sets from users' files, whichever of the formats they are in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.files import DataFile, Source
from engine.data.graph_adjacency import is_adjacency_list, read_adjacency_list
from engine.data.graph_columns import (
    GraphTables,
    Table,
    assign_roles,
    edge_ends,
    feature_columns,
    no_column,
    sort_tables,
)
from engine.data.graph_roles import GraphRoles
from engine.data.graph_smiles import assign_molecule_roles, read_smiles, smiles_column
from engine.data.graph_tables import build, class_table, task_of
from engine.data.graph_tu import is_tu, read_tu
from engine.data.graphml import graphml_tables, is_graphml
from engine.data.graphs import GraphSet
from engine.data.packing import Archive, is_zip

_QUICK_BYTES, _QUICK_MOLECULES = 30 * 2**20, 10_000
_HEADER_ALONE = re.compile(rb"(?:\xef\xbb\xbf)?([A-Za-z\"][A-Za-z\"_ ,;|\t]{1,200})[\r\n]*")
_PAPERWORK = ("readme", "licen", "citation")
_NOT_DATA = (".md", ".pdf", ".png", ".jpg", ".py", ".ipynb", ".html", ".docx", ".json")


def read_graphs(files: Source | Sequence[Source], /, **roles: Any) -> GraphSet:
    """Read a graph set from one file or several, loose or zipped.

    The formats are a table of SMILES; tables of edges, nodes and graphs; the TU text files;
    GraphML; and adjacency-list text. `roles` overrule the guessed columns: see `GraphRoles`.

    >>> read_graphs(["edges.csv", "graphs.csv"], class_column="toxic")  # doctest: +SKIP
    """
    return survey_graphs(files, **roles).read()


@dataclass(frozen=True)
class Survey:
    """What files seem to hold, before the slow work of building the graphs."""

    format: str
    read: Callable[[], GraphSet]
    choices: dict[str, list[str]] = field(default_factory=dict)  # The columns that fit each role.
    roles: dict[str, Any] = field(default_factory=dict)  # What each of those is now; "" for none.
    slow: bool = False  # Whether `read` takes more than a few seconds.


def survey_graphs(given: Source | Sequence[Source], /, **roles: Any) -> Survey:
    """Recognise the format, and guess the column roles that `roles` leaves open."""
    chosen = GraphRoles.of(roles)
    sources = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    files = _unpacked([DataFile.of(one) for one in sources])
    survey = _recognised(files, chosen)
    large = sum(len(file.content) for file in files) > _QUICK_BYTES
    return replace(survey, slow=survey.slow or large)


def _recognised(files: list[DataFile], chosen: GraphRoles) -> Survey:
    if is_tu(files):
        return Survey("TU text files", partial(read_tu, files, chosen))
    data = [file for file in files if _is_data(file)] or (files if len(files) == 1 else [])
    if not data:
        names = listing(file.name for file in files) or "no file"
        raise InputError(f"There are no graphs in {names}. Give tables, a TU zip or GraphML.")
    if len(data) == 1 and is_adjacency_list(data[0]):
        return Survey("adjacency lists", partial(read_adjacency_list, data[0], chosen))
    drawn = [file for file in data if is_graphml(file)]
    tables = [_table(file, len(data) > 1) for file in data if not is_graphml(file)]
    if drawn:
        return _of_tables("GraphML", _with_classes(drawn, tables), chosen)
    linked = any(edge_ends(table, chosen) for table in tables)
    if chosen.smiles or not linked:
        for table in tables:
            if (column := smiles_column(table, chosen, by_content=len(tables) == 1)) is not None:
                return _of_molecules(tables, table, column, chosen)
    if chosen.smiles:
        raise no_column(chosen.smiles, tables)
    if not linked and len(tables) == 1 and not _may_be_edges(tables[0], chosen):
        return _of_unknown(tables[0])
    return _of_tables("tables", sort_tables(tables, chosen), chosen)


def _unpacked(files: list[DataFile]) -> list[DataFile]:
    unpacked: list[DataFile] = []
    size = 0
    for file in files:
        packed = is_zip(file.content) and not Archive(file.content, file.name).is_workbook
        members = file.members() if packed or file.name.lower().endswith(".zip") else [file]
        size += sum(len(member.content) for member in members)
        check_limit("unpacked_bytes", size, "The graph set")
        unpacked += members
    return unpacked


def _is_data(file: DataFile) -> bool:
    name = file.name.lower()
    return not name.startswith((".", *_PAPERWORK)) and not name.endswith(_NOT_DATA)


def _table(file: DataFile, may_be_empty: bool) -> Table:
    name = f"'{file.name}'"
    # A set with no edge has an edge table with a header alone, which the reader would refuse.
    if may_be_empty and (header := _HEADER_ALONE.fullmatch(file.content)):
        names = re.split(r"[,;|\t]", header[1].decode().replace('"', ""))
        return Table(name, pd.DataFrame(columns=list(dict.fromkeys(map(str.strip, names)))))
    return Table(name, file.table, notes=[f"{name}: {note}" for note in file.reading.notes])


def _with_classes(files: list[DataFile], tables: list[Table]) -> GraphTables:
    """GraphML files may come with one table of their classes, which may call them by file name."""
    if len(tables) > 1:
        names = ", ".join(table.name for table in tables)
        raise InputError(f"GraphML goes with at most one table, of classes, but there are {names}.")
    if not tables:
        return graphml_tables(files)
    called = set(map(str, tables[0].frame.to_numpy().ravel()))
    return replace(graphml_tables(files, called), graphs=tables[0])


def _may_be_edges(table: Table, roles: GraphRoles) -> bool:
    """Whether a lone table with unknown names is an edge list: its first two columns share IDs."""
    if roles.source or roles.target:
        return True
    if table.frame.shape[1] != 2:
        return False
    first, second = (column.astype(str) for _, column in table.frame.items())
    return bool(first.isin(second).any()) and not {"graph", "node"} & set(table.frame)


def _of_unknown(table: Table) -> Survey:
    def refuse() -> GraphSet:
        raise InputError(
            f"{table.name} has no column of SMILES and no 'source' and 'target' of edges. It has "
            f"{listing(table.frame.columns)}. Add the edge table, or choose those columns."
        )

    choices = dict.fromkeys(("smiles", "source", "target"), _columns(table))
    return Survey("a table", refuse, choices, dict.fromkeys(choices, ""))


def _of_molecules(tables: list[Table], table: Table, column: Any, roles: GraphRoles) -> Survey:
    if len(tables) > 1:
        others = ", ".join(other.name for other in tables if other is not table)
        raise InputError(f"{table.name} holds molecules, so {others} cannot go with it. Give one.")
    assign_molecule_roles(table, column, roles)
    choices = dict.fromkeys(("smiles", "class_column", "graph"), _columns(table))
    found = {role: str(table.found.get(role, "")) for role in choices}
    slow = len(table.frame) > _QUICK_MOLECULES
    return Survey("SMILES", partial(read_smiles, table, roles), choices, found, slow)


def _of_tables(name: str, tables: GraphTables, roles: GraphRoles) -> Survey:
    assign_roles(tables, roles)
    edges, nodes = tables.edges, tables.nodes
    task, classes = task_of(tables, roles), class_table(tables)
    homes = {"edge_label": edges, "true_edge": edges, "node_label": nodes}
    if name != "GraphML":  # Its IDs are part of the format.
        owners = nodes if nodes and "graph" in nodes and "graph" not in edges else edges
        homes = {"graph": owners, "source": edges, "target": edges, "node": nodes, **homes}
    choices = {"class_column": _columns(*([nodes] if roles.task == "node" else tables.given))}
    found: dict[str, Any] = {"task": task, "class_column": ""}
    if classes:
        found["class_column"] = str(classes.found["class_column"])
    for role, table in homes.items():
        if table:
            choices[role], found[role] = _columns(table), str(table.found.get(role, ""))
    if nodes:
        numeric = [column for column in nodes.free if nodes.frame[column].dtype.kind in "biuf"]
        choices["node_features"] = [str(column) for column in numeric]
        features = roles.node_features
        found["node_features"] = tuple(
            map(str, feature_columns(nodes, roles) if features is None else features)
        )
    return Survey(name, partial(build, tables, roles), choices, found)


def _columns(*tables: Table | None) -> list[str]:
    return list(dict.fromkeys(str(column) for table in tables if table for column in table.frame))
