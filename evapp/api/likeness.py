"""How alike documents are, and what a few labels say through that: a Gaussian process.

Unlike the rest of `evapp.api`, this loads NumPy, so import it by its own name.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NOISE = 0.5
"""How far a label may stray from what similar documents suggest: ridge regression's penalty."""
_SPARSE_COST = 200
"""About how many of BLAS's multiplications take the time of one in a sparse product."""


class Vectors(NamedTuple):
    """A float32 row for each document, in two parts. Each part's rows are about 1 long."""

    words: csr_array
    meaning: np.ndarray

    def take(self, rows: np.ndarray) -> Vectors:
        return Vectors(self.words[rows], self.meaning[rows])


def likeness(first: Vectors, second: Vectors) -> np.ndarray:
    """Shared words plus shared meaning. The square lets near neighbours tell fine labels apart."""
    cosines = first.meaning @ second.meaning.T
    return _products(first.words, second.words) + cosines * (np.maximum(cosines, 0) + 0.5)


class Ridge:
    """Kernel ridge regression. Scores are near 1 for yes, and near 0 for no or unknown."""

    def __init__(self, among: np.ndarray, targets: np.ndarray, noise: float = NOISE) -> None:
        """`among` is the examples' likeness to each other. Each has at least one target."""
        self.targets = targets.astype(np.float32)
        # Examples of rare labels count for more.
        importance = (self.targets / np.sqrt(self.targets.sum(axis=0).clip(min=1))).max(axis=1)
        doubt = noise * importance.mean() / importance
        self.inverse = np.linalg.inv(among + np.diag(doubt))
        self.coefficients = self.inverse @ self.targets

    def scores(self, to_examples: np.ndarray) -> np.ndarray:
        return to_examples @ self.coefficients

    def held_out(self) -> np.ndarray:
        """The scores that each example would get if it alone were left out."""
        return self.targets - self.coefficients / self.inverse.diagonal()[:, None]


def _products(first: csr_array, second: csr_array) -> np.ndarray:
    """Each row of one times each of the other. A few common words are most of the work."""
    width = first.shape[1]
    pairs = np.bincount(first.indices, minlength=width) * np.bincount(
        second.indices, minlength=width
    )
    is_common = pairs * _SPARSE_COST > first.shape[0] * second.shape[0]
    common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common & (pairs > 0))
    products = first[:, common].toarray() @ second[:, common].toarray().T
    return products + (first[:, rare] @ second[:, rare].T).toarray()
