"""With very many labels, finds the few documents and features that matter to some of them."""

from __future__ import annotations

import numpy as np

from evapp_linear.weights import Features

FEWEST_NEGATIVES = 8000
_TELLING_FEATURES = 64


class Sampler:
    def __init__(self, features: Features, held_out: np.ndarray, seed: int) -> None:
        self._features, self._held_out, self._seed = features, held_out, seed
        self._by_feature = features.sparse.T.tocsr()
        self._mean = self._by_feature.sum(axis=1) / len(features)

    def shares(self, targets: np.ndarray, salt: int) -> np.ndarray:
        """How many documents each one stands for; 0 if it is left out.

        Those that have one of these labels, or come nearest to one, stand for themselves.
        """
        certain = np.asarray(targets.any(axis=1))
        half = max(FEWEST_NEGATIVES // 2, certain.sum())
        if 3 * half >= len(targets):
            return np.ones(len(targets), np.float32)
        for label in targets.T:
            examples = np.setdiff1d(np.flatnonzero(label), self._held_out, assume_unique=True)
            if len(examples):
                nearness = self._nearness(examples)
                nearness[examples] = -np.inf
                each = half // targets.shape[1]
                certain[np.argpartition(nearness, -each)[-each:]] = True
        rate = half / (~certain).sum()
        drawn = np.random.default_rng([self._seed, salt]).random(len(targets)) < rate
        return np.where(certain, 1, drawn / rate).astype(np.float32)

    def _nearness(self, examples: np.ndarray) -> np.ndarray:
        """Each document's likeness to the examples, by the features that mark them out."""
        features = self._features
        if not features.sparse.shape[1]:
            return features.dense @ features.dense[examples].mean(axis=0)
        excess = features.sparse[examples].sum(axis=0) / len(examples) - self._mean
        above = np.flatnonzero(excess > 0)
        telling = above[np.argsort(excess[above])[-_TELLING_FEATURES:]]
        return excess[telling] @ self._by_feature[telling]
