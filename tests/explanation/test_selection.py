"""Neighbourhoods, the choice of K edges, and the measures of an explanation."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from engine.explanation.evaluation import motif_auc
from engine.explanation.selection import select
from engine.explanation.shapes import recurring_shapes
from engine.explanation.worlds import ba_shapes, molecules, toy_molecules, tree_cycles
from tests.explanation.sets import every_scene, one_graph, random_graphs

SEEDS = st.integers(0, 10_000)


def grown(edges, weights, reached, k):
    chosen = []
    while len(chosen) < k:
        touching = [e for e in edges if e not in chosen and reached & set(edges[e])]
        if not touching:
            break
        chosen.append(max(touching, key=weights.__getitem__))
        reached |= set(edges[chosen[-1]])
    return chosen


@given(SEEDS, st.integers(1, 12))
def test_each_graph_gets_its_k_heaviest_edges_or_all_that_it_has(seed, k):
    scenes = every_scene(random_graphs(5, seed=seed))
    weights = np.random.default_rng(seed).random(len(scenes.rows))
    chosen = select(scenes, weights, k, connected=False)
    for scene in range(5):
        own = scenes.edge_scene == scene
        assert sorted(weights[own & chosen]) == sorted(weights[own])[-k:]


@given(SEEDS, st.integers(1, 8))
def test_a_nodes_explanation_grows_by_the_heaviest_edge_that_touches_it(seed, k):
    scenes = every_scene(random_graphs(2, seed=seed, task="node"))
    weights = np.random.default_rng(seed).random(len(scenes.rows))
    expected = []
    for scene, centre in enumerate(scenes.centres):
        edges = {e: scenes.edges[e] for e in np.flatnonzero(scenes.edge_scene == scene)}
        expected += grown(edges, weights, {centre}, k)
    assert np.flatnonzero(select(scenes, weights, k, connected=True)).tolist() == sorted(expected)


@given(SEEDS, st.integers(1, 6))
def test_a_graphs_connected_explanation_is_one_piece_and_as_large_as_can_be(seed, k):
    graphs = random_graphs(4, most_nodes=10, seed=seed, density=0.2)
    weights = np.random.default_rng(seed).random(graphs.n_edges)
    chosen = select(every_scene(graphs), weights, k, connected=True)
    for graph in np.unique(graphs.edge_graph):
        own = graphs.edge_graph == graph
        whole, part = (nx.Graph(graphs.edges[mask].tolist()) for mask in (own, own & chosen))
        room = max(whole.subgraph(piece).size() for piece in nx.connected_components(whole))
        assert nx.is_connected(part) and part.size() == min(k, room)


@given(SEEDS, st.integers(1, 4))
def test_a_neighbourhood_is_every_edge_that_a_message_can_cross(seed, hops):
    graphs = random_graphs(1, most_nodes=14, seed=seed, density=0.2, task="node")
    network = nx.from_scipy_sparse_array(graphs.adjacency())
    scenes = every_scene(graphs, hops, most=10_000)
    for node in range(len(graphs)):
        inner = list(nx.single_source_shortest_path_length(network, node, hops - 1))
        expected = np.flatnonzero(np.isin(graphs.edges, inner).any(axis=1))
        assert sorted(scenes.rows[scenes.edge_scene == node]) == expected.tolist()


def test_a_hub_next_door_does_not_crowd_out_a_nodes_own_ring():
    ring = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)]
    graphs = one_graph([*ring, (0, 5), *((5, leaf) for leaf in range(6, 3000))], task="node")
    scene = every_scene(graphs[[0]])
    found = set(map(tuple, graphs.edges[scene.rows].tolist()))
    assert len(found) == 40 and {tuple(sorted(edge)) for edge in ring} <= found


def test_motif_auc_is_scikit_learns_with_ties_and_blank_without_a_motif():
    graphs = toy_molecules(6)
    weights = np.random.default_rng(0).integers(4, size=graphs.n_edges).astype(float)
    for graph, found in enumerate(motif_auc(every_scene(graphs), weights)):
        own = graphs.edge_graph == graph
        truth = graphs.true_edges[own]
        expected = roc_auc_score(truth, weights[own]) if truth.any() else np.nan
        assert found == pytest.approx(expected, nan_ok=True)


def test_a_shape_counts_once_for_each_case_that_holds_it():
    recipes = [["nitro"], ["nitro", "nitro"], ["amine", "nitro"], ["nitro"]]
    graphs = molecules(recipes, causes=["nitro", "amine"])
    rows = np.flatnonzero(graphs.true_edges)
    shapes = recurring_shapes(graphs, graphs.edge_graph[rows], rows, np.array([0, 0, 0, 1]))
    atoms = ["".join(graphs.node_labels[np.unique(graphs.edges[s.rows])]) for s in shapes]
    assert atoms == ["NOO", "NHH", "NOO"]
    counts = [(s.predicted, s.cases, s.elsewhere) for s in shapes]
    assert counts == [(0, 3, 1), (0, 1, 0), (1, 1, 3)]


@pytest.mark.parametrize(
    ("world", "classes", "motif", "copies"),
    [
        (ba_shapes, {"none": 300, "middle": 160, "bottom": 160, "top": 80}, nx.house_graph(), 80),
        (tree_cycles, {"tree": 511, "cycle": 360}, nx.cycle_graph(6), 60),
    ],
)
def test_the_generators_plant_their_motifs(world, classes, motif, copies):
    graphs = world()
    assert graphs.classes.value_counts().to_dict() == classes
    planted = nx.Graph(graphs.edges[graphs.true_edges].tolist())
    pieces = [planted.subgraph(piece) for piece in nx.connected_components(planted)]
    assert len(pieces) == copies and all(nx.is_isomorphic(piece, motif) for piece in pieces)
