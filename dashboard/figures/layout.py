"""Where to put nodes. The same graph always gets the same places, so a picture holds still."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

_NEAREST = 0.75  # In edge lengths.


def spread(count: int, edges: Any) -> np.ndarray:
    """Places for `count` nodes at which distances follow path lengths, an edge being about 1."""
    return _spread(count, np.asarray(edges, np.int64).tobytes()).copy()


@lru_cache(maxsize=64)
def _spread(count: int, edges: bytes) -> np.ndarray:
    from scipy.sparse import csgraph

    if count < 2:
        return np.zeros((count, 2))
    links = link_matrix(count, np.frombuffer(edges, np.int64).reshape(-1, 2))
    lengths = csgraph.shortest_path(links, directed=False, unweighted=True).astype(np.float32)
    return shelved(links, lambda part: _apart(_least_stress(lengths[np.ix_(part, part)])))


def link_matrix(count: int, pairs: np.ndarray) -> Any:
    """The edges as SciPy's graph routines take them."""
    from scipy import sparse

    return sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))


def _least_stress(lengths: np.ndarray) -> np.ndarray:
    """Stress majorisation with weights 1 / length², started from classical scaling."""
    count = len(lengths)
    if count < 3:
        return np.arange(count) + 0j
    squares = lengths**2
    pivots = squares[:, :: max(1, count // 50)]
    centred = pivots - pivots.mean(0) - pivots.mean(1, keepdims=True) + pivots.mean()
    start = np.linalg.svd(centred, full_matrices=False)[0][:, :2]
    start *= lengths.mean() / 2 / np.sqrt((start**2).mean())
    # A little noise parts nodes with the same neighbours, and more can untwist a small graph.
    noise = np.array([0.1, 0.5, 1, 1, 2, 2] if count <= 40 else [0.1])[:, None, None]
    start = start + noise * np.random.default_rng(0).normal(size=(len(noise), count, 2))
    places = (start @ [1, 1j]).astype(np.complex64)[..., None]
    weights = np.divide(1, squares, out=np.zeros_like(squares), where=squares > 0)
    shares = weights / weights.sum(axis=1, keepdims=True)
    pulls = shares * lengths
    for _ in range(150 if count < 200 else 60):
        gaps = np.maximum(np.abs(places - places.mT), 1e-6)
        push = pulls / gaps
        best = (shares - push) @ places + push.sum(axis=2, keepdims=True) * places
        places = 0.1 * places + 0.9 * best
    return places[(weights * (gaps - lengths) ** 2).sum(axis=(1, 2)).argmin(), :, 0]


def _apart(places: np.ndarray) -> np.ndarray:
    """Make room between nodes, which a clique or a hub crowds together."""
    if len(places) < 2:
        return places
    far = np.diag(np.full(len(places), np.inf, np.float32))
    usual = np.median((np.abs(places[:, None] - places) + far).min(axis=1))
    places = places * np.clip(0.8 * _NEAREST / max(usual, 1e-6), 1, 3)
    for _ in range(20):
        gaps = np.maximum(np.abs(places[:, None] - places) + far, 1e-6)
        push = np.maximum(_NEAREST / gaps - 1, 0) * 0.4
        places = places + push.sum(axis=1) * places - push @ places
    return places


def _lying(places: np.ndarray) -> np.ndarray:
    """Complex places, centred and turned so that their long side is level, as screens are."""
    places = places - places.mean()
    return places * np.exp(-0.5j * np.angle((places**2).sum()))


def shelved(links: Any, shape_of: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Set unconnected parts side by side in rows, the largest first.

    `shape_of` gives the complex places of one part's nodes.
    """
    from scipy.sparse import csgraph

    count, part_of = csgraph.connected_components(links, directed=False)
    parts = [np.flatnonzero(part_of == part) for part in range(count)]
    shapes = [_lying(shape_of(part)) for part in parts]
    boxes = np.array([(np.ptp(shape.real) + 1, np.ptp(shape.imag) + 1) for shape in shapes])
    room = max(boxes[:, 0].max() + 2, 1.6 * np.sqrt(boxes.prod(axis=1).sum()))
    places = np.zeros(sum(map(len, parts)), complex)
    left = top = row_height = 0.0
    for part in np.argsort([-len(part) for part in parts], kind="stable"):
        (width, height), shape = boxes[part], shapes[part]
        if left + width > room:
            left, top, row_height = 0.0, top + row_height, 0.0
        row_height = max(row_height, height)
        corner = complex(shape.real.min(), shape.imag.min())
        places[parts[part]] = shape - corner + complex(left, top + (row_height - height) / 2)
        left += width
    return np.column_stack([places.real, places.imag])
