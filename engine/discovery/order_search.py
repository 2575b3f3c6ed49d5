"""The compiled core of the network search: family scores, best parents, and moves in an order."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.compiled import compiled
from engine.discovery.grouping import merge_rows, x_log_x

MOST_FAMILY_CELLS = 2**20
MOST_MERGED = 128  # A family with more parent configurations than this is scored unmerged.
_SHORTLIST = 3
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
    keys: np.ndarray  # A direct-mapped cache of scores, exact and rough, under different keys.
    scores: np.ndarray


@compiled
def family_score(problem: Problem, child: int, parents: np.ndarray, is_exact: bool) -> float:
    """max over k of LL − k(b − 1)/2 · ln n − ln S(q, k) − |parents| · ln p.

    The q configurations of the parents are merged greedily into k hidden states. Unless
    `is_exact`, nothing is merged, and each configuration is charged about what merging would cost.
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
    if not is_exact:
        return fit - seen * (width + 1) / 2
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
    key, fixed = tokens[len(places) + child], 0
    is_exact = len(places) > 0  # A literal True would have numba compile the scorer twice.
    while problem.required[child, fixed] >= 0:
        parents[fixed] = problem.required[child, fixed]
        key ^= tokens[parents[fixed]]
        fixed += 1
    count, slot = fixed, key & (len(keys) - 1)
    if keys[slot] != key:
        keys[slot], scores[slot] = key, family_score(problem, child, parents[:count], is_exact)
    score = scores[slot]
    shortlist, promise = np.empty(_SHORTLIST + 1, np.int64), np.empty(_SHORTLIST + 1)

    while True:
        # Merging is the slow part, so it is spent only on the most promising additions.
        listed = 0
        for candidate in candidates[: len(candidates) * (count < problem.max_parents)]:
            if candidate < 0:
                break
            is_open = places[candidate] < places[child]
            for at in range(count):
                is_open &= parents[at] != candidate
            if not is_open:
                continue
            trial = key ^ tokens[candidate] ^ tokens[-1]
            slot = trial & (len(keys) - 1)
            if keys[slot] != trial:
                parents[count] = candidate
                rough = family_score(problem, child, parents[: count + 1], not is_exact)
                keys[slot], scores[slot] = trial, rough
            at, listed = listed, min(listed + 1, _SHORTLIST)
            while at and promise[at - 1] < scores[slot]:
                shortlist[at], promise[at], at = shortlist[at - 1], promise[at - 1], at - 1
            shortlist[at], promise[at] = candidate, scores[slot]

        chosen, best = -1, score + _GAIN
        for option in range(listed + count - fixed):
            if option < listed:
                toggled = parents[count] = shortlist[option]
                members = parents[: count + 1]
            else:  # Swap a free parent to the end, and leave it out.
                at = fixed + option - listed
                parents[at], parents[count - 1] = parents[count - 1], parents[at]
                toggled, members = parents[count - 1], parents[: count - 1]
            trial = key ^ tokens[toggled]
            slot = trial & (len(keys) - 1)
            if keys[slot] != trial:
                keys[slot], scores[slot] = trial, family_score(problem, child, members, is_exact)
            if option >= listed:
                parents[count - 1], parents[at] = parents[at], toggled
            if scores[slot] > best:
                chosen, best = toggled, scores[slot]
        if chosen < 0:
            parents[count] = -1
            return score
        at = 0
        while at < count and parents[at] != chosen:
            at += 1
        parents[at] = parents[count - 1] if at < count else chosen
        count += -1 if at < count else 1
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
