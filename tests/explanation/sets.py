"""Small graph sets, and models whose reasons are known."""

import dataclasses

import numpy as np
import pandas as pd

from engine import GraphSet
from engine.explanation.neighbourhoods import scenes_of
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


def random_graphs(count, most_nodes=8, seed=0, density=0.5, **more):
    """Graphs of one node or more, some without an edge, with labels on nodes and edges."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, most_nodes + 1, count)
    owner = np.repeat(np.arange(count), sizes)
    pairs = np.argwhere(np.triu(owner[:, None] == owner, 1))
    pairs = pairs[rng.random(len(pairs)) < density]
    cases = len(owner) if more.get("task") == "node" else count
    given = {
        "classes": np.resize(["a", "b", "c"], cases),
        "node_labels": rng.choice(["x", "y"], len(owner)),
        "edge_labels": rng.choice(["thin", "thick"], len(pairs)),
    }
    return GraphSet.from_arrays(sizes, pairs, **given | more)


def every_scene(graphs, hops=3, most=40):
    return scenes_of(graphs, np.arange(len(graphs)), hops, most)
