"""The kernels and the ridge solvers against slow, obvious versions."""

from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from engine import KerGIN
from engine.classification import ridge
from engine.classification.counting import Counting
from engine.classification.gram import gram
from engine.classification.published import KernelRows
from engine.classification.settings import KerGINSettings
from engine.classification.steps import wl_steps
from engine.classification.worlds import look_alikes
from engine.nn.colours import scramble
from tests.classification.sets import from_networks, labelled_paths, random_graphs, seeds


def slow_wl(graph, rounds, labelled=True):
    """A graph's colours as nested tuples."""
    near = [[] for _ in range(graph.n_nodes)]
    for (a, b), label in zip(graph.edges, graph.edge_labels, strict=True):
        for here, there in {(a, b), (b, a)}:
            near[here].append((there, label if labelled else ""))
    colours = list(graph.node_labels) if labelled else [""] * graph.n_nodes
    counts = Counter(colours)
    for _ in range(rounds):
        colours = [
            (own, tuple(sorted((colours[node], label) for node, label in others)))
            for own, others in zip(colours, near, strict=True)
        ]
        counts.update(colours)
    return counts


def slow_paths(graph, depth):
    network = nx.from_scipy_sparse_array(graph.adjacency())
    return Counter(
        (graph.node_labels[a], graph.node_labels[b], length)
        for a, lengths in nx.all_pairs_shortest_path_length(network, depth)
        for b, length in lengths.items()
    )


def slow_walks(graph, depth):
    counts, matrix = Counter(), graph.adjacency().toarray()
    for length, (a, b) in product(range(depth + 1), np.ndindex(matrix.shape)):
        power = np.linalg.matrix_power(matrix, length)
        counts[graph.node_labels[a], graph.node_labels[b], length] += power[a, b]
    return counts


def each(graphs, count, *arguments):
    return [count(graphs[[index]], *arguments) for index in range(len(graphs))]


def dot_products(left, right):
    return np.array([[sum(a[key] * b[key] for key in a) for b in right] for a in left], float)


@pytest.mark.parametrize(
    ("kernel", "slow"),
    [("wl", slow_wl), ("shortest_path", slow_paths), ("random_walk", slow_walks)],
)
def test_each_kernel_counts_what_its_definition_says(kernel, slow):
    graphs = random_graphs(14)
    counts, expected = Counting(kernel, 3, True, True)(graphs).counts, each(graphs, slow, 3)
    np.testing.assert_array_equal((counts @ counts.T).toarray(), dot_products(expected, expected))


def test_the_hash_is_splitmix64_because_model_files_depend_on_it():
    assert scramble(np.zeros(1, np.uint64))[0] == 0xE220A8397B1DCDAF  # Its published first output.


@given(seeds)
def test_gram_equals_the_dense_product_with_both_common_and_rare_columns(seed):
    rng = np.random.default_rng(seed)
    dense = (rng.random((90, 60)) < np.geomspace(0.01, 1, 60)) * rng.integers(1, 5, (90, 60))
    matrix = sparse.csr_array(dense.astype(np.float32))
    np.testing.assert_array_equal(gram(matrix), dense @ dense.T)
    np.testing.assert_array_equal(gram(matrix, matrix[:40]), dense @ dense[:40].T)


def test_similarity_is_the_normalised_intersection_and_counts_unseen_colours():
    train, new = random_graphs(20), random_graphs(8, seed=50)
    branch = KerGIN(branches="structure", depth=2).fit(train).model_.structure
    expected = [
        [(a & b).total() / max(np.sqrt(a.total() * b.total()), 1) for b in each(train, slow_wl, 2)]
        for a in each(new, slow_wl, 2)
    ]
    np.testing.assert_allclose(branch.similarity(new), expected, atol=1e-6)


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    features = ((rng.random((30, 50)) < 0.2) / 3).astype(np.float32)
    return features, rng.normal(size=(30, 2))


def refitted_without(kernel, targets, folds, penalty):
    scores = np.empty_like(targets)
    for fold in set(folds):
        kept, out = folds != fold, folds == fold
        shifted = kernel[np.ix_(kept, kept)] + penalty * np.eye(kept.sum())
        scores[out] = kernel[np.ix_(out, kept)] @ np.linalg.solve(shifted, targets[kept])
    return scores


