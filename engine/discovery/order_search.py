"""The compiled core of the network search: family scores, best parents, and moves in an order."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.compiled import compiled
from engine.discovery.grouping import merge_rows, x_log_x

MOST_FAMILY_CELLS = 2**20
MOST_MERGED = 128  # A family with more parent configurations than this is scored unmerged.
_GAIN = 1e-6


class Problem(NamedTuple):
    """The data and the rules of one search. Variables are numbered."""

    codes: np.ndarray  # uint8; a row for each variable, and a column for each distinct table row
    weights: np.ndarray  # How often each distinct row occurs.
    sizes: np.ndarray  # How many values each variable has.
    prices: np.ndarray  # ½ ln n for each parameter, then the price of each parent.
    log_groupings: np.ndarray  # [q, k] is the price of naming k groups among q configurations.
    candidates: np.ndarray  # [child] lists its possible parents, and ends at the first -1.
    required: np.ndarray  # [child] lists its required parents, likewise.
    max_parents: int
    tokens: np.ndarray  # Random bits: a family's key is the XOR of its members' tokens.
    keys: np.ndarray  # A direct-mapped cache of family scores.
    scores: np.ndarray


@compiled
def family_score(problem: Problem, child: int, parents: np.ndarray) -> float:
    """max over k of LL − k(b − 1)/2 · ln n − ln S(q, k) − |parents| · ln p.

    The q configurations of the parents are merged greedily into k hidden states.
    """
    codes, weights, width = problem.codes, problem.weights, problem.sizes[child]
    size = width
    for parent in parents:
        size *= problem.sizes[parent]
        if size > MOST_FAMILY_CELLS:
            return -np.inf
    cells, stride = np.empty(len(weights), np.uint32), np.uint32(width)
    for row in range(len(weights)):
        cells[row] = codes[child, row]
    for parent in parents:
        for row in range(len(weights)):
            cells[row] += stride * codes[parent, row]
        stride = np.uint32(stride * problem.sizes[parent])
    flat = np.zeros(size, np.int64)
    for row in range(len(weights)):
        flat[cells[row]] += weights[row]

    counts, seen, fit = np.empty((size // width, width), np.int64), 0, 0.0
    for start in range(0, size, width):
        total = 0
        for value in range(width):
            counts[seen, value] = flat[start + value]
            total += flat[start + value]
            fit += x_log_x(flat[start + value])
        fit -= x_log_x(total)
        seen += total > 0
    price = (width - 1) * problem.prices[0]
    best = fit - seen * price
    if 1 < seen <= MOST_MERGED:
        fits = merge_rows(counts[:seen])[1]
        for states in range(1, seen):
            best = max(best, fits[states] - states * price - problem.log_groupings[seen, states])
    return best - len(parents) * problem.prices[1]


@compiled
def best_parents(problem: Problem, child: int, places: np.ndarray, parents: np.ndarray) -> float:
    """Add or drop the parent that gains most, among earlier `places`, until none gains.

    Returns the score, and leaves the parents in `parents`, ended by -1.
    """
    keys, scores, tokens = problem.keys, problem.scores, problem.tokens
    candidates = problem.candidates[child]
    key, count = tokens[len(places) + child], 0
    while problem.required[child, count] >= 0:
        parents[count] = problem.required[child, count]
        key ^= tokens[parents[count]]
        count += 1
    slot = key & (len(keys) - 1)
    if keys[slot] != key:
        keys[slot], scores[slot] = key, family_score(problem, child, parents[:count])
    score = scores[slot]

    while True:
        chosen, chosen_at, best = -1, 0, score + _GAIN
        for candidate in candidates:
            if candidate < 0:
                break
            at = 0
            while at < count and parents[at] != candidate:
                at += 1
            if places[candidate] > places[child] or at == count >= problem.max_parents:
                continue
            trial = key ^ tokens[candidate]
            slot = trial & (len(keys) - 1)
            if keys[slot] != trial:
                if at < count:
                    parents[at], parents[count - 1], at = parents[count - 1], candidate, count - 1
                parents[count] = candidate
                members = parents[: count - 1 if at < count else count + 1]
                keys[slot], scores[slot] = trial, family_score(problem, child, members)
            if scores[slot] > best:
                chosen, best = candidate, scores[slot]
        if chosen < 0:
            parents[count] = -1
            return score
        while chosen_at < count and parents[chosen_at] != chosen:
            chosen_at += 1
        if chosen_at < count:
            count -= 1
            parents[chosen_at] = parents[count]
        else:
            parents[count] = chosen
            count += 1
        key, score = key ^ tokens[chosen], best


@compiled
def move_variable(
    problem: Problem,
    order: np.ndarray,
    moved: int,
    before: np.ndarray,
    is_candidate: np.ndarray,
    parents: np.ndarray,
) -> bool:
    """Put `moved` at its best place in `order`, where before[u, v] keeps u ahead of v."""
    size = len(order)
    others, places = np.empty(size, np.int64), np.empty(size, np.int64)
    home, first, last, count = 0, 0, size - 1, 0
    for variable in order:
        if variable == moved:
            home = count
            continue
        others[count], places[variable] = variable, 2 * count + 1
        if before[variable, moved]:
            first = count + 1
        if before[moved, variable] and count < last:
            last = count
        count += 1

    best, best_total, home_total, own, lost = home, -math.inf, 0.0, 0.0, 0.0
    for place in range(first, last + 1):
        passed = others[place - 1] if place > first else moved
        if is_candidate[moved, passed]:
            places[moved] = 2 * place - 2
            lost += best_parents(problem, passed, places, parents)
            places[moved] = 2 * place
            lost -= best_parents(problem, passed, places, parents)
        places[moved] = 2 * place
        if place == first or is_candidate[passed, moved]:
            own = best_parents(problem, moved, places, parents)
        if own - lost > best_total:
            best, best_total = place, own - lost
        if place == home:
            home_total = own - lost
    if best_total < home_total + _GAIN:
        return False
    for place in range(size):
        order[place] = moved if place == best else others[place - (place > best)]
    return True
