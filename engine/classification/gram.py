"""All dot products between the rows of sparse matrices."""

import numpy as np
from scipy import sparse

from engine.core.compiled import compiled

# A column in more than this share of pairs is cheaper in a dense product than pair by pair.
DENSE_SHARE = 1 / 200
BLOCK = 1024


def gram(left: sparse.csr_array, right: sparse.csr_array | None = None) -> np.ndarray:
    """`left @ right.T` as a dense array of `left`'s type; `right` defaults to `left`.

    A few patterns are in most graphs, and most are in a few. The first go to BLAS, and the
    rest through an inverted index.
    """
    right = left if right is None else right
    holders = right.tocsc()
    pairs = np.bincount(left.indices, minlength=left.shape[1]) * np.diff(holders.indptr)
    is_common = pairs > DENSE_SHARE * left.shape[0] * right.shape[0]
    common = np.flatnonzero(is_common)
    blocks = np.array_split(common, len(common) // BLOCK + 1)
    products = (left[:, block].toarray() @ holders[:, block].toarray().T for block in blocks)
    total = next(products)
    for product in products:
        total += product
    _add_rare(total, is_common, _parts(left), _parts(holders))
    return total


def _parts(matrix: sparse.csr_array | sparse.csc_array) -> tuple[np.ndarray, ...]:
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@compiled
def _add_rare(
    total: np.ndarray,
    is_common: np.ndarray,
    rows: tuple[np.ndarray, ...],
    columns: tuple[np.ndarray, ...],
) -> None:
    row_starts, row_columns, row_values = rows
    column_starts, column_rows, column_values = columns
    for row in range(len(total)):
        out = total[row]
        for entry in range(row_starts[row], row_starts[row + 1]):
            column, value = row_columns[entry], row_values[entry]
            if not is_common[column]:
                for other in range(column_starts[column], column_starts[column + 1]):
                    out[column_rows[other]] += value * column_values[other]