def test_leave_one_out_in_closed_form_equals_refitting(problem):
    features, targets = problem
    kernel = features @ features.T
    found = ridge.exact(kernel, targets, 0.3)
    expected = refitted_without(kernel, targets, np.arange(30), 0.3)
    np.testing.assert_allclose(found.left_out, expected, atol=1e-4)
    np.testing.assert_allclose((kernel + 0.3 * np.eye(30)) @ found.duals, targets, atol=1e-4)


def test_nystrom_is_ridge_on_the_approximate_kernel(problem):
    features, targets = problem
    landmarks = np.array([3, 1, 20, 7, 9, 12])
    columns = (features @ features[landmarks].T).astype(float)
    kernel = columns @ np.linalg.pinv(columns[landmarks]) @ columns.T
    found = ridge.nystrom(columns, landmarks)(targets, 0.3)
    expected = refitted_without(kernel, targets, np.arange(30), 0.3)
    np.testing.assert_allclose(found.left_out, expected, atol=1e-6)
    fitted = kernel @ np.linalg.solve(kernel + 0.3 * np.eye(30), targets)
    np.testing.assert_allclose(columns @ found.duals[landmarks], fitted, atol=1e-6)


def test_conjugate_gradients_reach_the_exact_solution_and_keep_folds_out(problem):
    shared, targets = problem
    features = np.hstack([shared, np.eye(30, 10, dtype=np.float32)])  # Patterns of one graph only.
    kernel, folds = features @ features.T, np.arange(30) % ridge.FOLDS
    found = ridge.iterate(sparse.csr_array(features), folds, lambda: None, targets, 0.3)
    np.testing.assert_allclose(found.duals, ridge.exact(kernel, targets, 0.3).duals, atol=0.03)
    expected = refitted_without(kernel, targets, folds, 0.3)
    np.testing.assert_allclose(found.left_out, expected, atol=0.01)


@pytest.mark.parametrize("limit", ["MOST_FOR_GRID", "MOST_FOR_EXACT"])
def test_the_solvers_for_large_sets_learn_the_same_rule(monkeypatch, limit):
    monkeypatch.setattr(ridge, limit, 10)
    graphs = labelled_paths(90)
    model = KerGIN(branches="structure").fit(graphs[:70])
    assert (model.predict(graphs[70:]) == graphs[70:].classes).all()


def test_published_rows_at_full_rank_are_the_unlabelled_kernel_scaled_to_0_and_1():
    graphs = labelled_paths(12)
    rows = KernelRows.fit(graphs, KerGINSettings(rank=12), np.random.default_rng(0))(graphs)
    counts = each(graphs, slow_wl, 3, False)
    kernel = np.sort(dot_products(counts, counts))
    expected = (kernel - kernel[:, :1]) / (kernel[:, -1:] - kernel[:, :1])
    np.testing.assert_allclose(np.sort(rows), expected, atol=1e-5)


def test_steps_match_arithmetic_by_hand():
    # A path has 2 ends and 2 middles; a star has 3 ends and a hub. All start as one colour.
    first, second = wl_steps(from_networks([nx.path_graph(4), nx.star_graph(3)]), 1)
    assert (first.matched, first.intersection, first.dot_product) == (4, 1, 16)
    assert (second.matched, second.intersection, second.dot_product) == (2, 6 / 8, 16 + 6)
    assert second.counts.tolist() == [[2, 2, 0], [3, 0, 1]]
    assert second.colours.tolist() == [0, 1, 1, 0, 2, 0, 0, 0]


def test_wl_never_tells_the_lessons_look_alikes_apart_but_does_the_third():
    graphs = look_alikes()
    networks = [nx.from_scipy_sparse_array(graphs[[i]].adjacency()) for i in (0, 1)]
    assert not nx.is_isomorphic(*networks)
    assert wl_steps(graphs[[0, 1]], 10)[-1].intersection == 1
    assert wl_steps(graphs[[0, 2]], 5)[-1].intersection < 1
