"""The batched teachers, against loops that ask about one graph at a time."""

import itertools
import math

import numpy as np
import pytest

from engine.explanation import walkthrough
from engine.explanation.distillation import distil
from engine.explanation.groups import group_edges
from engine.explanation.scenes import Scenes
from engine.explanation.teacher import eliminate, granger, shapley
from engine.explanation.worlds import molecules
from tests.explanation.sets import every_scene, random_graphs

FIRST = np.zeros(8, np.int64)


def chance_of(rows):
    """An arbitrary model, in which every pair of edges interacts."""
    values = np.sin(1.0 + 3.7 * np.array(list(rows)))
    return 1 / (1 + math.exp(-values.sum() - 0.3 * values.sum() ** 2 + 0.5))


def ask(scenes):
    chances = np.array(
        [chance_of(rows) for rows in np.split(scenes.rows, scenes.edge_starts[1:-1])]
    )
    return np.column_stack([chances, 1 - chances])


def rows_by_scene(scenes):
    return [set(rows.tolist()) for rows in np.split(scenes.rows, scenes.edge_starts[1:-1])]


@pytest.fixture
def scenes():
    return every_scene(random_graphs(8, most_nodes=5))


def test_a_granger_contribution_is_the_loss_without_the_edge_minus_the_loss_with_it(scenes):
    expected = [
        math.log(chance_of(rows)) - math.log(chance_of(rows - {row}))
        for rows in rows_by_scene(scenes)
        for row in sorted(rows)
    ]
    found = granger(ask, scenes, FIRST, group_edges(scenes, "none"))
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_sampled_shapley_values_approach_the_mean_over_all_orders(scenes):
    exact = np.zeros(len(scenes.rows))
    for rows in rows_by_scene(scenes):
        for row, size in itertools.product(rows, range(len(rows))):
            for before in itertools.combinations(rows - {row}, size):
                gain = chance_of([*before, row]) - chance_of(before)
                exact[row] += gain / len(rows) / math.comb(len(rows) - 1, size)
    found = shapley(ask, scenes, FIRST, group_edges(scenes, "none"), 200, np.random.default_rng(0))
    assert np.abs(exact).max() > 0.2
    np.testing.assert_allclose(found, exact, atol=0.03)


def test_shapley_values_add_up_to_the_whole_gain_even_when_edges_join_in_blocks():
    scenes = every_scene(random_graphs(8, most_nodes=16))
    assert scenes.edge_counts.max() > 32
    found = shapley(ask, scenes, FIRST, group_edges(scenes, "none"), 1, np.random.default_rng(0))
    gains = [chance_of(rows) - chance_of([]) for rows in rows_by_scene(scenes)]
    np.testing.assert_allclose(np.bincount(scenes.edge_scene, found, 8), gains, atol=1e-12)


def test_elimination_drops_the_least_needed_edge_again_and_again(scenes):
    expected = np.zeros(len(scenes.rows), int)
    for rows in rows_by_scene(scenes):
        while rows:
            spare = max(sorted(rows), key=lambda row: chance_of(rows - {row}))
            rows.remove(spare)
            expected[spare] = len(rows)
    assert eliminate(ask, scenes, FIRST, group_edges(scenes, "none")).tolist() == expected.tolist()


def test_distillation_follows_the_papers_steps():
    scenes, k = every_scene(random_graphs(8, most_nodes=8)), 2

    def rise(rows, row):
        return math.log(chance_of(rows)) - math.log(chance_of(rows - {row}))

    expected = np.zeros(len(scenes.rows))
    for rows in rows_by_scene(scenes):
        left = set(sorted(rows, key=lambda row: -rise(rows, row))[: max(len(rows) // 2, 2 * k)])
        needed = {}
        for row in sorted(left, key=lambda row: rise(left, row)):
            if rise(left, row) > 1e-6:
                needed[row] = rise(left, row)
            else:
                left.remove(row)
        for row in sorted(needed, key=needed.get)[-k:]:
            expected[row] = needed[row]
    found = distil(ask, scenes, FIRST, group_edges(scenes, "none"), k, connected=False)
    assert (expected > 0).sum() > 5
    np.testing.assert_allclose(found.weights, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("causes", "removal", "finds"),
    [
        ("one NO₂", "one at a time", True),
        ("two NO₂", "one at a time", False),
        ("two NO₂", "alike together", True),
        ("NO₂ and NH₂", "alike together", False),
        ("NO₂ and NH₂", "in random orders", True),
    ],
)
def test_causes_that_back_each_other_up_need_groups_or_random_orders(causes, removal, finds):
    graphs, scores = walkthrough.lesson(causes, removal)
    assert (scores > 0).tolist() == (graphs.true_edges & finds).tolist()


def test_a_ring_is_one_group_and_each_other_bond_its_own():
    graphs = molecules([["nitro"], ["fluoro"]], causes=[])
    groups = group_edges(Scenes.of_graphs(graphs, np.arange(2)), "rings")
    assert groups.counts.tolist() == [4, 2]
    assert sorted(np.bincount(groups.of_edge)) == [1, 1, 1, 1, 6, 6]
