"""A graph set as the tables and files that a user might upload."""

from typing import Any

import numpy as np
import pandas as pd

from engine.data.files import DataFile
from engine.data.graphs import GraphSet


def to_tables(graphs: GraphSet) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The edges, nodes and graphs. In a node task, nodes that are not cases get a blank class."""
    source, target = graphs.edges.T
    edges = pd.DataFrame(
        {
            "graph": graphs.graph_ids[graphs.edge_graph],
            "source": graphs.node_ids[source],
            "target": graphs.node_ids[target],
        }
    )
    nodes = pd.DataFrame({"graph": graphs.graph_ids[graphs.node_graph], "node": graphs.node_ids})
    owners = pd.DataFrame({"graph": graphs.graph_ids})
    if graphs.edge_labels is not None:
        edges["label"] = _column(graphs.edge_labels)
    if graphs.true_edges is not None:
        edges["true_edge"] = graphs.true_edges.astype(np.int64)
    if graphs.node_labels is not None:
        nodes["label"] = _column(graphs.node_labels)
    if graphs.cases is None:
        owners["class"] = _column(graphs.all_classes)
    else:
        classes = graphs.all_classes.copy()
        classes[np.setdiff1d(np.arange(graphs.n_nodes), graphs.cases)] = np.nan
        nodes["class"] = _column(classes)
    names = [f"{name} (feature)" if name in nodes else name for name in graphs.feature_names]
    return edges, nodes.join(pd.DataFrame(graphs.node_features, columns=names)), owners


def _column(values: pd.Categorical) -> Any:
    kinds = values.categories.to_series()
    if (values.codes < 0).any():
        kinds = kinds.convert_dtypes()  # A gap must not turn 1 into 1.0.
    return kinds.array.take(values.codes, allow_fill=True)


def graph_files(graphs: GraphSet) -> list[DataFile]:
    """`edges.csv`, `nodes.csv` and, in a graph task, `graphs.csv`."""
    edges, nodes, owners = to_tables(graphs)
    if graphs.task == "graph":
        tables = {"edges": edges, "nodes": nodes, "graphs": owners}
    elif graphs.n_graphs == 1:
        tables = {"edges": edges.drop(columns="graph"), "nodes": nodes.drop(columns="graph")}
    else:
        tables = {"edges": edges, "nodes": nodes}
    return [DataFile.from_table(f"{name}.csv", table) for name, table in tables.items()]


def graph_templates() -> list[DataFile]:
    """Three small tables that go together, and show the format."""
    texts = {
        "edges.csv": "graph,source,target,label\n"
        "triangle,a,b,strong\ntriangle,b,c,strong\ntriangle,a,c,weak\n"
        "chain,a,b,strong\nchain,b,c,weak\n",
        "nodes.csv": "graph,node,label,size\n"
        "triangle,a,red,1.5\ntriangle,b,red,2\ntriangle,c,blue,0.5\n"
        "chain,a,blue,1\nchain,b,red,2.5\nchain,c,blue,1\n",
        "graphs.csv": "graph,class\ntriangle,closed\nchain,open\n",
    }
    return [DataFile(name, text.encode()) for name, text in texts.items()]
