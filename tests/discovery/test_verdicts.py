"""What CHCR concludes where the truth is known, and what must never change it."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.discovery.real_pairs import verdicts
from dashboard.views.discovery.sentences import REAL_PAIRS
from engine import CHCR, InputError, analyse, example_files, read_table
from engine.core.progress import silent
from engine.discovery.experiments import experiments, verdict_of
from engine.discovery.simulation import STRUCTURES, draw_world
from engine.discovery.stability import stability
from tests.discovery.slow import groups

VARIANTS = ["recommended", "published"]
SWAPPED = {"x_causes_y": "y_causes_x", "y_causes_x": "x_causes_y"}
DISHES = [{"salad", "soup", "risotto"}, {"curry", "chilli"}, {"pizza", "lasagne", "cheesecake"}]


def example(name):
    return read_table(*example_files("discovery", name))


def tally(structure, rows, variant="recommended", pairs=100):
    rng = np.random.default_rng(5)
    tables = (draw_world(structure, rng).sample(rows, rng) for _ in range(pairs))
    return Counter(verdict_of(counts, variant) for counts in tables)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_canteens_dishes_fall_into_their_true_groups(variant):
    pair = CHCR(variant=variant).fit(example("canteen"), x="complaint", y="dish")
    assert (pair.verdict_, pair.cause_, pair.effect_) == ("y_causes_x", "dish", "complaint")
    assert groups(pair.mapping_) == set(map(frozenset, DISHES))
    assert set(pair.reverse_mapping_) == set(example("canteen")["complaint"])
    assert pair.evidence_["share"].idxmax() == "y_causes_x"


def test_the_kiosks_hidden_weather_is_named_with_its_three_levels():
    pair = CHCR().fit(example("kiosk"), x="drink", y="footwear")
    assert pair.verdict_ == "confounded" and len(pair.result_.finding.hidden.shares) == 3


@pytest.mark.parametrize(
    ("structure", "least"), list(zip(STRUCTURES, (95, 95, 70, 93), strict=True))
)
def test_simulated_structures_are_recognised(structure, least):
    found = tally(structure, 10_000)
    assert found[structure] >= least
    assert sum(found[edge] for edge in SWAPPED if edge != structure) <= 1


def test_a_faint_level_of_a_common_cause_is_not_taken_for_an_arrow_in_many_rows():
    found = tally("confounded", 100_000, pairs=300)
    assert found["x_causes_y"] + found["y_causes_x"] <= 3 and found["confounded"] >= 280


def test_the_published_rule_takes_confounders_for_causes():
    found = tally("confounded", 100_000, "published")
    assert found["x_causes_y"] + found["y_causes_x"] > 80


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ([[900, 100], [200, 800]], "two_values"),
        (np.kron([[400, 50], [50, 400]], np.ones((2, 2), int)), "both_ways"),
    ],
)
def test_a_table_that_cannot_tell_says_why(counts, reason, variant):
    pair = CHCR(variant=variant).fit_counts(counts)
    assert (pair.verdict_, pair.reason_, pair.cause_) == ("undecided", reason, "x")


def test_a_link_with_no_compression_and_full_rank_is_unstructured():
    pair = CHCR().fit_counts(100 + 900 * np.eye(5, dtype=int))
    assert (pair.verdict_, pair.reason_) == ("undecided", "unstructured")


def test_independent_columns_have_one_state():
    pair = CHCR().fit_counts(np.outer([10, 20, 30], [5, 7, 9, 11]))
    assert (pair.verdict_, pair.mapping_) == ("independent", {0: 0, 1: 0, 2: 0})


def test_asking_for_more_evidence_leaves_a_close_pair_undecided():
    counts = [[32, 6, 2], [31, 7, 2], [4, 12, 24]]
    assert CHCR(confidence=0.5).fit_counts(counts).verdict_ == "x_causes_y"
    assert CHCR(confidence=0.9999).fit_counts(counts).reason_ == "close"


def test_moving_a_value_by_hand_lowers_the_score():
    pair = CHCR().fit(example("canteen"), x="dish", y="complaint")
    assert (
        pair.score({"curry": pair.mapping_["soup"]}) < pair.score({"curry": "own"}) < pair.score()
    )
    assert pair.score(dict.fromkeys(pair.mapping_, 0)) == 0
    with pytest.raises(InputError, match="no value 'stew'"):
        pair.score({"stew": 0})


def test_new_rows_get_their_state_and_unknown_values_none():
    pair = CHCR().fit(example("canteen"), x="dish", y="complaint")
    answers = pair.transform(pd.DataFrame({"dish": ["curry", "stew", "?"]}, index=[7, 8, 9]))
    assert answers.loc[7, "likeliest"] == "heartburn"
    assert answers.loc[7, "probability"] == pytest.approx(0.52, abs=0.04)
    assert answers.loc[[8, 9]].isna().all(axis=None)


@st.composite
def tables(draw):
    """Simulated tables, and small ones that are full of ties."""
    if draw(st.booleans()):
        rng = np.random.default_rng(draw(st.integers(0, 10**6)))
        return draw_world(draw(st.sampled_from(STRUCTURES)), rng).sample(2000, rng) + 1
    shape = draw(st.tuples(st.integers(2, 6), st.integers(2, 6)))
    return draw(arrays(int, shape, elements=st.sampled_from([1, 5, 40]), fill=st.nothing()))


@settings(max_examples=100)
@given(tables(), st.sampled_from(VARIANTS), st.integers(0, 1000))
def test_renaming_and_reordering_values_change_only_the_names(counts, variant, seed):
    rng = np.random.default_rng(seed)
    rows, columns = (rng.permutation(size) for size in counts.shape)
    first = CHCR(variant=variant).fit_counts(counts)
    second = CHCR(variant=variant).fit_counts(
        pd.DataFrame(counts, [f"v{row}" for row in rows], [f"v{column}" for column in columns])
    )
    assert (second.verdict_, second.cause_) == (first.verdict_, first.cause_)
    pd.testing.assert_frame_equal(second.evidence_, first.evidence_)
    assert second.score() == pytest.approx(first.score())
    has_no_ties = all(len(set(counts.sum(axis))) == counts.shape[1 - axis] for axis in (0, 1))
    if has_no_ties:  # Else two values may be interchangeable, and either mapping is the best.
        names = rows if first.cause_ == "x" else columns
        assert second.mapping_ == {f"v{names[at]}": state for at, state in first.mapping_.items()}


@settings(max_examples=100)
@given(tables(), st.sampled_from(VARIANTS))
def test_swapping_x_and_y_changes_only_the_names(counts, variant):
    there, back = (CHCR(variant=variant).fit_counts(table) for table in (counts, counts.T))
    assert back.verdict_ == SWAPPED.get(there.verdict_, there.verdict_)
    mirrored = back.evidence_.rename(SWAPPED).loc[there.evidence_.index]
    pd.testing.assert_frame_equal(mirrored, there.evidence_)
    assert back.result_.mapping(True).states() == there.result_.mapping(False).states()
    assert there.evidence_["share"].sum() == pytest.approx(1)


def test_a_clear_cause_is_stable_under_resampling():
    outcome = analyse("discovery", example_files("discovery", "canteen"))
    found = stability(outcome, silent, resamples=20)
    assert found.verdicts["x_causes_y"] == 1 and found.kept.min() > 0.9 and found.binnings.empty


def test_the_four_experiments_show_fewer_errors_for_the_recommended_rule():
    table = experiments(repeats=10)
    assert table.groupby("experiment")["value"].nunique().tolist() == [5, 6, 4, 5]
    assert table[["right", "wrong", "undecided"]].sum(axis=1).to_numpy() == pytest.approx(1)
    wrong = table.groupby("variant")["wrong"].mean()
    assert wrong["recommended"] < 0.02 < wrong["published"]


def test_abalones_sex_causes_its_length_until_length_is_binned(data_folder):
    path = data_folder / "discovery" / "abalone.csv"
    outcome = analyse("discovery", [path], x="Sex", y="Length")
    assert outcome.model.verdict_ == "x_causes_y"
    assert outcome.model.mapping_ == {"F": 0, "M": 0, "I": 1}
    binnings = stability(outcome, silent, resamples=2).binnings.set_index("bins")["verdict"]
    assert binnings[0] == "x_causes_y" and binnings[5] != "x_causes_y"


def test_the_page_quotes_what_the_engine_does_on_real_pairs(data_folder):
    assert json.loads(REAL_PAIRS.read_text(encoding="utf-8")) == verdicts(data_folder)
