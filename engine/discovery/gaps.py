"""Fills a network's gaps by drawing each from what the rest of its row makes likely.

Dropping incomplete rows would leave few of a wide table. Treating a gap as a value, or filling
it blindly, weakens a middle variable, and so draws false edges around it.
"""

import numpy as np

_SMOOTHING = 0.1


def redraw(
    codes: np.ndarray,
    is_gap: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    graph: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """One Gibbs sweep over the gaps of `codes`, in place, under the tables that `graph` implies."""
    families = [np.append(np.flatnonzero(graph[:, child]), child) for child in range(len(graph))]
    tables = []
    for child, family in enumerate(families):
        cells = np.ravel_multi_index(tuple(codes[family]), sizes[family])
        counts = np.bincount(cells, weights * ~is_gap[child], sizes[family].prod()) + _SMOOTHING
        counts = counts.reshape(sizes[family])
        tables.append(np.log(counts / counts.sum(axis=-1, keepdims=True)))
    for variable in np.flatnonzero(is_gap.any(axis=1)).tolist():
        rows = np.flatnonzero(is_gap[variable])
        values = np.arange(sizes[variable])[:, None]
        odds = rng.gumbel(size=(len(values), len(rows)))
        for child in (variable, *np.flatnonzero(graph[variable]).tolist()):
            cell = [values if one == variable else codes[one, rows] for one in families[child]]
            odds += tables[child][tuple(cell)]
        codes[variable, rows] = odds.argmax(axis=0)
