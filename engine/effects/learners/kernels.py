"""The compiled inner loops of the tree and term searches.

A tree is complete and stored as a heap: node i sends a row to 2i + 1, or to 2i + 2 if the row
is above the cut. A node that does not split has the cut `NO_CUT`, which no bin is above.
"""

import numpy as np

from engine.core.compiled import compiled

NO_CUT = 255


@compiled
def histograms(
    bins: np.ndarray,
    parent: np.ndarray,
    residual: np.ndarray,
    curvature: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add parent·residual and parent²·curvature to `sums`, which is columns × bins × 2."""
    for row in range(len(bins)):
        if parent[row] != 0:
            pull, weight = parent[row] * residual[row], parent[row] ** 2 * curvature[row]
            for column in range(bins.shape[1]):
                sums[column, bins[row, column], 0] += pull
                sums[column, bins[row, column], 1] += weight


@compiled
def _best_cut(
    sums: np.ndarray, sizes: np.ndarray, least: float, ridge: float
) -> tuple[int, int, bool]:
    """A node's best column and cut, and whether the side above the cut is the lighter one."""
    pull = weight = 0.0
    for cut in range(sizes[0]):
        pull += sums[0, cut, 0]
        weight += sums[0, cut, 1]
    best, found = pull**2 / (weight + ridge), (0, NO_CUT, True)
    for column in range(len(sizes)):
        low_pull = low = 0.0
        for cut in range(sizes[column] - 1):
            low_pull += sums[column, cut, 0]
            low += sums[column, cut, 1]
            high = weight - low
            if high < least:
                break
            # The two sides' pull² / weight, over a common denominator that saves dividing.
            gain = low_pull**2 * (high + ridge) + (pull - low_pull) ** 2 * (low + ridge)
            both = (low + ridge) * (high + ridge)
            if gain > best * both and low >= least:
                best, found = gain / both, (column, cut, high < low)
    return found


@compiled
def grow_tree(
    bins: np.ndarray,
    columns: np.ndarray,
    sizes: np.ndarray,
    residual: np.ndarray,
    curvature: np.ndarray,
    least: float,
    ridge: float,
    sums: np.ndarray,
    split_on: np.ndarray,
    cuts: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """Fill `split_on`, `cuts` and `leaves` with one Newton tree on the given `columns`.

    `sizes` are those columns' numbers of bins. `sums`, nodes × columns × bins × 2, is scratch.
    Only the lighter child of each node is counted; its sibling is the parent less that.
    """
    inner = len(cuts)
    at = np.zeros(len(bins), np.int64)
    counted = np.ones(2 * inner + 1, np.bool_)
    first = 0
    while first < inner:
        for node in range(first, 2 * first + 1):
            if counted[node]:
                for place in range(len(columns)):
                    for cut in range(sizes[place]):
                        sums[node, place, cut, 0] = sums[node, place, cut, 1] = 0.0
        for row in range(len(bins)):
            if counted[at[row]]:
                own, pull, weight = sums[at[row]], residual[row], curvature[row]
                for place in range(len(columns)):
                    code = bins[row, columns[place]]
                    own[place, code, 0] += pull
                    own[place, code, 1] += weight
        for node in range(first, 2 * first + 1):
            if not counted[node]:
                own, parent = sums[node], sums[(node - 1) // 2]
                sibling = sums[node + 1 if node % 2 else node - 1]
                for place in range(len(columns)):
                    for cut in range(sizes[place]):
                        own[place, cut, 0] = parent[place, cut, 0] - sibling[place, cut, 0]
                        own[place, cut, 1] = parent[place, cut, 1] - sibling[place, cut, 1]
            place, cut, above_is_lighter = _best_cut(sums[node], sizes, least, ridge)
            split_on[node], cuts[node] = columns[place], cut
            counted[2 * node + 1], counted[2 * node + 2] = not above_is_lighter, above_is_lighter
        for row in range(len(bins)):
            node = at[row]
            at[row] = 2 * node + 1 + (bins[row, split_on[node]] > cuts[node])
        first = 2 * first + 1

    weights = np.zeros(inner + 1)
    for row in range(len(bins)):
        leaves[at[row] - inner] += residual[row]
        weights[at[row] - inner] += curvature[row]
    for leaf in range(inner + 1):
        leaves[leaf] /= weights[leaf] + ridge


@compiled
def add_trees(
    features: np.ndarray,
    split_on: np.ndarray,
    cuts: np.ndarray,
    leaves: np.ndarray,
    score: np.ndarray,
) -> None:
    """Add the trees' values to `score`. `features` and `cuts` are both values or both bins.

    Rows descend in blocks, a level at a time, because one row's descent is a chain of dependent
    loads.
    """
    inner, one = np.uint64(cuts.shape[1]), np.uint64(1)
    at = np.zeros(64, np.uint64)
    for start in range(0, len(features), len(at)):
        block, total = features[start : start + len(at)], score[start : start + len(at)]
        for tree in range(len(cuts)):
            column, cut, leaf = split_on[tree], cuts[tree], leaves[tree]
            for row in range(len(block)):
                at[row] = one + np.uint64(block[row, column[0]] > cut[0])
            while at[0] < inner:
                for row in range(len(block)):
                    node = at[row]
                    at[row] = node + node + one + np.uint64(block[row, column[node]] > cut[node])
            for row in range(len(block)):
                total[row] += leaf[at[row] - inner]
