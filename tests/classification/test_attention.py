"""Attention follows the branch that can see the class."""

import networkx as nx
import numpy as np
import pytest
from scipy import special

from engine import KerGIN
from engine.classification.analysis import lesson
from engine.classification.calibration import Calibration
from engine.classification.fusion import Gate
from engine.classification.votes import Votes
from engine.classification.worlds import ring_world
from engine.core.progress import silent
from tests.classification.sets import from_networks, labelled_paths


@pytest.fixture(scope="module")
def worlds():
    found = {}
    for knob in 0, 0.5, 1:
        graphs = ring_world(540, knob, seed=3)
        model = KerGIN(networks=2, epochs=20).fit(graphs[:240])
        found[knob] = graphs[240:], model.votes(graphs[240:])
    return found


def test_the_knob_takes_structures_share_from_under_a_tenth_to_over_nine_tenths(worlds):
    shares = [votes.share.mean() for _, votes in worlds.values()]
    weights = [votes.weight.mean() for _, votes in worlds.values()]
    assert shares[0] < 0.1 < shares[1] < 0.9 < shares[2]
    assert weights[0] + 0.2 < weights[1] < weights[2] - 0.2


def test_in_a_mixed_world_each_branch_decides_its_own_graphs_and_fusion_beats_both(worlds):
    graphs, votes = worlds[0.5]
    shaped = graphs.ids.str.startswith("shape")
    assert votes.share[~shaped].mean() < 0.35 and votes.share[shaped].mean() > 0.65
    fused, *alone = (
        (chances.argmax(axis=1) == graphs.all_classes.codes).mean()
        for chances in (votes.fused, votes.structure, votes.features)
    )
    assert fused > max(alone) + 0.1


def test_the_lessons_loops_blind_both_branches_and_the_model_does_not_pretend_otherwise():
    result = lesson(silent, world="loops")
    assert result.accuracies()["low"].max() < 0.5
    assert result.votes.fused[result.tested].max(axis=1).mean() < 0.6


def drawn(logits, rng):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_calibration_recovers_a_known_temperature_and_silences_noise():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 3))
    codes = drawn(2.5 * scores, rng)
    assert Calibration.fit(scores, codes, 1.0).scale == pytest.approx(2.5, rel=0.08)
    assert Calibration.fit(scores[::-1], codes, 1.0).scale < 0.06


def test_the_gate_recovers_a_known_mixture():
    rng = np.random.default_rng(0)
    structure, features = 2 * rng.normal(size=(2, 6000, 2))
    codes = drawn(1.5 * (0.7 * structure + 0.3 * features), rng)
    gate = Gate.fit(structure, features, codes, free=True)
    assert gate(structure, features).mean() == pytest.approx(0.7, abs=0.03)
    assert gate.gain == pytest.approx(1.5, rel=0.08)
    assert (Gate.fit(structure, features, codes, free=False)(structure, features) == 0.5).all()


def test_the_share_weighs_the_size_of_each_push_whichever_way_it_points():
    pushes = np.array([[1.5, -1.5], [0, 0]]), np.array([[-0.5, 0.5], [0, 0]])
    votes = Votes.of(sum(pushes), (None, None), pushes, np.array([0.2, 0.4]))
    assert votes.share.tolist() == [0.75, 0.4]
    assert votes.fused[0, 0] == pytest.approx(special.expit(2))


def test_patterns_add_up_to_the_kernels_vote_and_point_at_the_planted_atom():
    graphs = labelled_paths(62)
    model, new = KerGIN(branches="structure", depth=2).fit(graphs[:60]), graphs[[61]]
    patterns, chances = model.patterns(new, 0), model.predict_proba(graphs)
    log_odds = np.log(chances["with N"] / chances["007"]).to_numpy()
    total = patterns.table["push"].sum() + patterns.absent_push
    assert total == pytest.approx(log_odds[61] - log_odds[:60].mean(), abs=1e-4)
    assert patterns.node_pushes.sum() == pytest.approx(patterns.table["push"].sum())
    top = patterns.table.iloc[0]
    assert (top["round"], list(top["centres"]), top["holders"]) == (0, [2], 30)
    assert (top["in_chosen"], top["in_rival"]) == pytest.approx((1, 0))
    nearest = model.nearest(graphs, 7, k=3)
    assert list(nearest.iloc[0]) == ["007", "with N", pytest.approx(1)]
    assert nearest["similarity"].is_monotonic_decreasing


def test_a_pattern_that_all_graphs_hold_alike_pushes_nothing():
    labels = [label for last in "NOOOO" * 4 for label in f"CC{last}"]
    paths = [nx.path_graph(3)] * 20
    graphs = from_networks(paths, node_labels=labels, classes=list("abbbb" * 4))
    table = KerGIN(branches="structure", depth=1).fit(graphs).patterns(graphs, 0).table
    everywhere = table["holders"] == 20
    assert everywhere.sum() == 2  # A carbon, and a carbon next to one carbon.
    assert table["push"][everywhere].abs().max() < 1e-6 < table["push"][~everywhere].min()
