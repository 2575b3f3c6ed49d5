"""Small operations on sparse matrices and rows of vectors."""

from typing import Any

import numpy as np
from scipy import sparse

from engine.core.stored import require

Matrix = Any  # A float32 scipy.sparse.csr_array.


def ones_at(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Matrix:
    """A matrix with a 1 at each pair, however often the pair is given."""
    pairs = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), pairs), shape=shape)
    matrix.data[:] = 1
    return matrix


def row_of_each(matrix: Matrix) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), row_counts(matrix))


def row_counts(matrix: Matrix) -> np.ndarray:
    return np.diff(matrix.indptr)


def column_counts(matrix: Matrix) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def entries(matrix: Matrix, keep: np.ndarray) -> Matrix:
    """`matrix` with only the stored entries that the mask `keep` marks."""
    starts = np.concatenate([[0], np.cumsum(keep)])[matrix.indptr].astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[keep], matrix.indices[keep], starts), shape=matrix.shape)


def scaled(matrix: Matrix, rows: Any = None, columns: Any = None) -> Matrix:
    """diag(rows) · matrix · diag(columns)."""
    result = matrix.astype(np.float32)
    if rows is not None:
        result.data *= np.repeat(rows, row_counts(matrix))
    if columns is not None:
        result.data *= columns[matrix.indices]
    return result


def power(values: np.ndarray, exponent: float) -> np.ndarray:
    """values ** exponent, with 0 for 0: a node with no neighbours passes nothing on."""
    result = np.zeros(values.shape, np.float32)
    return np.power(values, float(exponent), out=result, where=values > 0)


def normalised(matrix: Matrix) -> Matrix:
    """The weights 1/√(|N_p||N_q|) of a graph convolution."""
    return scaled(matrix, power(row_counts(matrix), -0.5), power(column_counts(matrix), -0.5))


def tf_idf(links: Matrix) -> Matrix:
    """K̃: each item's attributes, weighted by rarity, as a row of length 1."""
    rarity = np.log((links.shape[0] + 1) / np.maximum(column_counts(links), 1))
    weighted = scaled(links, columns=rarity)
    return scaled(weighted, rows=power((weighted * weighted).sum(axis=1), -0.5))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors * power((vectors * vectors).sum(axis=1, keepdims=True), -0.5)


def require_numbers(array: Any, shape: tuple[int, ...], what: str) -> None:
    """`require` a dense or sparse array of finite numbers with this shape."""
    values = array.data if sparse.issparse(array) else array
    require(array.shape == shape and np.isfinite(values).all(), f"{what} of the wrong shape")
