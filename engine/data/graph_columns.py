"""Which table is which, and which column plays which role."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from engine.core.errors import InputError, listing
from engine.data.graph_roles import GraphRoles

# Usual names, most telling first, in lower case and without spaces or punctuation.
_ENDS = (
    ("source", "target"), ("src", "dst"), ("from", "to"), ("source", "destination"),
    ("src", "dest"), ("src", "tgt"), ("src", "trg"), ("start", "end"), ("begin", "end"),
    ("head", "tail"), ("1", "2"), ("0", "1"), ("a", "b"), ("u", "v"), ("i", "j"), ("row", "col"),
)  # fmt: skip
_GRAPH = ("graph", "graphid", "gid", "graphindex", "graphidx", "graphname", "molecule",
          "moleculeid", "moleculename", "molid", "network", "networkid")  # fmt: skip
_NODE = ("node", "nodeid", "nid", "nodeindex", "nodeidx", "vertex", "vertexid", "atomid",
         "atomindex", "atomidx")  # fmt: skip
_ANY_ID = ("id", "name", "cid", "compoundid", "compound", "index", "idx")
_CLASS = ("class", "classlabel", "graphclass", "nodeclass", "graphlabel", "target", "y")
_GRAPH_CLASS = (*_CLASS, "label", "category", "activity", "active", "outcome")
_NODE_LABEL = ("label", "nodelabel", "element", "atom", "atomtype", "symbol", "nodetype", "type")
_EDGE_LABEL = ("label", "edgelabel", "bond", "bondtype", "bondorder", "edgetype", "type")
_TRUE_EDGE = ("trueedge", "truth", "groundtruth", "edgegt", "gt", "inmotif", "motif", "istrue")
_BOOKKEEPING = re.compile(r"unnamed\d*|split|fold|set|num|row|smiles|(train|val|test)mask|")


def plain(name: Any) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).lower())


@dataclass
class Table:
    """A table, what messages call it, and the column found for each role."""

    name: str
    frame: pd.DataFrame
    found: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # From reading its file.

    def __getitem__(self, role: str) -> pd.Series:
        return self.frame[self.found[role]]

    def __contains__(self, role: str) -> bool:
        return role in self.found

    def get(self, role: str) -> pd.Series | None:
        return self.frame[self.found[role]] if role in self else None

    @property
    def free(self) -> list[Any]:
        """The columns that have no role yet."""
        return [column for column in self.frame if column not in self.found.values()]

    def named(self, names: Iterable[str]) -> Any:
        """The free column with the first of these usual names, or None."""
        free = {plain(column): column for column in reversed(self.free)}
        return next((free[name] for name in names if name in free), None)

    def exactly(self, name: str | None) -> Any:
        return next((column for column in self.frame if name and str(column) == name), None)

    def take(self, role: str, column: Any) -> None:
        if column is not None and role not in self:
            self.found[role] = column

    def guess(self, role: str, names: Iterable[str], roles: GraphRoles) -> None:
        if getattr(roles, role) is None:
            self.take(role, self.named(names))

    def take_chosen(self, roles: GraphRoles, *names: str) -> None:
        """Give the user's choices their columns, before any guess can claim one."""
        for role in names:
            column = self.exactly(getattr(roles, role))
            if column is not None and column not in self.free and role not in self:
                raise InputError(f"The column '{column}' of {self.name} has two roles. Pick one.")
            self.take(role, column)


@dataclass
class GraphTables:
    """The tables of one graph set, each with its columns' roles."""

    edges: Table
    nodes: Table | None = None
    graphs: Table | None = None

    @property
    def given(self) -> list[Table]:
        return [table for table in (self.graphs, self.nodes, self.edges) if table is not None]


