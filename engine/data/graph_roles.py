"""What the columns of graph tables mean."""

from dataclasses import dataclass
from typing import Literal

from engine.core.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class GraphRoles(Settings):
    """Column names. None means "guess from the usual names", and "" means "there is none"."""

    task: Literal["graph", "node"] | None = setting(
        None, "Classes belong to", "Whether each graph or each node gets a class."
    )
    class_column: str | None = setting(None, "Class", "The column to predict.")
    smiles: str | None = setting(None, "SMILES", "The column that holds each molecule.")
    graph: str | None = setting(None, "Graph ID", "The column that says which graph a row is of.")
    source: str | None = setting(None, "Edge from", "The column with one end of each edge.")
    target: str | None = setting(None, "Edge to", "The column with the other end of each edge.")
    node: str | None = setting(None, "Node ID", "The column that names each node.")
    node_label: str | None = setting(
        None, "Node label", "A kind of node that the model may use, such as the element."
    )
    edge_label: str | None = setting(
        None, "Edge label", "A kind of edge that the model may use, such as the bond type."
    )
    true_edge: str | None = setting(
        None, "True edge", "A yes/no column that marks the known explanation. Never trained on."
    )
    node_features: tuple[str, ...] | None = setting(
        None, "Node features", "Numeric columns that describe each node."
    )
