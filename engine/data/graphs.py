"""A set of undirected graphs in flat arrays, shared by classification and explanation."""

import dataclasses
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.limits import check_limit
from engine.core.stored import require, stored
from engine.data.graph_arrays import categorical, merge_edges, spans, starts_of

if TYPE_CHECKING:
    from scipy import sparse

Task = Literal["graph", "node"]


@stored("data.GraphSet")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GraphSet:
    """Graphs whose classes are on the graphs (a graph task) or on the nodes (a node task).

    Nodes and edges are stored graph after graph: graph `g` owns the node positions
    `node_starts[g]:node_starts[g + 1]`, and likewise for edges. A *case* is what gets a
    prediction, so `len` and indexing count graphs, or nodes in a node task. A subset keeps
    its parent's categories of labels and classes.
    """

    task: Task
    graph_ids: pd.Index
    node_ids: pd.Index  # Distinct within a graph.
    node_starts: np.ndarray
    edge_starts: np.ndarray
    edges: np.ndarray  # E × 2 node positions: each edge once, lower position first, sorted.
    node_labels: pd.Categorical | None
    edge_labels: pd.Categorical | None
    node_features: np.ndarray  # float32, N × F
    feature_names: tuple[Any, ...]
    all_classes: pd.Categorical  # One for each graph, or for each node whether a case or not.
    true_edges: np.ndarray | None = None  # The known explanation.
    cases: np.ndarray | None = None  # Node positions, in a node task.
    smiles: np.ndarray | None = None  # One text for each graph.
    notes: tuple[str, ...] = ()
    # What coded values mean, for display only: {the value's text: its name}.
    label_names: dict[str, str] = field(default_factory=dict)
    edge_label_names: dict[str, str] = field(default_factory=dict)
    class_names: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(self.task in ("graph", "node"), "an unknown task")
        require(self.edges.dtype == np.int64 and self.edges.shape[1:] == (2,), "malformed edges")
        for starts, total in (self.node_starts, self.n_nodes), (self.edge_starts, self.n_edges):
            require(starts.dtype == np.int64, "graph boundaries that are not whole numbers")
            require(starts.shape == (self.n_graphs + 1,), "boundaries for other graphs")
            rising = starts[0] == 0 and starts[-1] == total and (np.diff(starts) >= 0).all()
            require(rising, "graph boundaries out of order")
        if self.n_edges:
            low, high = self.edges.T
            used = np.flatnonzero(np.diff(self.edge_starts))
            first = self.edge_starts[used]
            inside = (np.minimum.reduceat(low, first) >= self.node_starts[used]) & (
                np.maximum.reduceat(high, first) < self.node_starts[used + 1]
            )
            require(inside.all() and (low <= high).all(), "an edge that leaves its graph")
        shape = (self.n_nodes, len(self.feature_names))
        require(self.node_features.shape == shape, "features for other nodes")
        for values, count in (
            (self.node_labels, self.n_nodes),
            (self.edge_labels, self.n_edges),
            (self.true_edges, self.n_edges),
            (self.smiles, self.n_graphs),
            (self.all_classes, self.n_graphs if self.task == "graph" else self.n_nodes),
        ):
            require(values is None or len(values) == count, "labels or classes of the wrong length")
        require((self.cases is None) == (self.task == "graph"), "cases that do not suit the task")
        if self.cases is not None:
            require(((self.cases >= 0) & (self.cases < self.n_nodes)).all(), "an unknown case")

    @classmethod
    def from_arrays(
        cls,
        node_counts: Any,
        edges: Any,
        *,
        classes: Any = None,
        task: Task = "graph",
        node_labels: Any = None,
        edge_labels: Any = None,
        node_features: Any = None,
        feature_names: Any = None,
        true_edges: Any = None,
        graph_ids: Any = None,
        node_ids: Any = None,
        cases: Any = None,
        notes: Any = (),
        **others: Any,
    ) -> Self:
        """Build from each graph's number of nodes, and pairs of positions among all the nodes.

        Edges may come in any order, once or in both directions; `edge_labels` and `true_edges`
        go with them. IDs default to positions. `others` are further fields, such as `smiles`.
        """
        node_starts = starts_of(node_counts)
        n_graphs, n_nodes = len(node_starts) - 1, int(node_starts[-1])
        check_limit("nodes", n_nodes, "The graph set")
        merged = merge_edges(edges, n_nodes, edge_labels, true_edges)
        check_limit("edges", len(merged.edges), "The graph set")
        features = np.empty((n_nodes, 0)) if node_features is None else np.asarray(node_features)
        features = features[:, None] if features.ndim == 1 else features
        if feature_names is None:
            feature_names = [f"feature_{column + 1}" for column in range(features.shape[1])]
        if classes is None:
            classes = np.full(n_graphs if task == "graph" else n_nodes, np.nan)
        if task == "node":
            cases = np.arange(n_nodes) if cases is None else np.asarray(cases, np.int64)
        return cls(
            task=task,
            graph_ids=pd.Index(range(n_graphs) if graph_ids is None else graph_ids, name="graph"),
            node_ids=pd.Index(range(n_nodes) if node_ids is None else node_ids, name="node"),
            node_starts=node_starts,
            edge_starts=np.searchsorted(merged.edges[:, 0], node_starts).astype(np.int64),
            edges=merged.edges,
            node_labels=None if node_labels is None else categorical(node_labels),
            edge_labels=merged.labels,
            node_features=np.ascontiguousarray(features, np.float32),
            feature_names=tuple(feature_names),
            all_classes=categorical(classes),
            true_edges=merged.truth,
            cases=cases,
            notes=(*notes, *merged.notes),
            **others,
        )

    @classmethod
    def from_tables(
        cls,
        edges: pd.DataFrame,
        nodes: pd.DataFrame | None = None,
        graphs: pd.DataFrame | None = None,
        **roles: Any,
    ) -> "GraphSet":
        """Build from tables. `roles` are those of `GraphRoles`, such as `task="node"`.

        edges: [graph,] source, target[, label][, true_edge]
        nodes: [graph,] node[, label][, class][, numeric features...]
        graphs: graph, class
        """
        from engine.data.graph_tables import from_tables

        return from_tables(edges, nodes, graphs, **roles)

    def to_tables(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        """The edges, nodes and graphs, as `from_tables` takes them."""
        from engine.data.graph_export import to_tables

        return to_tables(self)

    @classmethod
    def from_pyg(cls, data_list: Any, task: Task | None = None) -> "GraphSet":
        """Build from one PyG `Data`, a list, a batch or a dataset. A one-hot `x` becomes labels."""
        from engine.data.graph_pyg import from_pyg

        return from_pyg(data_list, task)

    def to_pyg(self) -> list[Any]:
        """One PyG `Data` for each graph.

        `x` is the one-hot label, then the features (a column of ones if there are neither).
        `y` is the position among the sorted classes, or -1 for a blank.
        """
        from engine.data.graph_pyg import to_pyg

        return to_pyg(self)

    @property
    def n_graphs(self) -> int:
        return len(self.graph_ids)

    @property
    def n_nodes(self) -> int:
        return len(self.node_ids)

    @property
    def n_edges(self) -> int:
        return len(self.edges)

    @cached_property
    def node_graph(self) -> np.ndarray:
        """The position of each node's graph."""
        return np.repeat(np.arange(self.n_graphs), np.diff(self.node_starts))

    @cached_property
    def edge_graph(self) -> np.ndarray:
        """The position of each edge's graph."""
        return np.repeat(np.arange(self.n_graphs), np.diff(self.edge_starts))

    @cached_property
    def ids(self) -> pd.Index:
        """The cases' IDs. Nodes whose IDs recur in several graphs are (graph, node) pairs."""
        if self.cases is None:
            return self.graph_ids
        if self.n_graphs == 1 or self.node_ids.is_unique:
            return self.node_ids[self.cases]
        owners = self.graph_ids[self.node_graph[self.cases]]
        return pd.MultiIndex.from_arrays([owners, self.node_ids[self.cases]])

    @property
    def classes(self) -> pd.Series:
        """Each case's class, on its ID. A blank is NA."""
        chosen = self.all_classes if self.cases is None else self.all_classes[self.cases]
        values = chosen.categories.to_series()
        if (chosen.codes < 0).any():
            values = values.convert_dtypes()  # A gap must not turn 1 into 1.0.
        return pd.Series(values.array.take(chosen.codes, allow_fill=True), self.ids, name="class")

    def adjacency(self) -> "sparse.csr_array":
        """The symmetric float32 matrix of all nodes. A self-loop is one 1 on the diagonal."""
        from scipy import sparse

        low, high = self.edges.T
        apart = low != high
        # With the lower triangle first, every row comes out sorted.
        rows, columns = np.concatenate([high[apart], low]), np.concatenate([low[apart], high])
        shape = (self.n_nodes, self.n_nodes)
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)

    def with_edges(self, keep: Any) -> Self:
        """The same nodes, with only the edges where the mask `keep` is true."""
        mask = np.asarray(keep)
        if mask.dtype != bool or mask.shape != (self.n_edges,):
            raise InputError(f"Give one True or False for each of the {self.n_edges:,} edges.")
        kept = np.flatnonzero(mask)
        return self._changed(
            edges=self.edges.take(kept, axis=0),
            edge_starts=np.searchsorted(kept, self.edge_starts).astype(np.int64),
            edge_labels=_take(self.edge_labels, kept),
            true_edges=_take(self.true_edges, kept),
        )

    def __len__(self) -> int:
        return self.n_graphs if self.cases is None else len(self.cases)

    def __getitem__(self, which: Any) -> Self:
        """The cases at these positions (a list, array, mask or slice), which may repeat."""
        if not isinstance(which, slice):
            which = np.atleast_1d(which) if np.size(which) else slice(0)
        chosen = np.arange(len(self))[which]
        if self.cases is not None:
            return self._changed(cases=self.cases[chosen])
        nodes, node_starts = spans(self.node_starts, chosen)
        edges, edge_starts = spans(self.edge_starts, chosen)
        shift = np.repeat(node_starts[:-1] - self.node_starts[chosen], np.diff(edge_starts))
        return self._changed(
            graph_ids=self.graph_ids.take(chosen),
            node_ids=self.node_ids.take(nodes),
            node_starts=node_starts,
            edge_starts=edge_starts,
            edges=self.edges.take(edges, axis=0) + shift[:, None],
            node_labels=_take(self.node_labels, nodes),
            edge_labels=_take(self.edge_labels, edges),
            node_features=self.node_features.take(nodes, axis=0),
            all_classes=self.all_classes[chosen],
            true_edges=_take(self.true_edges, edges),
            smiles=_take(self.smiles, chosen),
        )

    def __repr__(self) -> str:
        sizes = f"{self.n_graphs:,} graphs, {self.n_nodes:,} nodes, {self.n_edges:,} edges"
        return f"<GraphSet: {self.task} task, {sizes}>"

    def _changed(self, **changes: Any) -> Self:
        """A copy that skips the checks, which hold by construction."""
        copy = object.__new__(type(self))
        vars(copy).update({f.name: getattr(self, f.name) for f in dataclasses.fields(self)})
        vars(copy).update(changes)
        return copy


def _take(values: Any, positions: np.ndarray) -> Any:
    return None if values is None else values[positions]
