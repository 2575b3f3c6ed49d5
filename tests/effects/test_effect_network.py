"""SCI's loss terms against their definitions, and its training."""

import itertools

import numpy as np
import pytest
import torch
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from engine.core.progress import silent
from engine.effects.members import difference
from engine.effects.network import layers, losses
from engine.effects.network.member import NetworkMember, layer_shapes
from engine.effects.network.training import train_network
from engine.effects.sample import Sample
from engine.effects.settings import EffectSettings
from engine.nn.runtime import repeatable


def unit(codes):
    return codes / np.linalg.norm(codes, axis=-1, keepdims=True)


def slow_mmd(a, b):
    def mean(pairs):
        return np.mean([np.exp(-np.sum((p - q) ** 2)) for p, q in pairs])

    within = mean(itertools.permutations(a, 2)) + mean(itertools.permutations(b, 2))
    return within - 2 * mean(itertools.product(a, b))


def slow_hsic(codes, treated):
    centring = np.eye(len(codes)) - 1 / len(codes)
    kernel = np.exp(-cdist(codes, codes, "sqeuclidean"))
    trace = np.trace(kernel @ centring @ np.outer(treated, treated) @ centring)
    return trace / len(codes) ** 2 / treated.var() ** 2


def random_layers(members):
    shapes, rng = layer_shapes(members, features=3, width=4), np.random.default_rng(0)
    return {name: 0.5 * rng.normal(size=shape) for name, shape in shapes.items()}


def as_tensors(arrays):
    return {name: torch.as_tensor(array) for name, array in arrays.items()}


@pytest.mark.parametrize("variant", ["published", "recommended"])
def test_every_loss_term_equals_its_definition(variant):
    arrays, rng, shares = random_layers(1), np.random.default_rng(1), np.array([0.7, 0.3])
    x, y, t = rng.normal(size=(12, 3)), rng.normal(size=12), np.repeat([0, 1], 6)

    def through(values, copy, *names, last_linear=True):
        for name in names:
            values = values @ arrays[name][0, copy] + arrays[f"{name}_bias"][0, copy]
            if not (last_linear and name == names[-1]):
                values = np.where(values > 0, values, np.expm1(values))
        return values

    codes = [through(x, c, "encoder_in", "encoder_out", last_linear=False) for c in range(3)]
    common, *own = map(unit, codes) if variant == "published" else codes
    factual, pseudo, rebuilt, hsic = np.zeros((4, 2))
    for arm in 0, 1:
        joined, rows = np.hstack([common, own[arm]]), t == arm
        predicted = through(joined, arm, "head_in", "head_hidden", "head_out")[:, 0]
        factual[arm] = np.mean((predicted - y)[rows] ** 2)
        pseudo[arm] = np.mean((through(own[arm], arm, "pseudo")[:, 0] - y)[rows] ** 2)
        rebuilt[arm] = np.mean((through(joined, arm, "decoder_in", "decoder_out") - x)[rows] ** 2)
        hsic[arm] = slow_hsic(np.hstack([unit(common), unit(own[arm])]), t)

    batch = map(torch.as_tensor, (x.reshape(1, 2, 6, 3), y.reshape(1, 2, 6), shares))
    found = losses.loss_terms(as_tensors(arrays), *batch, False, EffectSettings(variant=variant))
    assert {name: float(term) for name, term in found.items()} == pytest.approx(
        {
            "factual": factual.sum() if variant == "published" else 2 * factual @ shares,
            "balance": slow_mmd(unit(common)[:6], unit(common)[6:]),
            "pseudo": pseudo.sum(),
            "hsic": hsic.sum(),
            "reconstruction": rebuilt @ shares,
        },
        abs=1e-5,
    )


def test_sinkhorns_cost_is_near_the_best_matchings():
    codes = unit(np.random.default_rng(0).normal(size=(16, 4)) + np.repeat([[0], [1]], 8, axis=0))
    distance = cdist(codes[:8], codes[8:])
    best = distance[linear_sum_assignment(distance)].mean()
    found = float(losses.wasserstein(torch.as_tensor(codes)))
    assert abs(found - best) < 0.3 * (distance.mean() - best)


def test_the_group_lasso_sums_the_length_of_each_features_weights():
    first = torch.zeros(2, 3, 4, 2)
    first[0, 0, 0], first[1, 2, 3] = torch.tensor([3.0, 4.0]), torch.tensor([0.0, -1.0])
    assert float(losses.group_lasso({"encoder_in": first})) == (5 + 1) / 2


@pytest.mark.parametrize("normalised", [False, True])
def test_the_stored_network_answers_as_the_one_that_was_trained(normalised):
    arrays, x = random_layers(5), np.random.default_rng(1).normal(size=(9, 3))
    tensors = as_tensors(arrays)
    codes = layers.encode(tensors, torch.as_tensor(x).expand(5, -1, -1), normalised)
    trained = layers.outcome_scores(tensors, layers.both_arms(codes))[3].T.numpy()
    assert NetworkMember(arrays, normalised, False).predict(x, fold=3) == pytest.approx(trained)


@pytest.mark.parametrize(
    "settings", [{}, {"variant": "published", "balance": "wasserstein"}], ids=["ours", "published"]
)
def test_the_network_alone_learns_a_varying_effect(settings):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1_000, 3)).astype(np.float32)
    treated, truth = rng.logistic(size=1_000) < x[:, 0], 1 + x[:, 1]
    sample = Sample.of(x, treated, x[:, 0] + treated * truth + 0.3 * rng.normal(size=1_000), 0)
    with repeatable(0):
        network, _ = train_network(sample, EffectSettings(steps=150, width=8, **settings), silent)
    effect = sample.scale * difference(network.held_out(x, sample.folds))
    assert np.sqrt(np.mean((effect - truth) ** 2)) < 0.5 * truth.std()
