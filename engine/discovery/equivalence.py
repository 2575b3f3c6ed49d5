"""Which arrows of a graph hold in every graph that fits the data and the knowledge as well."""

import numpy as np


def compelled(graph: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The edges of the acyclic `graph` whose direction is settled. [u, v] means u → v.

    They are those of unshielded colliders, those in `known`, and what Meek's rules then force.
    """
    joined = graph | graph.T
    apart = ~joined & ~np.eye(len(graph), dtype=bool)
    arrows = graph & known
    for u, v in np.argwhere(graph):
        arrows[u, v] |= (graph[:, v] & apart[u]).any()

    def is_forced(u: int, v: int) -> bool:
        if (arrows[:, u] & apart[v]).any() or (arrows[u] & arrows[:, v]).any():
            return True
        into_v = joined[u] & arrows[:, v]
        loose = into_v & ~arrows[u] & ~arrows[:, u]
        return bool(
            apart[np.ix_(loose, loose)].any() or arrows[np.ix_(joined[u] & apart[v], into_v)].any()
        )

    while forced := [(u, v) for u, v in np.argwhere(graph & ~arrows) if is_forced(u, v)]:
        arrows[tuple(np.transpose(forced))] = True
    return arrows
