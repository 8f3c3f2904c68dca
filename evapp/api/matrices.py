"""Arithmetic on the rows of a matrix. scikit-learn has it too, but takes a second to import.

Unlike the rest of `evapp.api`, this loads NumPy, so import it by its own name.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GROUPS = 1024
NEGLIGIBLE = 1e-5
"""A length that is only float32's rounding."""


def lengths(matrix: Any) -> np.ndarray:
    """Each row's length, as a column."""
    if isinstance(matrix, np.ndarray):
        squares = np.einsum("ij,ij->i", matrix, matrix)
    else:
        squares = with_data(matrix, np.square(matrix.data)) @ np.ones(matrix.shape[1], np.float32)
    return np.sqrt(squares)[:, None]


def unit(matrix: Any) -> Any:
    """Rows of length 1, dense or sparse as they came. Empty rows stay empty."""
    divisors = lengths(matrix)
    divisors[divisors <= NEGLIGIBLE] = np.inf
    if isinstance(matrix, np.ndarray):
        return matrix / divisors
    return with_data(matrix, matrix.data / np.repeat(divisors, np.diff(matrix.indptr)))


def with_data(matrix: csr_array, data: np.ndarray) -> csr_array:
    """Other values in the same places."""
    return type(matrix)((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def smoothed_idf(holders: np.ndarray, documents: int) -> np.ndarray:
    """Each feature's rarity, from how many of the documents hold it."""
    return np.log((1 + documents) / (1 + holders)) + 1


def turns_by_rarity(targets: csr_array, random: np.random.Generator) -> np.ndarray:
    """A random number for each example. The lowest make a sample that keeps the rare labels."""
    sizes = np.bincount(targets.indices)
    rarest = np.minimum.reduceat(sizes[targets.indices], targets.indptr[:-1])
    return random.random(len(rarest)) * rarest


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def best_rows(scores: np.ndarray, k: int, above: float = 0) -> np.ndarray:
    """The k rows that score highest and over `above`, best first; of equals, the earliest."""
    groups = max(_GROUPS, 4 * k)
    floor = above
    if len(scores) >= 2 * groups:
        # The winners of k groups all reach this floor, so few other rows need sorting.
        whole = scores[: len(scores) // groups * groups]
        winners = whole.reshape(-1, groups).max(axis=0)
        winners.partition(-k)
        floor = winners[-k]
    rows = (scores >= floor if floor > above else scores > above).nonzero()[0]
    return rows[(-scores[rows]).argsort(kind="stable")[:k]]
