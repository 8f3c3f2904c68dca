"""A truncated SVD. scikit-learn has one, but takes a second to import."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from evapp.api.matrices import NEGLIGIBLE

POWER_ITERATIONS = 3
SPARE_DIRECTIONS = 8
"""Directions found beyond those wanted, which makes the last wanted ones accurate."""


def truncated_svd(
    matrix: csr_array, rank: int, random: np.random.Generator, tick: Callable[[int], None]
) -> tuple[np.ndarray, np.ndarray]:
    """The top left singular vectors and their values: fewer, if the matrix has a lower rank.

    This is Halko, Martinsson and Tropp's randomised subspace iteration.
    """
    basis = random.standard_normal((matrix.shape[0], rank + SPARE_DIRECTIONS), dtype=np.float32)
    for iteration in range(POWER_ITERATIONS):
        tick(iteration)
        basis = matrix @ (matrix.T @ basis)
        axes, spread = _principal_axes(basis)
        basis = basis @ (axes / spread)
    axes, spread = _principal_axes(matrix.T @ basis)
    return basis @ axes[:, :rank], spread[:rank]


def _principal_axes(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Right singular vectors and values, largest first, by way of the small Gram matrix."""
    precise = tall.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    spread = np.sqrt(squares.clip(min=0))
    kept = np.flatnonzero(spread > NEGLIGIBLE * spread[-1])[::-1]
    return axes[:, kept].astype(np.float32), spread[kept].astype(np.float32)
