"""The TU text format: `NAME_A.txt`, `NAME_graph_indicator.txt` and their companions."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.files import DataFile
from engine.data.graph_arrays import counted, finite_features, group_nodes
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet

_PART = re.compile(
    r"(.+?)_(a|graph_indicator|edge_gt|(?:graph|node|edge)_(?:labels|attributes))\.txt",
    re.IGNORECASE,
)


def is_tu(files: list[DataFile]) -> bool:
    """Whether these are the files of a TU set, complete or not."""
    return any(name in ("a", "graph_indicator") for _, name, _ in _parts(files))


def _parts(files: list[DataFile]) -> list[tuple[str, str, DataFile]]:
    matches = ((_PART.fullmatch(file.name), file) for file in files)
    return [(match[1], match[2].lower(), file) for match, file in matches if match]


def read_tu(files: list[DataFile], roles: GraphRoles) -> GraphSet:
    """The set in `files`. With `task="node"`, the node labels are the classes."""
    parts = _one_set(files)
    indicator, adjacency = parts["graph_indicator"], parts["a"]
    check_limit("nodes", indicator.content.count(b"\n"), f"'{indicator.name}'")
    check_limit("edges", adjacency.content.count(b"\n") // 2, f"'{adjacency.name}'")
    owners = _whole_numbers(indicator, 1)[:, 0]
    if not len(owners):
        raise InputError(f"'{indicator.name}' is empty. It needs one line for each node.")
    graph_ids, node_graph = np.unique(owners, return_inverse=True)
    pairs, first_id = _edges(adjacency, node_graph)

    def rows(name: str, count: int, noun: str, role: Any = None) -> pd.DataFrame | None:
        if name not in parts or role in ("", ()):
            return None
        frame = _lines(parts[name])
        if len(frame) != count:
            raise InputError(
                f"'{parts[name].name}' has {counted(len(frame), 'line')}, but the set has "
                f"{counted(count, noun)}. It needs one line for each."
            )
        return frame

    on_nodes = roles.task == "node"
    order, counts, edges = group_nodes(node_graph, len(graph_ids), pairs)
    labels = _labels(
        rows("node_labels", len(order), "node", None if on_nodes else roles.node_label)
    )
    labels = None if labels is None else labels[order]
    classes = labels if on_nodes else _labels(rows("graph_labels", len(graph_ids), "graph"))
    truth = rows("edge_gt", len(pairs), "edge line", roles.true_edge)
    features = None
    if rows("node_attributes", len(order), "node", roles.node_features) is not None:
        file = parts["node_attributes"]
        features = finite_features(_numbers(file), f"'{file.name}'")[order]
    names = _meanings(files)
    unused = [parts[name].name for name in ("edge_attributes", "graph_attributes") if name in parts]
    return GraphSet.from_arrays(
        counts,
        edges,
        task="node" if on_nodes else "graph",
        classes=None if roles.class_column == "" else classes,
        node_labels=None if on_nodes else labels,
        edge_labels=_labels(rows("edge_labels", len(pairs), "edge line", roles.edge_label)),
        node_features=features,
        true_edges=None if truth is None else _whole_numbers(parts["edge_gt"], 1)[:, 0] != 0,
        graph_ids=graph_ids,
        node_ids=order + first_id,
        notes=[f"Did not use {listing(unused)}."] if unused else [],
        label_names={} if on_nodes else names["node"],
        edge_label_names=names["edge"],
        class_names=names["node" if on_nodes else "class"],
    )


def _one_set(files: list[DataFile]) -> dict[str, DataFile]:
    found = _parts(files)
    sets = sorted({prefix for prefix, _, _ in found})
    if len(sets) > 1:
        raise InputError(f"These files hold several graph sets ({listing(sets)}). Give one.")
    parts = {name: file for _, name, file in found}
    for name in "A", "graph_indicator":
        if name.lower() not in parts:
            raise InputError(f"'{sets[0]}_{name}.txt' is missing. Give all the files of the set.")
    return parts


def _edges(file: DataFile, node_graph: np.ndarray) -> tuple[np.ndarray, int]:
    """Pairs of node positions, and the first node's ID: 1, unless an edge names node 0."""
    ends = _whole_numbers(file, 2)
    first_id = 0 if (ends == 0).any() else 1
    pairs = ends - first_id
    outside = (pairs < 0) | (pairs >= len(node_graph))
    if outside.any():
        line, end = np.argwhere(outside)[0]
        raise InputError(
            f"Line {line + 1} of '{file.name}' names node {ends[line, end]}, but the graph "
            f"indicator lists nodes {first_id} to {len(node_graph) + first_id - 1}."
        )
    crossing = np.flatnonzero(node_graph[pairs[:, 0]] != node_graph[pairs[:, 1]])
    if len(crossing):
        raise InputError(
            f"Line {crossing[0] + 1} of '{file.name}' joins nodes of two different graphs. "
            "Check it against the graph indicator."
        )
    return pairs, first_id


def _lines(file: DataFile) -> pd.DataFrame:
    text = file.text.rstrip() if file.content else ""
    if not text:
        return pd.DataFrame()
    separator = "," if "," in text[:200] else r"\s+"
    try:
        # A blank line inside a file of labels is a blank label, and must keep its place.
        return pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(len(re.split(separator, text[:100_000].splitlines()[0].strip()))),
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=["", "nan", "NaN"],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"The lines of '{file.name}' differ in length: {error}") from error


def _numbers(file: DataFile) -> np.ndarray:
    frame = _lines(file)
    numbers = frame.apply(pd.to_numeric, errors="coerce")
    words = np.argwhere((numbers.isna() & frame.notna()).to_numpy())
    if len(words):
        line, column = words[0]
        raise InputError(
            f"Line {line + 1} of '{file.name}' has '{frame.iat[line, column]}', "
            "where a number belongs."
        )
    return numbers.to_numpy()


def _whole_numbers(file: DataFile, width: int) -> np.ndarray:
    numbers = _numbers(file)
    if not len(numbers):
        return np.empty((0, width), np.int64)
    bad = ~((np.abs(numbers) < 2**53) & (numbers == np.floor(numbers))).all(axis=1)
    if bad.any() or numbers.shape[1] != width:
        raise InputError(
            f"Line {bad.argmax() + 1} of '{file.name}' should hold "
            f"{counted(width, 'whole number')}."
        )
    return numbers.astype(np.int64, copy=False)


def _labels(frame: pd.DataFrame | None) -> np.ndarray | None:
    """One label a line. The parts of a label with several components are joined."""
    if frame is None or frame.empty:
        return None
    first, *others = (column for _, column in frame.items())
    if others:
        return first.astype(str).str.cat([c.astype(str) for c in others], sep=", ").to_numpy()
    return first.to_numpy()


def _meanings(files: list[DataFile]) -> dict[str, dict[str, str]]:
    """What the codes stand for, from lines such as `0  C` under "Node labels" in a README."""
    names: dict[str, dict[str, str]] = {"node": {}, "edge": {}, "class": {}}
    for file in files:
        if "readme" not in file.name.lower():
            continue
        current = None
        for line in file.content.decode(errors="replace").splitlines():
            if heading := re.match(r"\s*(node|edge|class|graph) labels", line, re.IGNORECASE):
                current = names[heading[1].lower().replace("graph", "class")]
            elif (entry := re.fullmatch(r"\s*(-?\d+):?\s+(\S.{0,40})", line.rstrip())) is not None:
                if current is not None:
                    current.setdefault(entry[1], entry[2])
            elif line.strip() not in ("", "Component 0:"):
                current = None
    return names
