"""The sparse, factored scores against dense and obvious ones."""

import numpy as np
import pytest
import torch
from scipy.special import expit

from engine.recommendation.baselines import neighbour_weights
from engine.recommendation.graph_networks import LightGCN, PublishedNetwork
from engine.recommendation.history_network import HistoryNetwork
from engine.recommendation.linear import Recipe, fit_linear
from engine.recommendation.matrices import tf_idf
from engine.recommendation.settings import KGCRSettings
from tests.recommendation.logs import random_log, shelves

LOG = random_log()
X, K = LOG.liked.toarray().astype(float), LOG.catalogue.links.toarray().astype(float)
USERS, ITEMS = X.shape
EVERYONE = np.arange(USERS)


def close(expected, tolerance=1e-4):
    return pytest.approx(expected, abs=tolerance)


def convolution(edges):
    return edges / np.sqrt(np.outer(edges.sum(1), edges.sum(0)))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def trained(kind, **settings):
    network = kind(LOG, KGCRSettings(dimension=4, **settings), torch.device("cpu"))
    network.show(LOG)
    for _ in range(3):
        list(network.epoch())
    return network


def test_facts_are_weighted_by_rarity():
    expected = unit(K * np.log((ITEMS + 1) / K.sum(0)))
    assert tf_idf(LOG.catalogue.links).toarray() == close(expected)


def test_ease_is_a_ridge_regression_of_each_item_on_the_others():
    recipe = Recipe(ridge=3, popularity_ridge=0.5, facts=4)
    users = X * (X.sum(1, keepdims=True) / X.sum(1).mean()) ** -0.25
    rows = np.vstack([users, 2 * tf_idf(LOG.catalogue.links).toarray().T])
    weights = np.zeros((ITEMS, ITEMS))
    for item in range(ITEMS):
        others = np.arange(ITEMS) != item
        gram = rows[:, others].T @ rows[:, others] + np.diag(3 + 0.5 * X.sum(0)[others])
        weights[others, item] = np.linalg.solve(gram, rows[:, others].T @ rows[:, item])
    assert fit_linear(LOG, recipe).scores(LOG.liked) == close(X @ weights, 1e-3)


def test_pairs_outside_the_popular_head_get_the_first_term_of_the_series():
    linear = fit_linear(LOG, Recipe(3, popularity_ridge=0, facts=0, damping=0), head_size=5)
    gram = X.T @ X
    weights = 0.5 * gram / (gram.diagonal() + 3)[:, None]
    weights[np.ix_(linear.head, linear.head)] = linear.weights
    assert X.sum(0)[linear.head].min() >= np.delete(X.sum(0), linear.head).max()
    assert linear.scores(LOG.liked) == close(X @ weights)


def test_item_knn_keeps_each_items_nearest_by_shrunk_cosine():
    similar = X.T @ X / (np.sqrt(np.outer(X.sum(0), X.sum(0))) + 2) * (1 - np.eye(ITEMS))
    found = neighbour_weights(LOG, shrink=2, neighbours=3).toarray()
    assert found == close(similar * (found > 0))
    assert found.sum(1) == close(np.sort(similar)[:, -3:].sum(1))


def test_light_gcn_scores_as_pygs_does():
    from torch_geometric.nn import LightGCN as Peer

    network, peer = trained(LightGCN), Peer(USERS + ITEMS, 4, num_layers=3)
    peer.embedding.weight.data = network.nodes.data
    likes = torch.as_tensor(np.argwhere(X).T + np.array([[0], [USERS]]))
    final = peer.get_embedding(torch.cat([likes, likes.flip(0)], 1)).detach().numpy()
    assert network.score()(LOG.liked, EVERYONE) == close(final[:USERS] @ final[USERS:].T)


def test_the_published_variant_equals_convolutions_on_the_full_user_attribute_graph():
    network = trained(PublishedNetwork)
    own, attributes = network.own.detach().numpy(), network.attributes.detach().numpy()
    attributes = attributes + convolution(K).T @ own[USERS:]
    items = own[USERS:] + convolution(K) @ attributes
    users = own[:USERS] + convolution(X @ K) @ attributes
    mean = X @ K @ attributes / (X @ K).sum(1, keepdims=True)
    parts = network.scorer().parts(LOG.liked, EVERYONE)
    assert parts.preference == close(users @ items.T)
    assert parts.gate == close(expit(mean @ items.T))


@pytest.mark.parametrize("backdoor", [True, False])
def test_the_recommended_variant_scores_as_its_equations_say(backdoor):
    network = trained(HistoryNetwork, backdoor=backdoor)
    candidate, remembered, own = network.average_items.numpy().transpose(1, 0, 2)
    described = tf_idf(LOG.catalogue.links) @ network.average_attributes.numpy()
    items, counts = own + backdoor * described, np.log1p(X.sum(0))
    exposure = 0.25 * (counts - (X @ counts).sum() / X.sum())
    parts = network.scorer().parts(LOG.liked, EVERYONE)
    assert parts.collaborative == close(unit(X @ remembered) @ unit(candidate).T / 0.4)
    assert parts.preference == close(unit(X @ items) @ unit(items).T / 0.2 + exposure)
    assert parts.gate == close(expit(X @ described / X.sum(1, keepdims=True) @ unit(items).T))


@pytest.mark.parametrize("variant", ["recommended", "published"])
def test_tie_is_te_minus_nde_computed_the_long_way(variant):
    model = shelves(variant=variant)
    log, scorer = model.log_, model.scorer_
    _, u, a = scorer.embeddings.of_users(log.liked, np.arange(len(log.users)))
    lists = {t: model.recommend([log.users[5]], 30, t).set_index("item")["score"] for t in (0, 1)}
    found = model.explain(log.users[5], lists[0].index)

    def score(preferences, attributes, item):
        """S(u, i, a), with g averaged over the users in `preferences`."""
        [place] = log.catalogue.find([item])
        i = scorer.embeddings.items[1, place]
        g = np.mean([each @ i + scorer.exposure[place] for each in preferences])
        return g * expit(attributes @ i)

    for item, row in found.iterrows():
        total = score([u[5]], a[5], item) - score(u, a.mean(0), item)
        direct = score(u, a[5], item) - score(u, a.mean(0), item)
        effects = row[["total_effect", "direct_effect", "indirect_effect"]].tolist()
        assert effects == close([total, direct, total - direct])
        assert lists[1][item] == close(row["collaborative"] + total - direct)
        assert lists[0][item] == close(row[["collaborative", "preference", "short_cut"]].sum())
    assert found["direct_effect"].abs().max() > 1e-3
