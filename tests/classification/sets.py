"""Small graph sets for the tests."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from engine.data.graphs import GraphSet

QUICK = {"epochs": 2, "networks": 2, "width": 8, "depth": 2}


def from_networks(networks, **fields):
    sizes = [len(network) for network in networks]
    firsts = np.cumsum([0, *sizes])
    edges = [(a + f, b + f) for n, f in zip(networks, firsts, strict=False) for a, b in n.edges]
    return GraphSet.from_arrays(sizes, edges, **fields)


def labelled_paths(count=24, classes=("007", "with N"), **fields):
    """Paths of C and O. Every second one has an N, and the second class."""
    rng = np.random.default_rng(0)
    paths = [nx.path_graph(rng.integers(4, 9)) for _ in range(count)]
    labels = [
        "N" if node == 2 and index % 2 else rng.choice(["C", "O"])
        for index, path in enumerate(paths)
        for node in path
    ]
    defaults = {
        "classes": [classes[index % len(classes)] for index in range(count)],
        "node_labels": labels,
        "edge_labels": rng.choice(["single", "double"], len(labels) - count),
        "node_features": rng.normal(size=len(labels)),
        "graph_ids": [f"{index:03}" for index in range(count)],
    }
    return from_networks(paths, **defaults | fields)


def random_graphs(count, seed=0, features=False):
    """With labels on nodes and edges, self-loops, isolated nodes, and graphs of no node."""
    rng = np.random.default_rng(seed)
    networks = [
        nx.gnp_random_graph(int(n), 0.3, seed=seed + i)
        for i, n in enumerate(rng.integers(0, 9, count))
    ]
    for network in networks[::3]:
        network.add_edge(0, 0)
    nodes, edges = sum(map(len, networks)), sum(n.number_of_edges() for n in networks)
    return from_networks(
        networks,
        classes=np.arange(count) % 2,
        node_labels=rng.choice(["a", "b"], nodes),
        edge_labels=rng.choice(["x", "y"], edges),
        node_features=rng.normal(size=nodes) if features else None,
    )


def renumbered(graphs, seed):
    """The same graphs with their nodes in another order."""
    order = np.lexsort((np.random.default_rng(seed).random(graphs.n_nodes), graphs.node_graph))
    return GraphSet.from_arrays(
        np.diff(graphs.node_starts),
        np.argsort(order)[graphs.edges],
        node_labels=graphs.node_labels[order],
        edge_labels=graphs.edge_labels,
        node_features=graphs.node_features[order],
    )


seeds = st.integers(0, 10_000)
