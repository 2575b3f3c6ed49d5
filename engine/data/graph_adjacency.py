"""Adjacency-list text, in which the DGCNN and GIN authors distribute graph sets.

The first line is the number of graphs. Each graph is a line `n_nodes class`, then a line a node:
`label n_neighbours neighbour... [feature...]`, with nodes numbered from 0 within the graph.
"""

import io
import re

import numpy as np

from engine.core.errors import InputError
from engine.core.limits import check_limit
from engine.data.files import DataFile
from engine.data.graph_arrays import finite_features
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet

_START = re.compile(rb"\d+ *\r?\n\d+ -?\d+ *\r?\n-?\d+ \d+\s")


def is_adjacency_list(file: DataFile) -> bool:
    return _START.match(file.content) is not None


def read_adjacency_list(file: DataFile, roles: GraphRoles) -> GraphSet:
    """The set in `file`. With `task="node"`, the node labels are the classes."""
    lines = _Lines(file)
    counts, classes, edges = [], [], []
    labels: list[int] = []
    features: list[list[float]] = []
    n_edges = 0
    for _ in range(int(lines.numbers("the number of graphs", 1)[0])):
        count, graph_class = lines.numbers("a graph's number of nodes and its class", 2)[:2]
        count, first = int(count), len(labels)
        check_limit("nodes", first + count, f"'{file.name}'")
        if count < 0:
            raise lines.refusal("a graph's number of nodes and its class")
        keys = [np.empty(0, np.int64)]
        for node in range(count):
            label, neighbours, rest = lines.node(count)
            if features and len(rest) != len(features[0]):
                raise lines.refusal("as many features as the nodes before it")
            labels.append(label)
            features.append(rest)
            keys.append(np.minimum(neighbours, node) * count + np.maximum(neighbours, node))
        # Dropping the way back graph by graph halves the memory that a dense set needs.
        ordered = np.sort(np.concatenate(keys))
        distinct = ordered[np.diff(ordered, prepend=-1) > 0]
        edges.append(np.column_stack(np.divmod(distinct, count or 1)) + first)
        n_edges += len(edges[-1])
        check_limit("edges", n_edges, f"'{file.name}'")
        counts.append(count)
        classes.append(graph_class)
    if not labels:
        raise InputError(f"'{file.name}' holds no nodes.")
    on_nodes = roles.task == "node"
    pairs = np.concatenate(edges)
    del edges
    values = finite_features(np.array(features), f"the nodes of '{file.name}'")
    return GraphSet.from_arrays(
        counts,
        pairs,
        task="node" if on_nodes else "graph",
        classes=None if roles.class_column == "" else np.array(labels if on_nodes else classes),
        # The format has no way to leave labels out, so a set without any has zeros.
        node_labels=None if on_nodes or roles.node_label == "" or not any(labels) else labels,
        node_features=None if roles.node_features == () else values,
        graph_ids=range(1, len(counts) + 1),
        node_ids=np.concatenate([np.arange(count) for count in counts]),
    )


class _Lines:
    """Hands out the file's lines as numbers, and knows where it is."""

    def __init__(self, file: DataFile) -> None:
        self.name = file.name
        self.stream = io.BytesIO(file.content)
        self.number = 0
        self.kind = float if b"." in file.content else np.int64  # Whole numbers parse faster.

    def refusal(self, wanted: str) -> InputError:
        return InputError(f"Line {self.number:,} of '{self.name}' should hold {wanted}.")

    def numbers(self, wanted: str, whole: int) -> np.ndarray:
        """The next line, whose first `whole` numbers must be whole."""
        self.number += 1
        line = self.stream.readline()
        try:
            values = np.fromstring(line.strip(), self.kind, sep=" ")
        except ValueError as error:
            raise self.refusal(wanted) from error
        if len(values) < whole or any(value % 1 != 0 for value in values[:whole].tolist()):
            raise self.refusal(wanted if line else f"{wanted}, but the file is cut off")
        return values

    def node(self, count: int) -> tuple[int, np.ndarray, list[float]]:
        """The next node's label, neighbours and features."""
        values = self.numbers("a node's label, its number of neighbours, and the neighbours", 2)
        degree = int(values[1])
        ends = values[2 : 2 + degree]
        if len(ends) != degree or (degree and not 0 <= ends.min() <= ends.max() < count):
            raise self.refusal(f"{degree:,} neighbours, numbered from 0 to {count - 1:,}")
        return int(values[0]), ends.astype(np.int64), values[2 + degree :].tolist()
