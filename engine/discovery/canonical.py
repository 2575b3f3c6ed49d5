"""An order of rows and columns that depends on the counts alone.

Greedy searches break ties by position. Searching the table in this order is what makes a
verdict the same however its values are named or listed.
"""

import numpy as np

_ROUNDS = 3
_MOST_TIE_BREAKS = 16


def _scramble(bits: np.ndarray) -> np.ndarray:
    bits = (bits ^ (bits >> 31)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 29)) * np.uint64(0xD6E8FEB86659FD93)
    return bits ^ (bits >> 32)


def canonical_order(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns, largest first, with ties settled by colour refinement."""
    totals = counts.sum(axis=1), counts.sum(axis=0)
    colours = [total.astype(np.uint64) for total in totals]
    if any(len(set(total.tolist())) < len(total) for total in totals):
        cells = _scramble(counts.astype(np.uint64) + 1)
        for _ in range(_MOST_TIE_BREAKS):
            for _ in range(_ROUNDS):
                colours[0] = _scramble(colours[0]) + _scramble(cells + colours[1]).sum(axis=1)
                colours[1] = _scramble(colours[1]) + _scramble(cells.T + colours[0]).sum(axis=1)
            if not (_single_out(counts, colours[0]) or _single_out(counts.T, colours[1])):
                break
    return np.lexsort((colours[0], -totals[0])), np.lexsort((colours[1], -totals[1]))


def _single_out(counts: np.ndarray, colours: np.ndarray) -> bool:
    """Recolour one of two rows that differ and yet share a colour, as in a symmetric table."""
    order = np.argsort(colours)
    one, other = order[:-1], order[1:]
    tied = (colours[one] == colours[other]) & (counts[one] != counts[other]).any(axis=1)
    if tied.any():
        colours[(counts == counts[one[tied.argmax()]]).all(axis=1)] ^= np.uint64(1)
    return bool(tied.any())
