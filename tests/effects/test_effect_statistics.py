"""The averages, the test of variation and the checks, against slow versions and known truth."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
import pytest

from benchmarks.effects.generated import SHAPES, World, confounded_world
from benchmarks.effects.honesty import judge
from engine.effects.adjustment import Adjustment
from engine.effects.averages import aipw_scores, measure_overlap
from engine.effects.benefit import benefit_rank, effects_by_column, gain_curve, policy_value
from engine.effects.checks import robustness_value
from engine.effects.learners.task import Task
from engine.effects.result import Scores, UsedRows
from engine.effects.sample import Sample, best_for_others
from engine.effects.stacking import simplex_weights
from engine.effects.variation import z_scores


@pytest.fixture
def known():
    """Nuisance models that are simply given, on an outcome in its own units."""
    rng = np.random.default_rng(0)
    chance, outcomes = rng.uniform(0.1, 0.9, 200), rng.normal(size=(200, 2))
    treated, outcome = rng.random(200) < chance, rng.normal(size=200)
    sample = Sample(np.zeros((200, 1)), treated, outcome, False, 0.0, 1.0, np.arange(200) % 5)
    return Adjustment(sample, None, None, None, chance, outcomes)


def used_rows(score, weight=None):
    count = len(score)
    weight = np.ones(count) if weight is None else weight
    position, rank = np.arange(count), (np.arange(count) + 0.5) / count
    scores = Scores(score, weight, np.inf)
    return UsedRows(position, position % 2 == 0, np.full(count, 0.5), score, score, rank, scores)


def test_the_average_is_the_models_gap_plus_each_arms_weighted_residual(known):
    t, y, e, (m0, m1) = (
        known.sample.treated,
        known.sample.outcome,
        known.propensity,
        known.outcomes.T,
    )
    slow = np.mean(m1 - m0) + np.average((y - m1)[t], weights=1 / e[t])
    slow -= np.average((y - m0)[~t], weights=1 / (1 - e[~t]))
    scores = aipw_scores(known)
    margin = 1.96 * scores.score.std(ddof=1) / np.sqrt(200)
    found = dataclasses.astuple(scores.average())
    assert found == pytest.approx((slow, slow - margin, slow + margin), abs=1e-4)


def test_the_effect_on_the_treated_weights_the_controls_by_their_odds(known):
    t, y, e, m0 = known.sample.treated, known.sample.outcome, known.propensity, known.outcomes[:, 0]
    slow = np.mean((y - m0)[t]) - np.average((y - m0)[~t], weights=(e / (1 - e))[~t])
    assert aipw_scores(known, on_treated=True).average().estimate == pytest.approx(slow)


def test_overlap_counts_extreme_and_clipped_chances(known):
    known.propensity[:30] = [0.001] * 10 + [0.03] * 15 + [0.97] * 5
    found = measure_overlap(known)
    assert (found.below, found.above, found.clipped, found.poor) == (0.125, 0.025, 10, True)


def test_the_r_loss_is_a_weighted_regression(known):
    t, y, e, (m0, m1) = (
        known.sample.treated,
        known.sample.outcome,
        known.propensity,
        known.outcomes.T,
    )
    effect = np.linspace(-1, 1, 200)
    slow = np.sum((y - (e * m1 + (1 - e) * m0) - (t - e) * effect) ** 2)
    assert known.residuals().loss(effect) == pytest.approx(slow)


def test_z_follows_its_formula():
    rng = np.random.default_rng(0)
    guess, surprise = rng.normal(size=500), rng.choice([-0.3, 0.7], 500)
    rest = surprise * (1 + guess) + guess * rng.normal(size=500)
    leftover = rest - surprise * (surprise @ rest) / (surprise @ surprise)
    score = (guess - np.average(guess, weights=surprise**2)) * surprise * leftover
    found = z_scores(guess[None], Task(rest / surprise, surprise**2), noise=0)
    assert found == pytest.approx([score.sum() / np.sqrt(score @ score)])


def test_curved_confounding_is_neither_taken_for_variation_nor_left_in_the_average():
    worlds = (confounded_world("quadratic", None, 1_000, seed) for seed in range(2_000, 2_016))
    claimed, covered, _ = np.sum([judge(world) for world in worlds], axis=0)
    assert claimed <= 3 and covered >= 13  # Beyond these 1 time in 100, if all is well.


def test_a_single_event_is_no_evidence_of_variation():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=200), "t": rng.random(200) < 0.5})
    tables = (table.assign(y=1.0 * (table.index == row)) for row in range(8))
    assert not any(judge(World(one, np.zeros(200)))[0] for one in tables)


@pytest.mark.parametrize("shape", SHAPES)
def test_variation_of_each_shape_is_found(shape):
    assert judge(confounded_world("quadratic", shape, 4_000, seed=2_000))[0]


def test_the_stacks_weights_match_a_search_of_the_simplex():
    rng = np.random.default_rng(0)
    errors = rng.normal(size=(3, 300)) * [[1], [1.5], [3]] + rng.normal(size=300)
    grid = [(a, b, 100 - a - b) for a, b in itertools.product(range(101), repeat=2) if a + b <= 100]
    best = grid[np.argmin(((np.array(grid) @ errors) ** 2).sum(axis=1))]
    found = simplex_weights(dict(zip("abc", errors, strict=True)))
    assert [100 * found.get(name, 0) for name in "abc"] == pytest.approx(best, abs=1)


def test_a_fold_has_no_say_in_its_own_stopping_point():
    assert best_for_others(np.array([[0, 2, 2], [9, 1, 1]])).tolist() == [1, 0, 0]


def test_a_confounder_as_strong_as_the_robustness_value_explains_the_whole_estimate():
    rng, share = np.random.default_rng(0), 0.3
    hidden, first, second = rng.normal(size=(3, 200_000))
    treatment = np.sqrt(share) * hidden + np.sqrt(1 - share) * first
    outcome = np.sqrt(share / (1 - share) ** 2) * hidden + second
    slope = treatment @ outcome / (treatment @ treatment)
    rest = outcome - slope * treatment
    assert 1 - second.var() / rest.var() == pytest.approx(share, abs=0.01)
    assert robustness_value(slope * treatment.std() / rest.std()) == pytest.approx(share, abs=0.01)


def test_ranks_are_taken_within_folds_and_among_the_rows_that_count():
    benefit, folds = np.array([9.0, 8, 7, 1, 2]), np.array([0, 0, 0, 1, 1])
    rank = benefit_rank(benefit, np.array([1.0, 0, 1, 1, 1]), folds, seed=0)
    assert rank.tolist() == [0.25, 0.5, 0.75, 0.75, 0.25]


def test_a_policys_value_is_its_benefit_less_its_cost_over_everyone():
    rows = used_rows(np.array([-6.0, -2, 1, 3]))
    assert policy_value(rows, rows.rank < 0.5, sign=-1, cost=1).estimate == (5 + 1) / 4


@pytest.mark.parametrize("cost", [0, 0.7])
def test_every_point_of_the_qini_curve_is_that_policys_value(cost):
    rng = np.random.default_rng(0)
    rows = used_rows(rng.normal(size=300), rng.integers(0, 2, 300).astype(float))
    curve = gain_curve(rows, -1, cost)[["gain", "low", "high"]].to_numpy()
    slow = [policy_value(rows, rows.rank < top / 100, -1, cost) for top in range(101)]
    assert curve == pytest.approx(np.array([dataclasses.astuple(value) for value in slow]))


def test_groups_keep_the_users_values_and_a_group_for_gaps():
    rows = used_rows(np.repeat([1.0, 2, 5], 10))
    table = effects_by_column(rows, pd.Series(np.repeat(["007", "7", None], 10)))
    assert table[["group", "estimate"]].to_numpy().tolist() == [
        ["007", 1],
        ["7", 2],
        ["(blank)", 5],
    ]
