"""Splits, scores, twins, and the analysis with its follow-ups."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from engine import DataFile, InputError, KerGIN, analyse
from engine.classification import scores
from engine.classification.ablations import GROUPS
from engine.classification.analysis import FOLLOW_UPS
from engine.classification.twins import Twins, fingerprints
from engine.classification.worlds import molecule_table
from engine.core.progress import silent
from engine.data.graph_export import graph_files
from engine.data.splits import stratified_folds, stratified_holdout
from engine.nn.graph_inputs import GraphInputs
from tests.classification.sets import QUICK, from_networks, labelled_paths, seeds

class_codes = st.lists(st.integers(-1, 4), max_size=60).map(lambda codes: np.array(codes, int))


@given(class_codes, st.integers(2, 10), seeds)
def test_folds_are_even_overall_and_in_each_class(codes, count, seed):
    folds = stratified_folds(codes, count, seed)
    assert ((folds == -1) == (codes == -1)).all()
    for mask in codes >= 0, *(codes == code for code in range(5)):
        assert np.ptp(np.bincount(folds[mask], minlength=count)) <= 1


@given(class_codes, st.sampled_from([0, 0.2, 0.5, 0.9]), seeds)
def test_a_holdout_takes_its_share_of_each_class_and_leaves_one_to_train_on(codes, share, seed):
    train, held = stratified_holdout(codes, share, seed)
    assert sorted([*train, *held]) == list(np.flatnonzero(codes >= 0))
    for code in set(codes) - {-1}:
        assert code in codes[train]
        assert abs((codes[held] == code).sum() - share * (codes == code).sum()) <= 1


@pytest.mark.parametrize(("right", "count"), [(0, 5), (31, 38), (9, 9)])
def test_the_interval_is_wilsons(right, count):
    expected = stats.binomtest(right, count).proportion_ci(method="wilson")
    assert scores.accuracy(np.arange(count) < right) == pytest.approx(
        (right / count, *expected), abs=1e-6
    )


def test_roc_confusion_and_reliability_agree_with_their_definitions():
    rng = np.random.default_rng(0)
    truth, guess = rng.integers(3, size=(2, 200))
    tied = (rng.random(200) + (truth == 1) / 2).round(1)
    assert scores.roc(truth == 1, tied).area == pytest.approx(
        metrics.roc_auc_score(truth == 1, tied)
    )
    assert scores.roc(truth == 7, tied) is None
    assert (scores.confusion(truth, guess, 3) == metrics.confusion_matrix(truth, guess)).all()
    groups = scores.reliability(np.tile([0.9, 0.6], 12), np.tile([True, False], 12))
    np.testing.assert_allclose(groups[["confidence", "accuracy"]], [[0.6, 0], [0.9, 1]])


def test_graphs_of_equal_confidence_share_a_point_of_the_calibration_curve():
    groups = scores.reliability(np.repeat([0.5, 0.9], [36, 12]), np.arange(48) >= 18)
    assert groups[["accuracy", "graphs"]].to_numpy().tolist() == [[0.5, 36], [1, 12]]


def test_twins_are_found_across_the_split_and_across_classes():
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    shapes = [nx.cycle_graph(6), triangles, nx.cycle_graph(6), nx.path_graph(6), nx.path_graph(5)]
    graphs = from_networks(shapes)
    prints = fingerprints(graphs, GraphInputs.fit(graphs))
    twins = Twins.find(prints, np.array([0, 1, 0, 1, -1]), trained_on=prints[:1])
    assert twins.seen.tolist() == twins.conflicted.tolist() == [True, True, True, False, False]
    assert twins.ceiling == 3 / 4


@pytest.fixture(scope="module")
def outcome():
    return analyse("classification", graph_files(labelled_paths(60)), **QUICK)


def test_held_out_graphs_never_reach_the_model(outcome):
    result, graphs = outcome.result, outcome.data
    assert result.tested.sum() == 12
    alone = KerGIN(**QUICK).fit(graphs[result.trained])
    np.testing.assert_array_equal(alone.predict_proba(graphs), result.votes.fused)
    tables = outcome.tables()
    held = tables["predictions"].query("part == 'held out'")
    accuracy = tables["accuracy"].set_index("model")["accuracy"]
    assert accuracy["KerGIN"] == (held["predicted"] == held["class"]).mean()
    assert accuracy["Commonest class"] == 0.5
    assert list(tables["predictions"]["graph"][:2]) == ["000", "001"]


def test_a_saved_model_scores_new_classes_as_wrong_and_skips_blanks(outcome):
    new = labelled_paths(4, classes=["007", "with N", "strange", None])
    result = analyse("classification", graph_files(new), model=outcome.model).result
    assert result.accuracies().loc[0, ["accuracy", "graphs"]].tolist() == [2 / 3, 3]
    assert any("'strange'" in note for note in result.notes)


def test_a_bad_smiles_is_listed_and_the_rest_go_on():
    table = molecule_table(30)
    table.loc[4, "smiles"] = "C1CC(("
    result = analyse("classification", DataFile.from_table("m.csv", table), **QUICK).result
    assert list(result.given.index) == list(table["id"].drop(4))
    assert any("C1CC((" in note for note in result.notes)


def test_seeds_start_with_the_runs_own_weights(outcome):
    found = FOLLOW_UPS["seeds"](outcome, silent, count=2)
    assert found.seeds.tolist() == [0, 1, 2]
    np.testing.assert_array_equal(found.weights[0], outcome.result.votes.weight)
    assert not np.array_equal(found.weights[0], found.weights[1])


def test_comparisons_that_share_branches_equal_separate_fits(outcome):
    table = FOLLOW_UPS["compare"](outcome, silent, groups=list(GROUPS), folds=2).table
    assert len(table) == 2 + sum(map(len, GROUPS.values()))
    graphs = outcome.data
    folds, settings = stratified_folds(graphs.all_classes.codes, 2, 0), QUICK | {"depth": None}
    for name, changes in {"KerGIN": {}, **GROUPS["branches"], **GROUPS["network"]}.items():
        guesses = pd.concat(
            KerGIN(**settings | changes).fit(graphs[folds != fold]).predict(graphs[folds == fold])
            for fold in (0, 1)
        )
        expected = (guesses[graphs.ids] == graphs.classes).mean()
        assert table.set_index("model")["accuracy"][name] == expected
    with pytest.raises(InputError, match="no comparison 'typo'"):
        FOLLOW_UPS["compare"](outcome, silent, groups=["typo"])
