"""The estimator, on known motifs and on the awkward cases of real sets."""

import dataclasses
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Gem, GraphSet, InputError, read_graphs
from engine.explanation.export import explanation_graphml
from engine.explanation.worlds import ba_shapes, toy_molecules
from tests.explanation.sets import (
    QUICK,
    every_scene,
    few_houses,
    named_molecules,
    one_graph,
    random_graphs,
)


@pytest.fixture(scope="module")
def chemist():
    return Gem(k=3, target_epochs=20, epochs=15).fit(toy_molecules(160))


@pytest.fixture(scope="module")
def rough():
    return {task: Gem(**QUICK).fit(random_graphs(20, task=task)) for task in ("graph", "node")}


def test_the_nitro_group_is_found_in_molecules_never_trained_on(chemist):
    graphs = toy_molecules(40, seed=5)
    rows = [chemist.explain(graphs, index, 2).selected_rows for index in range(1, 40, 2)]
    assert graphs.true_edges[np.concatenate(rows)].mean() >= 0.9


def test_the_explanations_change_when_the_targets_weights_are_randomised(chemist):
    rng = np.random.default_rng(0)
    weights = {
        name: rng.permutation(values.ravel()).reshape(values.shape)
        for name, values in chemist.target_.weights.items()
    }
    state = chemist.state() | {"target_": dataclasses.replace(chemist.target_, weights=weights)}
    graphs = toy_molecules(160)

    def edge_weights(gem):
        return gem.weigh(every_scene(graphs), gem.predict_proba(graphs).to_numpy())

    def likeness(gem):
        again = gem.retaught(graphs, seed=1, epochs=8)
        return np.corrcoef(edge_weights(chemist), edge_weights(again))[0, 1]

    assert likeness(Gem.restore(state)) < 0.5 and likeness(chemist) > 0.8


def test_held_out_nodes_of_every_class_keep_their_prediction_on_six_edges():
    graphs = ba_shapes(100, 30)
    gem = Gem(target_epochs=400, epochs=20).fit(graphs)
    kept = pd.Series([gem.explain(graphs, i).keeps_prediction for i in gem.held_out_])
    assert kept.groupby(graphs.classes.to_numpy()[gem.held_out_]).mean().min() >= 0.8


def test_held_out_graphs_and_true_edges_are_never_trained_on():
    graphs = named_molecules()
    gem = Gem(**QUICK).fit(graphs)
    blind = Gem(**QUICK).fit(dataclasses.replace(graphs, true_edges=None))
    pd.testing.assert_frame_equal(gem.explain(graphs, 1).edges, blind.explain(graphs, 1).edges)
    held = np.isin(graphs.edge_graph, gem.held_out_)
    cut = Gem(**QUICK).fit(graphs.with_edges(~held | (np.arange(len(held)) % 2 == 0)))
    pd.testing.assert_frame_equal(gem.explain(graphs, 1).edges, cut.explain(graphs, 1).edges)


@given(st.sampled_from(["graph", "node"]), st.integers(0, 999), st.integers(1, 30), st.booleans())
def test_an_explanation_says_what_the_target_does_on_its_edges(rough, task, seed, k, refine):
    gem, graphs = rough[task], random_graphs(2, seed=seed, task=task)
    index = seed % len(graphs)
    one = gem.explain(graphs, index, k, refine=refine)
    assert one.edges["weight"].is_monotonic_decreasing and one.edges["weight"].between(0, 1).all()
    assert one.edges["selected"].sum() == min(k, len(one.edges))
    assert one.edges[["source", "target"]].to_numpy().tolist() == graphs.edges[one.rows].tolist()
    chosen = np.isin(np.arange(graphs.n_edges), one.selected_rows)
    alone, rest = (gem.predict_proba(graphs.with_edges(m)).iloc[index] for m in (chosen, ~chosen))
    assert one.prediction == gem.predict(graphs).iloc[index]
    assert one.kept_probability == pytest.approx(alone[one.prediction], abs=1e-5)
    assert one.keeps_prediction == (alone.idxmax() == one.prediction)
    np.testing.assert_allclose(gem.what_if(graphs, index, one.selected_rows), rest, atol=1e-5)
    assert one.kept_probability >= gem.explain(graphs, index, k).kept_probability - 1e-5


