"""Every setting learns, and messy sets get a sound answer or a clear error."""

import dataclasses
import functools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from engine import GraphSet, InputError, KerGIN, load, read_graphs
from engine.classification import kergin
from tests.classification.sets import (
    QUICK,
    from_networks,
    labelled_paths,
    random_graphs,
    renumbered,
    seeds,
)

VARIANTS = ["recommended", "published"]
CHANGES = [
    {"fusion": "sum"},
    {"fusion": "concatenation", "network": "gcn", "kernel": "shortest_path"},
    {"classifier": "svm", "network": "gat", "kernel": "random_walk"},
    {"branches": "features"},
    {"branches": "structure", "rank": 8},
]


def assert_sound(model, graphs):
    chances, weights = model.predict_proba(graphs), model.attention(graphs)
    for table in chances, weights, model.shares(graphs):
        assert table.index.equals(graphs.ids) and (table >= 0).all(axis=None)
        np.testing.assert_allclose(table.sum(axis=1), 1, atol=1e-6)
    assert list(weights) == ["features", "structure"]
    assert list(model.predict(graphs)) == list(chances.columns[chances.to_numpy().argmax(axis=1)])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("changes", CHANGES, ids=lambda c: "-".join(map(str, c.values())))
def test_each_comparison_tells_three_shapes_apart_and_survives_saving(variant, changes, tmp_path):
    makers = nx.path_graph, nx.star_graph, nx.wheel_graph
    graphs = from_networks([makers[i % 3](6 + i % 4) for i in range(36)], classes=[0, 1, 2] * 12)
    quick = {"epochs": 40, "learning_rate": 0.02, "networks": 2, "width": 8, "batch_size": 36}
    extra = {"code_width": 16} if variant == "published" else {}
    model = KerGIN(variant=variant, **quick | changes | extra).fit(graphs)
    assert_sound(model, graphs)
    assert (model.predict(graphs) == graphs.classes).mean() > 0.9
    fixed = {"features": 0, "structure": 1, "sum": 0.5, "concatenation": 0.5}
    if (weight := fixed.get(changes.get("branches") or changes.get("fusion"))) is not None:
        assert (model.attention(graphs)["structure"] == weight).all()
    model.save(tmp_path / "model")
    pd.testing.assert_frame_equal(load(tmp_path / "model").shares(graphs), model.shares(graphs))


@functools.cache
def fitted(variant):
    return KerGIN(variant=variant, **QUICK).fit(random_graphs(30, features=True))


@pytest.mark.parametrize("variant", VARIANTS)
@given(seed=seeds)
def test_a_prediction_depends_on_neither_company_nor_node_order(variant, seed):
    model, graphs = fitted(variant), random_graphs(6, seed, features=True)
    whole, index = model.predict_proba(graphs).to_numpy(), seed % 6
    np.testing.assert_allclose(model.predict_proba(graphs[[index]]), whole[[index]], atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(renumbered(graphs, seed)), whole, atol=1e-5)


def test_predicting_in_parts_changes_nothing_and_ids_may_repeat(monkeypatch):
    model, graphs = fitted("recommended"), random_graphs(9, features=True)[[1, 1, *range(9)]]
    whole = model.predict_proba(graphs)
    monkeypatch.setattr(kergin, "WORK_AT_ONCE", 120)
    pd.testing.assert_frame_equal(model.predict_proba(graphs), whole, atol=1e-6)


