"""Chooses the documents whose labels would say most about the others.

Each pick is the one that most lowers a Gaussian process's variance over the pool. That doesn't
depend on the answer, so the next pick can allow for it, which gives a batch its variety.
"""

from __future__ import annotations

import numpy as np

from evapp.api import Context, Pool
from evapp.api.likeness import NOISE
from evapp.api.matrices import softmax

MOST_TO_EXPLAIN = 1500
MOST_CANDIDATES = 600
MOST_PLANNED = 200
"""A longer batch is filled up by chance, weighted by doubt."""
TEMPERATURE = 0.1
LEAST_DOUBT = 1e-6


class Informative:
    """Doubt is even before there are two labels, so it starts by covering the collection.

    A document unlike any labelled one scores low for every label, which is doubt too: that is
    how rare labels are found.
    """

    def choose(self, pool: Pool, count: int, context: Context) -> np.ndarray:
        doubt = np.full(len(pool), LEAST_DOUBT, np.float32)
        if pool.scores.shape[1] > 1:
            doubt += 1 - softmax(pool.scores / TEMPERATURE).max(axis=1)
        return _most_telling(pool, doubt, count, context.seed)


class Cover:
    def choose(self, pool: Pool, count: int, context: Context) -> np.ndarray:
        return _most_telling(pool, np.ones(len(pool), np.float32), count, context.seed)


def _most_telling(pool: Pool, doubt: np.ndarray, count: int, seed: int) -> np.ndarray:
    # The first of these are a sample, without replacement, in proportion to doubt.
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(pool)) / doubt)
    to_explain = order[: min(max(len(pool) // 2, count), MOST_TO_EXPLAIN)]
    covariance = pool.covariance(to_explain[:MOST_CANDIDATES], to_explain)
    planned = _plan(covariance, np.sqrt(doubt[to_explain]), min(count, MOST_PLANNED))
    return np.concatenate([order[planned], np.delete(order, planned)])[:count]


def _plan(covariance: np.ndarray, stakes: np.ndarray, count: int) -> list[int]:
    """Rows of `covariance`, whose documents are also its first columns."""
    planned: list[int] = []
    for _ in range(count):
        variance = covariance.diagonal() + NOISE
        gain = np.square(covariance) @ stakes / variance * stakes[: len(covariance)]
        gain[planned] = -np.inf
        best = int(gain.argmax())
        planned.append(best)
        covariance = covariance - np.outer(covariance[:, best] / variance[best], covariance[best])
    return planned