def test_an_edge_has_one_weight_whichever_way_it_and_the_nodes_are_listed(chemist):
    edges, nodes, _ = toy_molecules(2)[[1]].to_tables()
    turned = edges.rename(columns={"source": "target", "target": "source"})
    weights = []
    for tables in (edges, nodes), (pd.concat([turned, edges]), nodes[::-1]):
        found = chemist.explain(GraphSet.from_tables(*tables, task="graph"), 0).edges
        weights.append({frozenset((a, b)): w for a, b, w, _ in found.itertuples(index=False)})
    assert len(weights[1]) == len(edges) and weights[0] == pytest.approx(weights[1], abs=1e-5)


@pytest.mark.parametrize("variant", ["recommended", "published"])
def test_a_hub_an_isolated_node_and_a_self_loop_are_explained(variant):
    edges = [*((0, leaf) for leaf in range(1, 5000)), (1, 1)]
    graphs = one_graph(edges, 5001, task="node", classes=np.arange(5001) % 3)
    gem = Gem(**QUICK, variant=variant).fit(graphs)
    hub, loop, alone = (gem.explain(graphs, index) for index in (0, 1, 5000))
    assert (len(hub.edges), hub.edges["selected"].sum()) == (40, 6)
    assert gem.explain(graphs, 0, k=100).edges["selected"].sum() == 100
    assert [1, 1] in loop.edges[["source", "target"]].to_numpy().tolist()
    assert alone.edges.empty and alone.keeps_prediction


@pytest.mark.parametrize("variant", ["recommended", "published"])
@pytest.mark.parametrize("groups", ["none", "alike", "rings"])
def test_graphs_without_an_edge_train_beside_others(variant, groups):
    graphs = random_graphs(15)
    gem = Gem(**QUICK, variant=variant, groups=groups, connected=True).fit(graphs)
    sizes = np.diff(graphs.edge_starts)
    empty, full = (gem.explain(graphs, i, 2, refine=True) for i in (sizes.argmin(), sizes.argmax()))
    assert empty.edges.empty and empty.keeps_prediction
    assert nx.is_connected(nx.Graph(graphs.edges[full.selected_rows].tolist()))


def test_graphml_holds_the_users_ids_with_weights_and_the_selection(chemist):
    graphs = named_molecules(4)
    one = chemist.explain(graphs, 3)
    network = nx.read_graphml(io.BytesIO(explanation_graphml(graphs, 3, one)))
    assert (network.graph["case"], network.graph["prediction"]) == ("003", "toxic")
    assert network.nodes["00"]["label"] == "C" and network.size() == len(one.edges)
    for source, target, weight, selected in one.edges.itertuples(index=False):
        found = network.edges[source, target]
        assert (found["weight"], found["selected"]) == (pytest.approx(weight), selected)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda gem, graphs: gem.explain(graphs, 4), "no graph at position 4"),
        (lambda gem, graphs: gem.explain(graphs, "001"), "index must be a whole number"),
        (lambda gem, graphs: gem.explain(graphs, 0, k=0), "k must be at least 1"),
        (lambda gem, graphs: gem.explain(few_houses(), 0), "read as a node task"),
        (lambda gem, graphs: gem.explain(one_graph([(0, 1)]), 0), "trained with node labels"),
        (lambda gem, graphs: gem.what_if(graphs, 0, [999]), "positions among the"),
        (lambda gem, graphs: gem.predict(graphs.to_pyg()), "Give a GraphSet"),
        (lambda gem, graphs: Gem().fit(graphs[[0, 2]]), "they have 1: 'safe'"),
        (lambda gem, graphs: Gem().fit(graphs[[]]), "no graph in these data"),
    ],
)
def test_bad_input_is_named(chemist, call, complaint):
    with pytest.raises(InputError, match=complaint):
        call(chemist, named_molecules(4))


def test_real_molecules_keep_more_predictions_than_random_edges_do(data_folder):
    from engine.explanation.analysis import analyse

    graphs = read_graphs(data_folder / "explanations" / "Mutagenicity.zip")[::8]
    settings = Gem(k=5, target_epochs=12, epochs=8, budget=40_000).settings
    result = analyse(graphs, settings, lambda *step: None)[1]
    assert result.class_names == ("mutagen", "nonmutagen")
    assert result.kept("Gem") > result.kept("Random edges") + 0.1