MESSY = {
    "two graphs": lambda: labelled_paths(2),
    "no edges": lambda: GraphSet.from_arrays([1, 2, 3, 4], [], classes=list("abab")),
    "all alike": lambda: from_networks([nx.cycle_graph(4)] * 6, classes=[True, False] * 3),
    "one graph has all the nodes": lambda: GraphSet.from_arrays(
        [0, 2, 0], [(0, 1)], classes=[1, 2, 1]
    ),
    "many classes": lambda: labelled_paths(80, classes=range(40)),
    "a class of one": lambda: labelled_paths(9, classes=["a", "b"] * 4 + ["rare"]),
    "blank classes": lambda: labelled_paths(12, classes=[1, 2, None]),
    "blank labels": lambda: GraphSet.from_arrays(
        [2, 2], [(0, 1)], classes=[0, 1], node_labels=[None] * 4
    ),
    "wild features": lambda: GraphSet.from_arrays(
        [2, 2], [], classes=[0, 1], node_features=[[3e38, np.nan, 0], [np.inf, np.nan, 0]] * 2
    ),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", MESSY)
def test_a_messy_set_gets_a_sound_answer(variant, name):
    graphs = MESSY[name]()
    model = KerGIN(variant=variant, **QUICK).fit(graphs)
    assert list(model.classes_) == sorted(set(graphs.classes.dropna()))
    for some in graphs, graphs[[0]], graphs[[]]:
        assert_sound(model, some)


def test_blank_classes_take_no_part_in_training():
    graphs = labelled_paths(18, classes=["a", "b", None])
    with_blanks, without = (
        KerGIN(**QUICK).fit(g) for g in (graphs, graphs[graphs.classes.notna()])
    )
    pd.testing.assert_frame_equal(with_blanks.predict_proba(graphs), without.predict_proba(graphs))


def test_a_class_that_only_edge_labels_carry_is_learnt_by_both_branches():
    bonds = [bond for index in range(40) for bond in ("single", "single", "ab"[index % 2])]
    graphs = from_networks([nx.path_graph(4)] * 40, classes=[0, 1] * 20, edge_labels=bonds)
    votes = KerGIN(**QUICK | {"epochs": 30}).fit(graphs).votes(graphs[:2])
    assert (
        votes.structure.argmax(axis=1).tolist() == votes.features.argmax(axis=1).tolist() == [0, 1]
    )


def test_unseen_labels_do_not_hide_the_known_ones():
    graphs = labelled_paths(40)
    model = KerGIN(branches="structure").fit(graphs)
    new = dataclasses.replace(graphs, node_labels=graphs.node_labels.rename_categories({"O": "Xe"}))
    assert (model.predict(new) == new.classes).mean() > 0.9


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: labelled_paths(classes=[None]), "No graph has a class"),
        (lambda: labelled_paths(classes=["same"]), "is 'same'"),
        (lambda: labelled_paths(40, classes=np.arange(40) / 7), "IDs or measurements"),
        (lambda: GraphSet.from_arrays([2], [], classes=[0, 1], task="node"), "belong to nodes"),
        (lambda: GraphSet.from_arrays([0, 0], [], classes=[0, 1]), "no nodes"),
        (pd.DataFrame, "not a DataFrame"),
    ],
)
def test_what_cannot_be_learnt_is_refused_with_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        KerGIN(**QUICK).fit(make())


def test_a_setting_or_question_that_the_variant_lacks_is_refused():
    with pytest.raises(InputError, match="published"):
        KerGIN(code_width=16)
    with pytest.raises(InputError, match="recommended"):
        fitted("published").nearest(random_graphs(3, features=True), 0)
    with pytest.raises(InputError, match="from 0 to 2"):
        fitted("recommended").patterns(random_graphs(3, features=True), 3)


def test_path_kernels_refuse_work_past_the_limit(monkeypatch):
    graphs = from_networks([nx.star_graph(200)] * 2, classes=[0, 1])
    monkeypatch.setenv("WHYBOARD_MAX_EDGES", "1000")
    with pytest.raises(InputError, match="too large or dense"):
        KerGIN(kernel="shortest_path").fit(graphs)


def test_parts_of_a_model_that_do_not_fit_together_are_refused():
    model = fitted("recommended")
    structure, features = model.model_.structure, model.model_.features
    for part, changes in (
        (structure, {"duals": structure.duals[:, 1:]}),
        (structure, {"slot_starts": structure.slot_starts[::-1]}),
        (features, {"shape": dataclasses.replace(features.shape, width=9)}),
        (model.model_, {"base": np.zeros(3)}),
    ):
        with pytest.raises((ValueError, RuntimeError)):
            dataclasses.replace(part, **changes)
    with pytest.raises(ValueError, match="unknown class"):
        KerGIN.restore(model.state() | {"training_codes_": model.training_codes_ + 1})


def test_mutag_is_learnt_well_above_its_majority_class(data_folder):
    graphs = read_graphs(data_folder / "graphs" / "MUTAG.zip")
    test = np.arange(len(graphs)) % 3 == 0
    predicted = KerGIN().fit(graphs[~test]).predict(graphs[test])
    assert set(predicted) == {-1, 1}
    assert (predicted == graphs[test].classes).mean() > 0.78
