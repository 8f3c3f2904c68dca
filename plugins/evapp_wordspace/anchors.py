"""Blending documents with their neighbours, at a fixed cost for each document.

Neighbours are sought among a bounded sample, the anchors, and not in the whole corpus. So a
million documents cost no more each than a thousand, and an unseen one is treated like the rest.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from evapp.api.matrices import unit

MOST_ANCHORS = 2048
BLOCK = 512
"""Documents compared at once: their likenesses to the anchors fit the processor's cache."""


def neighbourhood(
    vectors: np.ndarray, anchors: np.ndarray, values: np.ndarray, neighbours: int
) -> np.ndarray:
    """For each vector, the mean direction of the `values` of its nearest anchors."""
    nearest = np.empty((len(vectors), neighbours), np.int32)
    likeness = np.empty(nearest.shape, np.float32)
    for start in range(0, len(vectors), BLOCK):
        block = slice(start, start + BLOCK)
        cosines = vectors[block] @ anchors.T
        nearest[block] = np.argpartition(cosines, -neighbours, axis=1)[:, -neighbours:]
        likeness[block] = np.take_along_axis(cosines, nearest[block], axis=1)
    starts = np.arange(len(vectors) + 1) * neighbours
    links = (likeness.clip(min=0).ravel(), nearest.ravel(), starts)
    return unit(csr_array(links, shape=(len(vectors), len(anchors))) @ values)
