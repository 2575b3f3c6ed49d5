"""Columns as people have them: mixed types, gaps, rare values, numbers, IDs and counts."""

import numpy as np
import pandas as pd
import pytest

from engine import CHCR, CausalNetwork, DataFile, InputError, analyse, read_table
from tests.discovery.slow import groups

COUNTS = np.array([[160, 30, 10], [158, 32, 10], [20, 60, 120]])


def rows(values=(1, 2, 3)):
    x, y = np.argwhere(COUNTS).repeat(COUNTS.ravel(), axis=0).T
    return pd.DataFrame({"x": [values[at] for at in x], "y": np.array(list("abc"))[y]})


def counts_of(pair):
    return pair.result_.finding.counts.tolist()


def test_rows_a_count_column_and_a_cross_table_agree():
    long = rows().value_counts().reset_index()
    for pair in (
        CHCR().fit(rows(), "x", "y"),
        CHCR().fit(long, "x", "y", count="count"),
        CHCR().fit_counts(pd.crosstab(rows()["x"], rows()["y"])),
        analyse("discovery", [DataFile.from_table("long.csv", long)]).model,
    ):
        assert counts_of(pair) == COUNTS.tolist() and pair.mapping_ == {1: 0, 2: 0, 3: 1}


def test_a_cross_table_file_loses_its_totals():
    text = b"soil,a,b,c,Total\np,160,30,10,200\nq,158,32,10,200\nr,20,60,120,200\n"
    text += b"Total,338,122,140,600\n"
    pair = analyse("discovery", [DataFile("t.csv", text)], crosstab=True).model
    assert counts_of(pair) == COUNTS.tolist() and pair.cause_ == "soil"


def test_three_is_one_value_however_it_is_written():
    table = rows().astype(object)
    table.loc[[400, 450, 500], "x"] = [3.0, "3.0", " 3"]
    assert counts_of(CHCR().fit(table, "x", "y")) == COUNTS.tolist()


@pytest.mark.parametrize(
    "values", [("007", "7", "None"), ("NA", "na", "null"), (True, False, "maybe"), (0.5, 1, "1.5")]
)
def test_values_come_back_as_they_were_given(values):
    assert CHCR().fit(rows(values), "x", "y").mapping_ == dict(zip(values, (0, 0, 1), strict=True))


@pytest.mark.parametrize("gap", ["?", " ? ", "", None, np.nan, pd.NA])
def test_gaps_are_skipped_with_a_note_or_kept_as_a_value(gap):
    table = pd.concat([rows(), pd.DataFrame({"x": [gap] * 9, "y": "c"}, dtype=object)])
    pair = CHCR().fit(table, "x", "y")
    assert counts_of(pair) == COUNTS.tolist() and "skipped: 9" in pair.warnings_[0]
    kept = CHCR(gaps="value").fit(table, "x", "y")
    assert counts_of(kept)[-1] == [0, 0, 9] and kept.result_.x.values[-1] == "(missing)"


def test_a_users_value_is_not_taken_for_our_label_of_the_same_text():
    extra = pd.DataFrame({"x": ["?", "r", "s", "s"], "y": "c"})
    table = pd.concat([rows(["(missing)", "(rare values)", "z"]), extra])
    pair = CHCR(gaps="value", pool_below=5).fit(table, "x", "y")
    assert counts_of(pair) == [*COUNTS.tolist(), [0, 0, 1], [0, 0, 3]]


def test_rare_values_are_noted_and_can_be_pooled():
    table = pd.concat([rows(), pd.DataFrame({"x": [8, 9, 9], "y": "c"})])
    assert "for 2 of its 5 values" in CHCR().fit(table, "x", "y").warnings_[0]
    pooled = CHCR(pool_below=5).fit(table, "x", "y")
    assert counts_of(pooled)[-1] == [0, 0, 3]
    assert groups(pooled.mapping_) == {frozenset({1, 2}), frozenset({3, 8, 9})}


