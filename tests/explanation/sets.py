"""Small graph sets, and models whose reasons are known."""

import dataclasses

import numpy as np
import pandas as pd

from engine import GraphSet
from engine.explanation.worlds import ba_shapes, toy_molecules

QUICK = {"target_epochs": 6, "epochs": 3, "budget": 2_000}


def named_molecules(count=30):
    graphs = toy_molecules(count)
    return dataclasses.replace(
        graphs,
        graph_ids=pd.Index([f"{number:03}" for number in range(count)], name="graph"),
        node_ids=pd.Index([f"0{number}" for number in graphs.node_ids], name="node"),
    )


def few_houses():
    return ba_shapes(base=20, houses=6)


def one_graph(edges, n_nodes=None, **more):
    return GraphSet.from_arrays([n_nodes or int(np.max(edges)) + 1], edges, **more)


def nitro_rule(graphs):
    """95% toxic if an N is bonded to two O."""
    atoms = np.asarray(graphs.node_labels)
    oxygens = graphs.adjacency() @ (atoms == "O")
    alerts = np.bincount(graphs.node_graph, (atoms == "N") & (oxygens >= 2), graphs.n_graphs)
    toxic = np.where(alerts > 0, 0.95, 0.05)
    return np.column_stack([1 - toxic, toxic])