def edge_ends(table: Table, roles: GraphRoles) -> tuple[Any, Any] | None:
    """The two columns that are chosen, or named, as the ends of edges."""
    source, target = table.exactly(roles.source), table.exactly(roles.target)
    if source is not None and target is not None:
        return source, target
    for first, second in _ENDS:
        # "a" and "1" could be anything, unless they come as "node_a" or "atom1".
        patterns = ["node{}", "{}node", "{}nodeid", "{}id", "id{}", "atom{}", "atomindex{}"]
        for pattern in patterns if first in "01a" else ["{}", *patterns]:
            ends = table.named([pattern.format(first)]), table.named([pattern.format(second)])
            if None not in ends:
                return ends
    return None


def sort_tables(tables: list[Table], roles: GraphRoles) -> GraphTables:
    """Tell the edges from the nodes and the graphs, by their columns and then by their names."""
    linking = [table for table in tables if edge_ends(table, roles)]
    if len(linking) != 1:
        pool = linking or tables
        linking = [t for t in pool if re.search("edge|link|bond", t.name.lower())] or pool
    if len(linking) != 1:
        raise InputError(
            f"Cannot tell which of {', '.join(t.name for t in linking)} holds the edges. Give one "
            "edge table, with the columns 'source' and 'target', and 'graph' for several graphs."
        )
    found = GraphTables(linking[0])
    several = _graph_column(found.edges, roles) is not None
    for table in tables:
        if table is found.edges:
            continue
        kind = "nodes" if _lists_nodes(table, several, roles) else "graphs"
        if (other := getattr(found, kind)) is not None:
            raise InputError(
                f"Both {other.name} and {table.name} seem to list the {kind}. Give one table of "
                "nodes, with a column 'node', and one of graphs, with 'graph' and 'class'."
            )
        setattr(found, kind, table)
    return found


def _graph_column(table: Table, roles: GraphRoles) -> Any:
    chosen = table.exactly(roles.graph)
    return table.named(_GRAPH) if chosen is None and roles.graph != "" else chosen


def _lists_nodes(table: Table, several_graphs: bool, roles: GraphRoles) -> bool:
    if table.named(_NODE) is not None or re.search("node|vert|atom", table.name.lower()):
        return True
    if re.match("'graphs?[.]", table.name.lower()):
        return False
    graph = _graph_column(table, roles)
    if graph is None:
        return not several_graphs
    return bool(table.frame[[graph]].duplicated().sum() > table.frame.duplicated().sum())


def assign_roles(tables: GraphTables, roles: GraphRoles) -> None:
    """Find each table's columns. What stays unfound is reported when the set is built."""
    edges, nodes, graphs = tables.edges, tables.nodes, tables.graphs
    edges.take_chosen(roles, "source", "target", "graph", "edge_label", "true_edge")
    if nodes:
        nodes.take_chosen(roles, "node", "graph")
    # The class column is the first table's that has it; elsewhere its name may mean a label.
    on_graphs = [] if roles.task == "node" else [graphs, nodes, edges]
    for table in on_graphs or [nodes]:
        if table and table.exactly(roles.class_column) in table.free:
            table.take_chosen(roles, "class_column")
            break
    if nodes:
        nodes.take_chosen(roles, "node_label")
    for table in tables.given:
        table.take("graph", _graph_column(table, roles))
    for role, end in zip(("source", "target"), edge_ends(edges, roles) or (), strict=False):
        edges.take(role, end if end in edges.free else None)
    edges.guess("true_edge", _TRUE_EDGE, roles)
    edges.guess("edge_label", _EDGE_LABEL, roles)
    if graphs and roles.task != "node":
        graphs.guess("class_column", _GRAPH_CLASS, roles)
    if "graph" in edges and roles.task != "node":
        edges.guess("class_column", _CLASS, roles)
    _unnamed_ends(edges, graphs is not None and roles.graph != "", nodes)
    if nodes:
        _node_roles(nodes, roles)
    if graphs:
        graphs.take("graph", graphs.named(_ANY_ID))
        graphs.take("graph", next(iter(graphs.free), None))
        if roles.task != "node":
            guess_graph_class(graphs, roles)


