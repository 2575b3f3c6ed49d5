"""A pair's scores and searches, against enumeration and the equations written out."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from engine.discovery import scores
from engine.discovery.grouping import log_gamma, merge_rows, move_rows
from engine.discovery.latent import fit_classes
from engine.discovery.simulation import STRUCTURES, draw_world, teaching_world
from engine.discovery.verdict import judge
from tests.discovery import slow


def small_tables(count, rows=1000):
    rng = np.random.default_rng(0)
    for structure in itertools.islice(itertools.cycle(STRUCTURES[:3]), count):
        yield draw_world(structure, rng, fewest_values=4, most_values=6).sample(rows, rng) + 1


def test_log_gamma_agrees_with_the_library():
    for x in (0.001, 0.5, 1.0, 6.99, 7.0, 123.4, 1e9):
        assert log_gamma(x) == pytest.approx(math.lgamma(x), abs=1e-8, rel=1e-12)


def test_groupings_are_counted_exactly():
    sizes = np.bincount([states.max() + 1 for states in slow.partitions(7)])[1:]
    assert [math.exp(scores.log_groupings(7, k)) for k in range(1, 8)] == pytest.approx(sizes)


def test_a_groupings_score_is_its_equation():
    counts, states = next(small_tables(1))[:4], np.array([0, 1, 0, 2])
    gain = slow.bic(counts, states) - slow.bic(counts, np.zeros(4))
    assert scores.mapping_score(counts, states, "published") == pytest.approx(gain)
    evidence = max(slow.evidence_by_prior(counts, states)) - math.log(6)  # S(4, 3) = 6
    assert scores.mapping_score(counts, states, "recommended") == pytest.approx(evidence)


@pytest.mark.parametrize("rows", [200, 10**6])
def test_each_merge_is_the_one_that_loses_least(rows):
    counts = draw_world("confounded", np.random.default_rng(1)).sample(
        rows, np.random.default_rng(2)
    )
    left, expected = list(counts + 1), []
    while left:
        expected.insert(0, slow.log_likelihood(left))
        options = [
            [left[i] + left[j], *(row for at, row in enumerate(left) if at not in (i, j))]
            for i, j in itertools.combinations(range(len(left)), 2)
        ]
        left = max(options, key=slow.log_likelihood, default=[])
    assert merge_rows(counts + 1)[1][1:] == pytest.approx(expected)


def test_moving_rows_ends_where_no_single_move_gains():
    for counts in small_tables(6):
        alpha, states = np.ones(counts.shape[1]), np.arange(len(counts)) % 3

        def evidence(states, counts=counts, alpha=alpha):
            rows = slow.blocks(counts, states)
            return sum(slow.log_dirichlet_multinomial(row, alpha) for row in rows)

        score, _ = move_rows(counts, states, 3, alpha)
        assert score == pytest.approx(evidence(states))
        for row, state in itertools.product(range(len(counts)), range(3)):
            moved = np.where(np.arange(len(counts)) == row, state, states)
            assert len(set(moved)) < 3 or evidence(moved) < score + 1e-6


def test_the_published_search_finds_the_best_of_all_groupings():
    gaps = []
    for counts in small_tables(60):
        every = [slow.bic(counts, states) for states in slow.partitions(len(counts))]
        found = judge(counts, "published").forward
        assert found.score == pytest.approx(slow.bic(counts, found.states) - every[0], abs=1e-6)
        gaps.append(max(every) - every[0] - found.score)
    assert np.mean(np.array(gaps) < 1e-6) >= 0.95 and max(gaps) < 2


def test_the_evidence_for_a_cause_is_close_to_the_sum_over_all_groupings():
    errors = [
        abs(judge(counts).evidence["x_causes_y"] - slow.direct_evidence(counts))
        for counts in small_tables(30)
    ]
    assert np.median(errors) < 0.1 and max(errors) < 1


def test_the_recommended_mapping_is_the_best_of_all_groupings_of_its_size():
    for counts in small_tables(18):
        found = judge(counts).forward
        rivals = [s for s in slow.partitions(len(counts)) if s.max() + 1 == found.size]
        best = max(max(slow.evidence_by_prior(counts, states)) for states in rivals)
        assert max(slow.evidence_by_prior(counts, found.states)) == pytest.approx(best)


def test_the_test_of_independence_is_pearsons():
    counts = np.array([[12, 7, 9], [8, 15, 6], [10, 9, 14], [3, 4, 5]])
    assert judge(counts).p_value == pytest.approx(chi2_contingency(counts).pvalue)


def test_latent_classes_reproduce_a_confounded_table():
    joint = teaching_world("B").joint
    shares, of_rows, of_columns = fit_classes(joint * 10**6, np.array([0, 1, 0, 1, 2, 2]))
    assert (of_rows.T * shares) @ of_columns == pytest.approx(joint, abs=1e-4)


@pytest.mark.parametrize("transposed", [False, True])
def test_the_named_common_cause_is_in_the_tables_own_order(transposed):
    joint = teaching_world("B").joint.T if transposed else teaching_world("B").joint
    hidden = judge(np.round(joint * 10**5).astype(int)).hidden
    assert len(hidden.shares) == 3
    assert (hidden.of_x.T * hidden.shares) @ hidden.of_y == pytest.approx(joint, abs=3e-4)
