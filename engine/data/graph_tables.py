"""A graph set from tables of edges, nodes and graphs."""

from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.graph_arrays import (
    categorical,
    counted,
    finite_features,
    group_nodes,
    plain_values,
)
from engine.data.graph_columns import (
    GraphTables,
    Table,
    assign_roles,
    check_chosen,
    feature_columns,
)
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet, Task
from engine.data.ids import text_of

_ON_NODES = "Give each graph one class, or use a method that classifies nodes, such as Gem."
_MARKS = {
    **dict.fromkeys(("1", "true", "yes", "y", "t"), True),
    **dict.fromkeys(("0", "false", "no", "n", "f"), False),
}


def from_tables(
    edges: pd.DataFrame, nodes: pd.DataFrame | None, graphs: pd.DataFrame | None, **roles: Any
) -> GraphSet:
    """See `GraphSet.from_tables`."""
    tables = GraphTables(_table("the edge table", edges))
    tables.nodes = None if nodes is None else _table("the node table", nodes)
    tables.graphs = None if graphs is None else _table("the graph table", graphs)
    chosen = GraphRoles.of(roles)
    assign_roles(tables, chosen)
    return build(tables, chosen)


def _table(name: str, frame: Any) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give {name} as a DataFrame. To read files, use read_graphs.")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()]
        raise InputError(f"The column {listing(twice, 1)} stands twice in {name}. Rename one.")
    return Table(name, frame)


def task_of(tables: GraphTables, roles: GraphRoles) -> Task:
    """Classes on graphs make a graph task; classes on nodes make a node task."""
    source = class_table(tables)
    return roles.task or ("node" if source is not None and source is tables.nodes else "graph")


def class_table(tables: GraphTables) -> Table | None:
    """The table whose classes count: the first that has any."""
    having = [table for table in tables.given if "class_column" in table]
    filled = [table for table in having if table["class_column"].notna().any()]
    return next(iter(filled or having), None)


