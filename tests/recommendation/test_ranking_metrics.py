"""The measures and the splits, against arithmetic by hand."""

from math import log2

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from engine.recommendation import metrics, tradeoff
from engine.recommendation.holdout import Holdout
from engine.recommendation.log import Columns, read_log
from engine.recommendation.worlds import large_log
from tests.recommendation.logs import frame


def matrix(*rows):
    return sparse.csr_array(np.array(rows, np.float32))


LISTS = np.array([[2, 1, 0], [3, 4, -1], [0, 1, 2]])
RELEVANT = matrix([1, 0, 1, 0, 0], [1, 0, 0, 0, 1], [1, 1, 1, 1, 0])


def test_recall_is_the_share_of_relevant_items_found_and_padding_is_no_hit():
    assert metrics.recall(LISTS, RELEVANT).tolist() == [1, 1 / 2, 3 / 4]


def test_ndcg_discounts_by_rank_and_a_full_list_of_hits_scores_one():
    two = 1 + 1 / log2(3)
    assert metrics.ndcg(LISTS, RELEVANT) == pytest.approx([1.5 / two, 1 / log2(3) / two, 1])


def test_coverage_counts_each_listed_item_once():
    assert metrics.coverage(np.array([[2, 1], [2, -1]]), 8) == 2 / 8


def test_the_long_tail_is_the_least_popular_four_fifths():
    assert metrics.long_tail(matrix([1, 1, 0, 0, 1], [0, 1, 0, 0, 0])).tolist() == [1, 0, 1, 1, 1]


def test_overlap_averages_over_the_listed_items_that_have_attributes():
    links = matrix([1, 1, 0], [0, 1, 1], [1, 0, 0], [0, 0, 0])
    attributes = metrics.attributes_of(matrix([1, 0, 0, 0]), links)
    assert metrics.overlap(np.array([[1, 2, 3, -1]]), attributes, links) == (1 / 2 + 1) / 2


def test_the_interval_is_1_96_standard_errors():
    margin = 1.96 * (1 / 3) ** 0.5 / 2
    assert metrics.interval(np.array([0, 0, 1, 1])) == pytest.approx(
        (0.5, 0.5 - margin, 0.5 + margin)
    )


def test_a_seen_item_loses_even_to_a_very_negative_score():
    scores = metrics.hide(np.array([[9, -1e30, 5, 7]]), matrix([1, 0, 0, 1]))
    assert metrics.top_k(scores, 3).tolist() == [[2, 1, -1]]


@pytest.mark.parametrize("columns", [1, 5, 319, 320, 335, 6007])
def test_the_top_k_equals_a_full_sort(columns):
    scores = np.random.default_rng(0).normal(size=(40, columns))
    scores[0, -3:] += 10
    expected = np.argsort(-scores, axis=1)[:, :5]
    assert metrics.top_k(scores, 5).tolist() == expected.tolist()
    assert metrics.top_k(scores, 1).tolist() == expected[:, :1].tolist()


def test_the_penalty_is_read_off_at_the_same_coverage():
    rows = [(tradeoff.PENALTY, 0.2, 0.4), (tradeoff.PENALTY, 0.1, 0.8), (tradeoff.PENALTY, 0, 0.5)]
    curve = pd.DataFrame(rows, columns=["method", "ndcg", "coverage"])
    assert tradeoff.penalty_at(curve, 0.5) == pytest.approx(0.175)
    assert tradeoff.penalty_at(curve, 0.9) is None


def test_the_split_is_72_8_20_and_leaves_every_user_a_like():
    log = read_log(large_log(2000, 300, 20_000, 10)[0], Columns("user_id", "item_id"))
    test = Holdout.for_test(log, 0)
    validation = Holdout.for_validation(test.log, 0)
    sizes = np.array([validation.log.liked.nnz, validation.relevant.nnz, test.relevant.nnz])
    assert sizes / 20_000 == pytest.approx([0.72, 0.08, 0.2], abs=0.005)
    assert validation.log.liked.sum(axis=1).min() >= 1
    assert (test.log.seen[test.users] * test.relevant).nnz == 0


def test_with_times_each_users_latest_rows_are_held_out():
    rows = frame({"u": "abcde", "v": "abcde"})
    days = [1, 9, 3, 4, 5, 8, 2, 3, 4, 5]
    rows["when"] = [f"2024-03-0{day}" for day in days]
    log = read_log(rows, Columns("user_id", "item_id", time="when"))
    assert log.catalogue.ids[Holdout.for_test(log, 0).relevant.indices].tolist() == ["b", "a"]
