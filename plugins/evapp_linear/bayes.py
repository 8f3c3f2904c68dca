"""Multinomial naive Bayes on the sparse features. Its errors differ from a machine's."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from evapp_linear.weights import Features, Weights

SMOOTHING = 0.01


def fit_bayes(features: Features, targets: csr_array) -> Weights:
    mass = (targets.T.astype(np.float32).tocsr() @ features.sparse).toarray()
    weights = np.ascontiguousarray(log_frequencies(mass.T, SMOOTHING))
    unused = np.zeros((features.dense.shape[1], len(mass)), np.float32)
    return Weights(weights, unused, np.zeros(len(mass), np.float32))


def log_frequencies(mass: np.ndarray, smoothing: float) -> np.ndarray:
    """Each feature's log frequency in each label, less its mean over the labels. Works in place."""
    mass += smoothing
    mass /= mass.sum(axis=0)
    weights = np.log(mass, out=mass)
    weights -= weights.mean(axis=1, keepdims=True)
    return weights
