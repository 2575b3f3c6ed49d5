"""Users' files as a graph set, and what a set needs to be trained on."""

from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data.files import DataFile
from engine.data.graph_export import graph_templates
from engine.data.graph_files import read_graphs
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet

Roles = GraphRoles
MOST_CLASSES = 500
FEW_CLASSES = 30  # With more, most classes must have more than one graph.


def read(files: list[DataFile], roles: GraphRoles) -> GraphSet:
    """The graphs in `files`."""
    graphs = read_graphs(files, **roles.values())
    check_graph_task(graphs)
    return graphs


def templates() -> list[DataFile]:
    """Small files that show the format."""
    return graph_templates()


def check_graph_task(graphs: Any) -> None:
    """Raise unless `graphs` is a graph set with its classes, if any, on the graphs."""
    if not isinstance(graphs, GraphSet):
        raise InputError(
            f"KerGIN takes a GraphSet, not a {type(graphs).__name__}. Make one with read_graphs, "
            "GraphSet.from_tables or GraphSet.from_pyg."
        )
    if graphs.task != "graph":
        raise InputError(
            "These classes belong to nodes, and KerGIN classifies whole graphs. Give one class "
            "for each graph, or use Gem (the page 'GNN explanations'), which classifies nodes."
        )


def training_classes(graphs: GraphSet) -> tuple[GraphSet, pd.Index, np.ndarray]:
    """The graphs that have a class, the sorted classes, and each graph's position among them."""
    check_graph_task(graphs)
    has_class = graphs.all_classes.codes >= 0
    known = graphs if has_class.all() else graphs[has_class]
    used, codes = np.unique(known.all_classes.codes, return_inverse=True)
    classes = known.all_classes.categories[used]
    if not len(classes):
        raise InputError(
            "No graph has a class, so there is nothing to learn. Add a 'class' column, or choose "
            "the column to predict."
        )
    if len(classes) == 1:
        raise InputError(
            f"Every graph with a class is {listing(classes)}. Training needs two classes or more."
        )
    if len(classes) > min(MOST_CLASSES, max(FEW_CLASSES, len(known) / 2)):
        raise InputError(
            f"There are {len(classes):,} classes ({listing(classes, 4)}) for {len(known):,} "
            "graphs, which looks like IDs or measurements. Choose another column, or group its "
            f"values into at most {MOST_CLASSES} classes of several graphs each."
        )
    if not known.n_nodes:
        raise InputError("The graphs that have a class have no nodes. Check that the IDs match.")
    return known, classes, codes.astype(np.int64)