def _unnamed_ends(edges: Table, has_graphs: bool, nodes: Table | None) -> None:
    """Columns with unknown names stand in the usual order: [graph,] source, target."""
    wanted = [role for role in ("source", "target") if role not in edges]
    free = [column for column in edges.free if not _BOOKKEEPING.fullmatch(plain(column))]
    if has_graphs and len(free) > len(wanted) and not (nodes and "graph" in nodes):
        wanted = wanted if "graph" in edges else ["graph", *wanted]
    for role, column in zip(wanted, free, strict=False):
        edges.take(role, column)
    if nodes and "graph" in edges and edges.found["graph"] in nodes.free:
        nodes.take("graph", edges.found["graph"])


def _node_roles(nodes: Table, roles: GraphRoles) -> None:
    nodes.take("node", nodes.named((*_NODE, *_ANY_ID)))
    nodes.take("node", next(iter(nodes.free), None))
    kept = {plain(name) for name in roles.node_features or ()}
    if nodes.named(["x"]) is not None:
        kept.add("y")  # Beside an x, y is a coordinate.
    names = _GRAPH_CLASS if roles.task == "node" else _CLASS
    nodes.guess("class_column", [name for name in names if name not in kept], roles)
    nodes.guess("node_label", [name for name in _NODE_LABEL if name not in kept], roles)


def guess_graph_class(table: Table, roles: GraphRoles) -> None:
    """In a table with a row for each graph: a usual name, else a column with few values."""
    table.guess("class_column", _GRAPH_CLASS, roles)
    if roles.class_column is not None:
        return
    for column in table.free:
        values = table.frame[column].dropna()
        fractions = values.dtype.kind == "f" and (values % 1 != 0).any()
        named_otherwise = plain(column) in _ANY_ID or _BOOKKEEPING.fullmatch(plain(column))
        if not fractions and not named_otherwise and 0 < values.nunique() <= 20:
            table.take("class_column", column)


def guess_molecule_id(table: Table, roles: GraphRoles) -> None:
    """A column with the name of an ID counts only if it does tell the rows apart."""
    for name in (*_GRAPH, *_ANY_ID) if roles.graph is None else ():
        column = table.named([name])
        if column is not None and table.frame[column].nunique() == len(table.frame):
            table.take("graph", column)


def feature_columns(nodes: Table, roles: GraphRoles) -> list[Any]:
    """The chosen features, or every numeric column of the nodes that has no other use."""
    if roles.node_features is None:
        # A column named like a class would give the answer away, even when another is predicted.
        return [
            column
            for column in nodes.free
            if nodes.frame[column].dtype.kind in "biuf"
            and plain(column) not in (*_CLASS[:-1], *_ANY_ID)
            and not _BOOKKEEPING.fullmatch(plain(column) or "-")
        ]
    columns = [nodes.exactly(str(name)) for name in roles.node_features]
    for name, column in zip(roles.node_features, columns, strict=True):
        if column is None:
            raise no_column(name, [nodes])
        if column == nodes.found.get("class_column"):
            raise InputError(f"'{name}' is the class, so it cannot be a node feature too.")
    return columns


def check_chosen(tables: list[Table], roles: GraphRoles) -> None:
    """Refuse a chosen column that no table could use in that role."""
    for role, name in roles.changed().items():
        if role in ("task", "node_features") or name == "":
            continue
        if not any(str(table.found.get(role)) == name for table in tables):
            if any(table.exactly(name) is not None for table in tables):
                label = next(spec.label for spec in roles.specs() if spec.name == role)
                raise InputError(
                    f"The column '{name}' cannot be the '{label}': it has another role, or is "
                    "in the wrong table. Choose another column."
                )
            raise no_column(name, tables)


def no_column(name: Any, tables: list[Table]) -> InputError:
    there = "; ".join(f"{table.name} has {listing(table.frame.columns)}" for table in tables)
    return InputError(f"There is no column '{name}': {there}.")
