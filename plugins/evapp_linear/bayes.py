"""Multinomial naive Bayes on the sparse features. Its errors differ from a machine's."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from evapp_linear.weights import Features, Weights

SMOOTHING = 0.01


def fit_bayes(features: Features, targets: csr_array) -> Weights:
    mass = (targets.T.astype(np.float32).tocsr() @ features.sparse).toarray()
    mass += SMOOTHING
    mass /= mass.sum(axis=1, keepdims=True)
    np.log(mass, out=mass)
    mass -= mass.mean(axis=0)
    unused = np.zeros((features.dense.shape[1], len(mass)), np.float32)
    return Weights(np.ascontiguousarray(mass.T), unused, np.zeros(len(mass), np.float32))
