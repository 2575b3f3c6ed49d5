"""One explanation as a file for other graph tools."""

import numpy as np
import pandas as pd

from engine.data.graphml import write_graphml
from engine.data.graphs import GraphSet
from engine.data.ids import text_of
from engine.explanation.explanation import Explanation


def explanation_graphml(graphs: GraphSet, index: int, one: Explanation) -> bytes:
    """The case's graph or neighbourhood, whose edges carry `weight` and `selected`."""
    if graphs.cases is None:
        nodes = np.arange(*graphs.node_starts[index : index + 2])
    else:
        nodes = np.union1d(graphs.edges[one.rows], graphs.cases[index])
    node_table, edge_table = pd.DataFrame({"node": graphs.node_ids[nodes]}), one.edges.copy()
    for table, labels, which, names in (
        (node_table, graphs.node_labels, nodes, graphs.label_names),
        (edge_table, graphs.edge_labels, one.rows, graphs.edge_label_names),
    ):
        if labels is not None:
            table["label"] = [names.get(text_of(value), value) for value in labels[which]]
    if graphs.true_edges is not None:
        edge_table["true_edge"] = graphs.true_edges[one.rows]
    facts = {
        "case": case_id(graphs, index),
        "prediction": one.prediction,
        "probability": one.probability,
        "keeps_prediction": one.keeps_prediction,
    }
    return write_graphml(node_table, edge_table, attributes=facts)


def case_id(graphs: GraphSet, index: int) -> str:
    """A case's ID as text. A node whose ID recurs in other graphs is "graph / node"."""
    name = graphs.ids[index]
    return " / ".join(map(text_of, name if isinstance(name, tuple) else [name]))
