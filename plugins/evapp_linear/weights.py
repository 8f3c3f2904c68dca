"""What a linear model reads, and what it consists of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, issparse

MOST_WEIGHTS = 10_000_000
"""A model with more sparse weights than this keeps only each label's largest."""
FEWEST_WEIGHTS_A_LABEL = 1000
DENSE_SPEEDUP = 12
"""About how many dense multiplications take the time of one in a sparse product."""


@dataclass(frozen=True)
class Features:
    """A row for each document, in two float32 parts. Either may have no columns."""

    sparse: csr_array
    dense: np.ndarray

    def take(self, rows: np.ndarray, columns: np.ndarray | None = None) -> Features:
        """These documents, with all the sparse features or only some."""
        sparse = self.sparse[rows]
        return Features(sparse if columns is None else sparse[:, columns], self.dense[rows])

    def __len__(self) -> int:
        return len(self.dense)


@dataclass(frozen=True)
class Weights:
    """A column for each label."""

    sparse: Any
    """For the sparse features: an array, or a CSR matrix if most are zero."""
    dense: np.ndarray
    bias: np.ndarray

    def scores(self, features: Features) -> np.ndarray:
        scores = _product(features.sparse, self.sparse)
        scores += features.dense @ self.dense
        scores += self.bias
        return scores

    def uncentred(self, centre: np.ndarray, spread: float) -> Weights:
        """For plain dense features, given weights for `(features - centre) / spread`."""
        dense = self.dense / spread
        return Weights(self.sparse, dense, self.bias - centre @ dense)

    def widened(self, total: int, features: np.ndarray) -> Weights:
        """For so many sparse features, of which these weights are for only some."""
        if len(features) == total:
            return self
        whole = np.zeros((total, len(self.bias)), np.float32)
        whole[features] = self.sparse
        return Weights(whole, self.dense, self.bias)

    def part_of(self, shape: tuple[int, int], features: np.ndarray) -> Weights:
        """As part of a model of so many sparse features and labels, pruned if that is large.

        `features` says which of them these weights are for.
        """
        total, labels = shape
        kept = max(MOST_WEIGHTS // labels, FEWEST_WEIGHTS_A_LABEL)
        if total <= kept:
            return self.widened(total, features)
        by_label = np.ascontiguousarray(self.sparse.T)
        if len(features) > kept:
            sizes = np.abs(by_label)
            by_label[sizes < np.partition(sizes, -kept, axis=1)[:, [-kept]]] = 0
        few = csr_array(by_label)
        entries = few.data, features[few.indices].astype(np.int32), few.indptr
        return Weights(csr_array(entries, shape=(len(self.bias), total)).T, self.dense, self.bias)


def _product(features: csr_array, weights: Any) -> np.ndarray:
    """Pruning leaves common features a weight for most labels, and those are quicker dense."""
    if not issparse(weights):
        return features @ weights
    used = np.bincount(features.indices, minlength=weights.shape[0]) > 0
    is_full = np.diff(weights.indptr) * DENSE_SPEEDUP > weights.shape[1]
    full, thin = np.flatnonzero(used & is_full), np.flatnonzero(used & ~is_full)
    scores = features[:, full] @ weights[full].toarray()
    return scores + (features[:, thin] @ weights[thin]).toarray()


def side_by_side(parts: Sequence[Weights]) -> Weights:
    """One model from models of consecutive labels."""
    sparse = [part.sparse for part in parts]
    return Weights(
        hstack(sparse).tocsr() if issparse(sparse[0]) else np.hstack(sparse),
        np.hstack([part.dense for part in parts]),
        np.concatenate([part.bias for part in parts]),
    )


def weighted_sum(parts: Sequence[Weights], shares: Sequence[float]) -> Weights:
    """The model whose scores are the weighted sum of these models' scores."""

    def total(name: str) -> Any:
        first, *rest = (getattr(p, name) * float(s) for p, s in zip(parts, shares, strict=True))
        return sum(rest, first)

    return Weights(total("sparse"), total("dense"), total("bias"))


def as_array(matrix: Any) -> np.ndarray:
    return matrix.toarray() if issparse(matrix) else matrix
