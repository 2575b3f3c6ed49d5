"""Slow, obvious versions of the mathematics."""

import itertools
import math

import numpy as np


def partitions(size):
    """Every grouping of `size` values, each once."""
    found = [[0]]
    for _ in range(size - 1):
        found = [[*states, state] for states in found for state in range(max(states) + 2)]
    return [np.array(states) for states in found]


def blocks(counts, states):
    return [counts[states == state].sum(axis=0) for state in sorted(set(states))]


def log_likelihood(rows):
    return sum(n * math.log(n / sum(row)) for row in rows for n in row if n)


def bic(counts, states):
    """The paper's equation, term by term."""
    (a, b), k = counts.shape, len(set(states))
    fit = log_likelihood([counts.sum(axis=1)]) + log_likelihood(blocks(counts, states))
    return fit - (a - 1 + k * (b - 1)) / 2 * math.log(counts.sum())


def log_dirichlet_multinomial(row, alpha):
    cells = sum(math.lgamma(n + a) - math.lgamma(a) for n, a in zip(row, alpha, strict=True))
    return cells + math.lgamma(sum(alpha)) - math.lgamma(sum(row) + sum(alpha))


def evidence_by_prior(counts, states):
    """For each prior, its weight times the grouping's evidence against independence, as a log."""
    totals, width = counts.sum(axis=0), counts.shape[1]
    shape = width * (totals + 1) / (totals.sum() + width)
    priors = [(0.95, np.ones(width)), *((0.0125, s * shape) for s in (0.25, 1, 4, 16))]
    return [
        math.log(weight)
        + sum(log_dirichlet_multinomial(row, alpha) for row in blocks(counts, states))
        - log_dirichlet_multinomial(totals, alpha)
        for weight, alpha in priors
    ]


def direct_evidence(counts):
    """The mean over numbers of states of the mean over all groupings of that many."""
    means = []
    for size in range(2, len(counts)):
        groupings = [states for states in partitions(len(counts)) if states.max() + 1 == size]
        terms = [term for states in groupings for term in evidence_by_prior(counts, states)]
        means.append(np.logaddexp.reduce(terms) - math.log(len(groupings)))
    return np.logaddexp.reduce(means) - math.log(len(means))


def groups(mapping):
    """A mapping without the numbers of its states."""
    return {frozenset(v for v in mapping if mapping[v] == state) for state in mapping.values()}


def is_acyclic(graph):
    return not np.linalg.matrix_power(graph.astype(int), len(graph)).any()


def colliders(graph):
    return {
        (one, other, child)
        for child in range(len(graph))
        for one, other in itertools.combinations(np.flatnonzero(graph[:, child]), 2)
        if not graph[one, other] and not graph[other, one]
    }


def shared_arrows(graph, known):
    """The arrows of every acyclic graph with the same links, colliders and `known` arrows."""
    edges, shared = np.argwhere(graph), graph.copy()
    for flips in itertools.product([1, -1], repeat=len(edges)):
        other = np.zeros_like(graph)
        for edge, flip in zip(edges, flips, strict=True):
            other[tuple(edge[::flip])] = True
        agrees = not (graph & known & ~other).any()
        if agrees and is_acyclic(other) and colliders(other) == colliders(graph):
            shared &= other
    return shared