@pytest.mark.parametrize(
    ("bins", "labels", "sizes"),
    [
        (3, ["≤ 199", "199 to 399", "> 399"], [200, 200, 200]),
        ({"x": [99.5, 5000]}, ["≤ 99.5", "> 99.5"], [100, 500]),
    ],
)
def test_numbers_are_cut_as_asked(bins, labels, sizes):
    pair = CHCR(bins=bins).fit(rows().assign(x=np.arange(600)), "x", "y")
    assert pair.result_.x.values == labels and np.sum(counts_of(pair), axis=1).tolist() == sizes


def test_a_number_that_fills_most_rows_leaves_the_other_bins_even():
    pair = CHCR(bins=3).fit(rows().assign(x=np.arange(600).clip(399)), "x", "y")
    assert np.sum(counts_of(pair), axis=1).tolist() == [400, 100, 100]


@pytest.mark.parametrize(
    ("column", "complaint"),
    [
        ("same", "'odd' is constant"),
        ([f"id{row}" for row in range(600)], "'odd' looks like an ID"),
        (np.arange(600), "'odd' looks like an ID"),
    ],
)
def test_a_useless_column_is_refused_in_a_pair_and_left_out_of_a_network(column, complaint):
    table = rows().assign(odd=column)
    with pytest.raises(InputError, match=complaint):
        CHCR().fit(table, "odd", "y")
    network = CausalNetwork(resamples=0).fit(table)
    assert complaint in network.warnings_[0] and [v.name for v in network.variables_] == ["x", "y"]


@pytest.mark.parametrize(
    ("fit", "complaint"),
    [
        (lambda: CHCR().fit(rows(), "x", "z"), "no column 'z'"),
        (lambda: CHCR().fit(rows(), "x", "x"), "two different"),
        (lambda: CHCR().fit(rows()[:0], "x", "y"), "no rows"),
        (lambda: CHCR().fit(rows().assign(x="?"), "x", "y"), "No row has a value in both"),
        (lambda: CHCR().fit(rows([[1], [2], [3]]), "x", "y"), "'x' holds lists"),
        (lambda: CHCR(bins={"y": 2}).fit(rows(), "x", "y"), "'y' is not numeric"),
        (lambda: CHCR(bins={"z": 2}).fit(rows(), "x", "y"), "no column 'z'"),
        (lambda: CHCR(bins=1), "from 2"),
        (lambda: CHCR().fit_counts(COUNTS / 600), "counts, not shares"),
        (lambda: CHCR().fit_counts(-COUNTS), "whole numbers from 0"),
        (lambda: CHCR().fit_counts(0 * COUNTS), "add up to"),
        (lambda: CausalNetwork().fit(rows().assign(x=1)), "two or more columns that vary"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fit, complaint):
    with pytest.raises(InputError, match=complaint):
        fit()


def test_thousands_of_values_still_fall_into_their_states():
    rng = np.random.default_rng(0)
    x = rng.integers(3000, size=90_000)
    y = rng.binomial(3, np.where(x % 2, 0.2, 0.8))
    pair = CHCR().fit(pd.DataFrame({"x": x, "y": y}), "x", "y")
    assert pair.verdict_ == "x_causes_y"
    assert groups(pair.mapping_) == {frozenset(range(start, 3000, 2)) for start in (0, 1)}


def test_thousands_of_values_on_both_sides_are_pooled_with_a_note():
    table = pd.DataFrame(np.random.default_rng(0).integers(4000, size=(40_000, 2))).map(hex)
    for model in CHCR().fit(table, 0, 1), CausalNetwork(resamples=2).fit(table):
        assert "rarest values of '0' count as one" in model.warnings_[0]


def test_the_bridges_gaps_are_never_a_category(data_folder):
    table = read_table(data_folder / "discovery" / "bridges.csv")
    network = CausalNetwork(resamples=3).fit(table)
    assert all("?" not in variable.values for variable in network.variables_)
    assert "were filled in" in network.warnings_[-1] and len(network.edges_) > 3
