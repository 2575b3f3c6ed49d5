"""The trees, formulas and curves that the stack is built from."""

import numpy as np
import pytest
from scipy.special import expit

from engine.core.progress import silent
from engine.effects.learners.curve import fit_curve
from engine.effects.learners.search import fit_formula, step_gains
from engine.effects.learners.task import Grid, Task
from engine.effects.learners.trees import Booster, Style, boost_folds


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def normal_features(rng, rows=2_000, width=4):
    return rng.normal(size=(rows, width)).astype(np.float32)


def test_a_forest_answers_as_a_walk_down_each_tree_does(rng):
    x = normal_features(rng, 300)
    task = Task.plain(x[:, 0] * x[:, 1], logistic=False)
    rows, held = np.arange(260), np.arange(260, 300)
    booster = Booster(Grid.of(x), task, rows, held, np.zeros(300), Style(depth=3), rng)
    booster.grow(6)
    forest, new = booster.forest(6), x[held]

    def walk(row, tree):
        node = 0
        while node < 7:
            node = 2 * node + 1 + int(row[forest.split_on[tree, node]] > forest.cuts[tree, node])
        return forest.leaves[tree, node - 7]

    slow = [sum(walk(row, tree) for tree in range(6)) for row in new]
    assert np.ptp(slow) > 0 and forest(new) == pytest.approx(slow, abs=1e-5)
    assert booster.held_score == pytest.approx(slow, abs=1e-5)


def test_step_gains_equal_the_fall_in_weighted_error_at_every_cut(rng):
    x = rng.integers(0, 6, (200, 2)).astype(np.float32)
    y, weight = (x[:, 0] > 2) + rng.normal(size=200), rng.uniform(0.2, 2, 200)

    def error(rows):
        return weight[rows] @ (y[rows] - np.average(y[rows], weights=weight[rows])) ** 2

    whole = error(np.ones(200, bool))
    slow = [[whole - error(c <= cut) - error(c > cut) for cut in range(5)] for c in x.T]
    found = step_gains(Grid.of(x), Task(y, weight), least=0.01)[:, :5]
    assert found == pytest.approx(np.array(slow) / (whole / 200), rel=1e-4)


def test_boosting_learns_a_step_on_held_out_rows(rng):
    x, folds = normal_features(rng), np.arange(2_000) % 5
    truth = 2.0 * ((x[:, 0] > 0) & (x[:, 1] > 0))
    task = Task.plain(truth + 0.5 * rng.normal(size=2_000), logistic=False)
    forests = boost_folds(Grid.of(x), task, folds, [np.zeros(2_000)] * 5, Style(), rng, silent)
    assert np.std(forests[0](x[folds == 0]) - truth[folds == 0]) < 0.3 * truth.std()


def test_a_formula_finds_a_product_that_neither_column_shows_alone(rng):
    x = normal_features(rng)
    task = Task.plain(x[:, 0] + 2 * x[:, 1] * x[:, 2] + rng.normal(size=2_000), logistic=False)
    formula = fit_formula(Grid.of(x), task, np.arange(2_000), rng)
    assert {tuple(factor.column for factor in term) for term in formula.terms} == {(1, 2)}
    assert np.std(formula(x) - x[:, 0] - 2 * x[:, 1] * x[:, 2]) < 0.15


def test_a_formula_finds_nothing_in_noise(rng):
    x, task = normal_features(rng, width=20), Task.plain(rng.normal(size=2_000), logistic=False)
    formula = fit_formula(Grid.of(x), task, np.arange(2_000), rng)
    assert not formula.terms and formula(x).std() < 0.06


def test_a_logistic_formula_recovers_its_log_odds(rng):
    x = normal_features(rng, 8_000, 2)
    task = Task.plain(rng.random(8_000) < expit(-1 + x @ [1.5, -0.5]), logistic=True)
    formula = fit_formula(Grid.of(x), task, np.arange(8_000), rng)
    assert (formula.intercept, *formula.slopes) == pytest.approx((-1, 1.5, -0.5), abs=0.1)


@pytest.mark.parametrize("link", [np.exp, np.positive])
def test_a_curve_follows_growth_and_a_straight_line_alike(rng, link):
    x = normal_features(rng)
    truth = link(x @ [0.5, 0.4, 0, 0])
    curve = fit_curve(x, truth + 0.3 * rng.normal(size=2_000))
    assert np.std(curve(x) - truth) < 0.05
