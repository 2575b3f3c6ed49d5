"""Tables as users have them: arms, outcomes, covariates and suspect columns."""

import numpy as np
import pandas as pd
import pytest

from engine import InputError, StackedEffects
from engine.effects.arms import arm_names, split_arms
from engine.effects.encoding import Encoding
from engine.effects.inputs import guess_control
from engine.effects.suspects import find_suspects
from tests.effects.contract import QUICK


def small(**columns):
    return pd.DataFrame({"t": [0, 1] * 12, "y": np.arange(24.0) ** 2} | columns)


@pytest.mark.parametrize(
    "values",
    [
        [0, 1],
        [0.0, 1.0],
        [False, True],
        ["No", "YES"],
        ["false", "True"],
        ["no", "yes", "NO", "Yes"],
    ],
)
def test_one_true_or_yes_is_the_treated_arm(values):
    table = small(t=values * (24 // len(values)))
    assert split_arms(table, "t", "y").treated.tolist() == [False, True] * 12
    assert len(arm_names(table["t"])) == 2


def test_rows_that_are_left_out_are_counted_by_arm_and_reason():
    table = small(t=["a", "b", "c"] * 7 + [None, "a", "b"])
    table.loc[[0, 3, 1], "y"] = np.nan
    arms = split_arms(table, "t", "y", treated="b", control="a")
    assert arms.left_out.to_numpy().tolist() == [
        ["", "the treatment is blank", 1],
        ["a", "the outcome is blank", 2],
        ["b", "the outcome is blank", 1],
        ["c", "another arm", 7],
    ]
    assert (arms.treated.sum(), len(arms.rows)) == (7, 13)


def test_a_text_outcome_counts_the_chosen_event():
    arms = split_arms(small(y=["won", "lost", "open"] * 8), "t", "y", event="won")
    assert arms.outcome.tolist() == [1, 0, 0] * 8 and arms.question.share


@pytest.mark.parametrize(
    ("table", "arguments", "complaint"),
    [
        (small(t=["drug", "placebo"] * 12), {}, "no 1, true or yes.*drug.*placebo"),
        (small(t=[0, 1, 2] * 8), {}, "Pick two arms"),
        (small(), {"treated": 7}, "no value '7'"),
        (small(), {"treated": 1, "control": 1}, "both treated and control"),
        (small(t=[1] * 24), {}, "nobody to compare with"),
        (small(t=[1] * 3 + [0] * 21), {}, "Only 3 rows"),
        (small(y=[2.5] * 24), {}, "same in every row"),
        (small(y=["1.5"] * 5 + ["1.5 kg"] + ["2"] * 18), {}, "row 6 has '1.5 kg'"),
        (small(y=["won", "lost"] * 12), {}, "holds text.*'event'"),
        (small(y=pd.date_range("2020-01-01", periods=24)), {}, "holds dates"),
        (small(), {"covariates": ["age"]}, "no column 'age'"),
        (small(), {"covariates": ["y"]}, "'y' is the outcome"),
        (small()[:0], {}, "no rows"),
    ],
)
def test_a_table_that_cannot_answer_gets_the_reason(table, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        StackedEffects(**QUICK).fit(table, "t", "y", **arguments)


@pytest.mark.parametrize(
    ("values", "control"),
    [
        (["Mens E-Mail", "No E-Mail", "Womens E-Mail"], "No E-Mail"),
        (["drug", "placebo"], "placebo"),
        (["coupon", "newsletter", "none"], "none"),
        (["A", "B", "Northern"], "A"),
    ],
)
def test_the_control_arm_is_guessed_from_its_name(values, control):
    assert guess_control(values) == control


def test_features_are_centred_and_only_a_binary_column_keeps_its_unit():
    table = pd.DataFrame({"dose": [1.0, 3.0, 5.0, 7.0], "sex": [1, 2, 2, 2]})
    expected = np.column_stack([np.array([-3, -1, 1, 3]) / 5**0.5, [-0.75, 0.25, 0.25, 0.25]])
    assert Encoding.fit(table, table.columns).encode(table) == pytest.approx(expected)


def test_dates_count_the_same_as_text_and_as_timestamps():
    stamps = pd.DataFrame({"day": pd.date_range("2021-01-01", periods=9)})
    encoding = Encoding.fit(stamps, ["day"])
    expected = (np.arange(9) - 4) / np.arange(9).std()
    assert encoding.encode(stamps.astype("str"))[:, 0] == pytest.approx(expected, abs=1e-6)


def test_an_unseen_category_counts_as_the_average_and_is_reported():
    encoding = Encoding.fit(pd.DataFrame({"town": ["a", "b", "c"] * 5}), ["town"])
    new = pd.DataFrame({"town": ["z", "a"]})
    assert encoding.encode(new) == pytest.approx(np.array([[0, 0, 0], [2, -1, -1]]) / 3)
    assert "1 of 2 rows" in encoding.surprises(new)[0]


def test_scoring_names_a_missing_covariate():
    with pytest.raises(InputError, match="trained with 'y'"):
        Encoding.fit(small(), ["y"]).encode(small()[["t"]])


def test_disguises_are_flagged_and_honest_columns_are_not():
    rng = np.random.default_rng(0)
    age, before, noise = rng.normal(size=(3, 600))
    treated = rng.logistic(size=600) < age
    outcome = age + treated + noise
    table = pd.DataFrame(
        {
            "t": treated,
            "y": outcome,
            "age": age,
            "town": rng.choice(list("abc"), 600),
            "id": rng.permutation(600),
            "growth": np.exp(outcome),
            "before": before,
            "after": before + outcome,
            "pills": treated * rng.integers(1, 9, 600),
        }
    )
    found = find_suspects(table, split_arms(table, "t", "y"), table.columns[2:])
    assert list(found) == ["id", "growth", "before", "after", "pills"]
