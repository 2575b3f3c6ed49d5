"""The hand-written layers and losses, against torch's and PyG's own."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from engine import Gem
from engine.explanation.autoencoder import reconstruction_error
from engine.explanation.batches import CPU
from engine.explanation.layers import max_pool, unit_relu
from engine.explanation.peers import Peers
from tests.explanation.sets import QUICK, every_scene, one_graph, random_graphs

OWNER = torch.tensor([0, 0, 0, 2, 2])


def stock_pool(rows):
    index = OWNER[:, None].expand_as(rows)
    return rows.new_zeros(3, 4).scatter_reduce(0, index, rows, "amax", include_self=False)


@pytest.mark.parametrize(
    ("ours", "stock"),
    [
        (unit_relu, lambda rows: functional.normalize(rows).relu()),
        (lambda rows: max_pool(rows, OWNER, 3), stock_pool),
    ],
)
def test_values_and_gradients_are_autograds(ours, stock):
    values = np.random.default_rng(0).normal(size=(4, 4))[[0, 1, 1, 2, 3]]
    rows = torch.tensor(values, requires_grad=True)
    torch.testing.assert_close(ours(rows), stock(rows))
    gradients = [torch.autograd.grad(f(rows).sin().sum(), rows)[0] for f in (ours, stock)]
    torch.testing.assert_close(*gradients)


def test_the_reconstruction_error_is_that_of_the_dense_matrices():
    scenes = every_scene(one_graph([(0, 1), (1, 1), (1, 2), (0, 3)], 5))
    codes = torch.tensor(np.random.default_rng(0).normal(size=(5, 3)))
    weights = torch.tensor([0.5, 0.0, 2.0, 0.25], dtype=torch.float64)
    wanted = torch.zeros(5, 5, dtype=torch.float64)
    low, high = scenes.edges.T
    wanted[low, high] = wanted[high, low] = weights
    expected = (codes @ codes.T - wanted - torch.eye(5)).square().mean()
    torch.testing.assert_close(reconstruction_error(codes, scenes, weights), expected)


@pytest.mark.parametrize("task", ["graph", "node"])
def test_the_peers_are_given_the_very_model_that_gem_explains(task):
    graphs = random_graphs(50, task=task)  # Large enough for the sparse product.
    gem = Gem(**QUICK).fit(graphs)
    peers, expected = Peers(gem.target_, graphs), gem.predict_proba(graphs).to_numpy()
    for case in range(20):
        with torch.no_grad():
            found = peers.module(**peers.inputs(case)[2]).softmax(1)[0]
        np.testing.assert_allclose(found, expected[case], atol=1e-5)


@pytest.mark.parametrize("task", ["graph", "node"])
def test_one_small_case_gets_the_answers_that_torch_gives(task):
    graphs = random_graphs(50, task=task)
    gem = Gem(**QUICK).fit(graphs)
    for case in range(10):
        scene = gem.scenes(graphs, np.array([case]))
        found = gem.target(scene)
        # Outside inference mode, the layers run in torch.
        logits = gem.target_.network.on_scenes(scene, CPU)
        np.testing.assert_allclose(found, logits.softmax(1), atol=1e-5)
        weights = gem._explainer(scene, found, CPU).sigmoid()
        np.testing.assert_allclose(gem.weigh(scene, found), weights, atol=1e-5)