def build(tables: GraphTables, roles: GraphRoles) -> GraphSet:
    """The set that tables describe, once their columns have roles."""
    check_chosen(tables.given, roles)
    edges, nodes = tables.edges, tables.nodes
    check_limit("edges", len(edges.frame) // 2, edges.name)
    for table, role in (edges, "source"), (edges, "target"), (nodes, "node"):
        if table and role not in table:
            raise InputError(
                f"No column of {table.name} is the '{role}'. It has "
                f"{listing(table.frame.columns) or 'no columns'}."
            )
    numbered = _Numbering(tables)
    notes = [*(note for table in tables.given for note in table.notes), *numbered.notes]
    order, counts, pairs = group_nodes(numbered.node_graph, len(numbered.graph_ids), numbered.pairs)
    rows = numbered.node_rows[order]

    def of_nodes(role: str) -> pd.Categorical | None:
        if nodes is None or role not in nodes:
            return None
        return _one_each(nodes, role, numbered.row_nodes, "node").take(rows, allow_fill=True)

    task, source = task_of(tables, roles), class_table(tables)
    if task == "node":
        classes = of_nodes("class_column")
    else:
        classes = None if source is None else numbered.graph_classes(source)
    names = [] if nodes is None else feature_columns(nodes, roles)
    features = np.empty((len(rows), 0))
    if nodes and names:
        values = _features(nodes, names, numbered.row_nodes)
        features = np.vstack([values, np.full(len(names), np.nan, np.float32)])[rows]
        if gaps := int(np.isnan(features).sum()):
            notes.append(f"The node features have {counted(gaps, 'blank value')}.")
    for table in tables.given:
        if unused := [c for c in table.free if table is not nodes or c not in names]:
            notes.append(f"Did not use {listing(unused)} of {table.name}.")
    return GraphSet.from_arrays(
        counts,
        pairs,
        task=task,
        classes=classes,
        node_labels=of_nodes("node_label"),
        edge_labels=edges.get("edge_label"),
        node_features=features,
        feature_names=names,
        true_edges=_marks(edges) if "true_edge" in edges else None,
        graph_ids=numbered.graph_ids,
        node_ids=numbered.node_ids[order],
        cases=np.argsort(order) if task == "node" else None,
        notes=notes,
    )


class _Numbering:
    """Positions for the graphs and the nodes of all tables, in order of first appearance."""

    def __init__(self, tables: GraphTables) -> None:
        self.tables = tables
        self.notes: list[str] = []
        self._number_graphs()
        self._number_nodes()
        if not len(self.node_graph):
            raise InputError(f"There are no rows in {tables.edges.name}, and no nodes.")
        if empty := len(self.graph_ids) - len(np.unique(self.node_graph)):
            self.notes.append(f"Kept {counted(empty, 'graph')} with no node.")

    def _number_graphs(self) -> None:
        graphs = self.tables.graphs
        having = [table for table in self.tables.given if "graph" in table]
        codes, self.graph_ids = shared_codes([(table, "graph") for table in having])
        self.row_graphs = {id(table): part for table, part in zip(having, codes, strict=True)}
        if having == [graphs] and graphs and len(self.graph_ids) > 1:
            raise InputError(
                f"There are {len(self.graph_ids):,} graphs in {graphs.name}, but no column of "
                f"{self.tables.edges.name} says which graph an edge is in. Add a column 'graph'."
            )
        if graphs and len(having) > 1 and len(graphs.frame):
            listed = codes[0].max() + 1
            others = np.concatenate(codes[1:])
            if len(others) and others.min() >= listed:
                raise _no_match("graph", graphs, having[1], self.graph_ids, listed)
            if unlisted := len(self.graph_ids) - listed:
                self.notes.append(
                    f"Kept {counted(unlisted, 'graph')} missing from {graphs.name}: "
                    f"{listing(self.graph_ids[listed:])}."
                )
        if not having:
            self.graph_ids = pd.Index([0])

    def _number_nodes(self) -> None:
        edges, nodes = self.tables.edges, self.tables.nodes
        columns = [(nodes, "node")] if nodes else []
        codes, names = shared_codes([*columns, (edges, "source"), (edges, "target")])
        listed = codes[0] if nodes else np.empty(0, np.int64)
        ends = np.column_stack(codes[-2:])
        if len(listed) and len(ends) and nodes and ends.min() > listed.max():
            raise _no_match("node", nodes, edges, names, listed.max() + 1)
        owners, edge_owners = self.row_graphs.get(id(nodes)), self.row_graphs.get(id(edges))
        # Without a graph column, a node's row describes that node in every graph that has it.
        everywhere = owners is None and len(self.graph_ids) > 1
        if owners is None:
            owners = np.zeros(len(listed), np.int64)
        if edge_owners is None:
            edge_owners = self._owners_of_edges(owners, listed, ends, names)
        width = max(len(names), 1)
        row_keys = listed if everywhere else owners * width + listed
        end_keys = (edge_owners[:, None] * width + ends).ravel()
        places, keys = pd.factorize(end_keys if everywhere else np.append(row_keys, end_keys))
        self.pairs = places[len(places) - len(end_keys) :].reshape(-1, 2)
        self.node_graph, self.node_ids = keys // width, names[keys % width]
        self.row_nodes, distinct = pd.factorize(row_keys)
        # Each node's place among the distinct rows of the node table, or -1.
        self.node_rows = pd.Index(distinct).get_indexer(keys % width if everywhere else keys)
        if nodes and (unlisted := self.node_ids[self.node_rows < 0]).size:
            self.notes.append(
                f"Added {counted(len(unlisted), 'node')} missing from {nodes.name}: "
                f"{listing(unlisted)}."
            )
        if nodes and everywhere and (lost := np.setdiff1d(listed, ends)).size:
            self.notes.append(
                f"Left out {counted(len(lost), 'node')} with no edge, because {nodes.name} has "
                f"no graph column: {listing(names[lost])}."
            )

    def _owners_of_edges(
        self, owners: np.ndarray, listed: np.ndarray, ends: np.ndarray, names: pd.Index
    ) -> np.ndarray:
        """Edges with no graph column belong to the graph of their nodes."""
        if len(self.graph_ids) <= 1:
            return np.zeros(len(ends), np.int64)
        edges = self.tables.edges
        owner = np.full(len(names), -1)
        owner[listed] = owners
        if (again := listed[owner[listed] != owners]).size:
            raise InputError(
                f"Node '{names[again[0]]}' is in several graphs, but no column of {edges.name} "
                "says which graph an edge is in. Add a column 'graph'."
            )
        first, second = owner[ends].T
        if (astray := np.flatnonzero((first != second) | (first < 0))).size:
            raise InputError(
                f"Row {astray[0] + 1} of {edges.name} does not join two listed nodes of one graph."
            )
        return first

    def graph_classes(self, table: Table) -> pd.Categorical:
        """One class for each graph, from a table with one row for it or several."""
        owners = self.row_graphs.get(id(table), np.zeros(len(table.frame), np.int64))
        advice = _ON_NODES if table is self.tables.nodes else "Keep one of them."
        return _one_each(table, "class_column", owners, "graph", len(self.graph_ids), advice)


def shared_codes(columns: list[tuple[Table, str]]) -> tuple[list[np.ndarray], pd.Index]:
    """Number the IDs of several columns together, by their text. Each keeps its first form."""
    place: dict[str, int] = {}
    ids: list[Any] = []
    numbered = []
    for table, role in columns:
        codes, distinct = pd.factorize(table[role])
        check_limit("nodes", len(distinct), table.name)
        recode = np.full(len(distinct) + 1, -1)
        for code, value in enumerate(distinct.tolist()):
            if (text := text_of(value)).strip():
                recode[code] = place.setdefault(text, len(place))
                if len(place) > len(ids):
                    ids.append(int(value) if text != str(value) else value)
        numbered.append(recode[codes])
        if (blank := np.flatnonzero(numbered[-1] < 0)).size:
            raise InputError(
                f"Row {blank[0] + 1} of {table.name} has nothing in '{table.found[role]}'. "
                "Fill it in, or delete the row."
            )
    return numbered, plain_values(ids)


def _no_match(noun: str, first: Table, second: Table, ids: pd.Index, listed: int) -> InputError:
    return InputError(
        f"No {noun} ID of {second.name} ({listing(ids[listed:], 3)}) is in {first.name} "
        f"({listing(ids[:listed], 3)}). Spell them alike, or choose other columns."
    )


def _one_each(
    table: Table,
    role: str,
    owners: np.ndarray,
    noun: str,
    count: int | None = None,
    advice: str = "Keep one of them.",
) -> pd.Categorical:
    """The value that the rows of each node or graph agree on. A blank agrees with anything."""
    values = categorical(table[role].astype(object) if _is_category(table[role]) else table[role])
    agreed = np.full(owners.max(initial=-1) + 1 if count is None else count, -1)
    filled = np.flatnonzero(values.codes >= 0)[::-1]
    agreed[owners[filled]] = values.codes[filled]
    if (odd := filled[agreed[owners[filled]] != values.codes[filled]]).size:
        row = odd[-1]
        raise InputError(
            f"Row {row + 1} of {table.name} gives a {noun} the '{table.found[role]}' "
            f"'{values[row]}', but an earlier row gave it "
            f"'{values.categories[agreed[owners[row]]]}'. {advice}"
        )
    return pd.Categorical.from_codes(agreed, values.categories)


def _is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _features(nodes: Table, names: list[Any], row_nodes: np.ndarray) -> np.ndarray:
    """One row of numbers for each distinct node of the table."""
    values = np.empty((len(nodes.frame), len(names)))
    for place, name in enumerate(names):
        column = nodes.frame[name]
        numbers = pd.to_numeric(column, errors="coerce")
        if (words := np.flatnonzero(numbers.isna() & column.notna())).size:
            raise InputError(
                f"Row {words[0] + 1} of {nodes.name} has '{column.iloc[words[0]]}' in the node "
                f"feature '{name}'. Use numbers or blanks, or make the column the node label."
            )
        values[:, place] = numbers.to_numpy(float, na_value=np.nan)
    values = finite_features(values, nodes.name)
    firsts = values[np.unique(row_nodes, return_index=True)[1]]
    if len(firsts) < len(values):
        same = np.isclose(firsts[row_nodes], values, rtol=0, atol=0, equal_nan=True).all(axis=1)
        if not same.all():
            raise InputError(
                f"Row {same.argmin() + 1} of {nodes.name} lists node "
                f"'{nodes['node'].iloc[same.argmin()]}' again, with other features. Keep one row."
            )
    return firsts


def _marks(edges: Table) -> np.ndarray:
    """The yes/no column of true edges, in which a blank is no."""
    codes, distinct = pd.factorize(edges["true_edge"])
    words = [text_of(value).strip().lower() or "no" for value in distinct.tolist()]
    for code, word in enumerate(words):
        if word not in _MARKS:
            raise InputError(
                f"Row {np.argmax(codes == code) + 1} of {edges.name} has '{distinct[code]}' in "
                f"'{edges.found['true_edge']}'. Mark true edges with yes or 1, others with no or 0."
            )
    return np.array([*(_MARKS[word] for word in words), False])[codes]
