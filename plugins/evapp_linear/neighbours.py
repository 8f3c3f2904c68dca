"""Scores each label by its nearest examples, which suits the fine detail of pretrained vectors."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

MOST_EXAMPLES = 50_000
"""A model keeps their vectors, and compares every new document with them all."""
SHARPNESS = 30.0
_ROWS_AT_ONCE = 512


def closeness(vectors: np.ndarray, examples: np.ndarray, targets: csr_array) -> np.ndarray:
    """A soft maximum of each unit vector's cosines with each label's examples; at least 0."""
    by_label, scores = targets.T.astype(np.float32).tocsr(), []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        cosines = examples @ vectors[start : start + _ROWS_AT_ONCE].T
        scores.append(np.log1p(by_label @ np.exp(SHARPNESS * cosines)).T / SHARPNESS)
    return np.vstack(scores)
