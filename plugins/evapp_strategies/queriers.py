"""The bundled strategies."""

from __future__ import annotations

import numpy as np

from evapp.api import Context, Pool
from evapp.api.likeness import NOISE
from evapp.api.matrices import softmax

MOST_TO_EXPLAIN = 1500
MOST_CANDIDATES = 600
"""Each pick costs the product of these two."""
MOST_PLANNED = 200
"""A longer batch is filled up by chance, weighted by doubt."""
TEMPERATURE = 0.1
"""A lead of this much in the scores makes a label e times as likely."""
LEAST_DOUBT = 1e-6


class Random:
    def choose(self, pool: Pool, count: int, context: Context) -> np.ndarray:
        return np.arange(count)  # a pool is in random order


class Margin:
    def choose(self, pool: Pool, count: int, context: Context) -> np.ndarray:
        if pool.scores.shape[1] < 2:
            return np.arange(count)
        if pool.multi:
            return _lowest(np.abs(pool.scores - 0.5).min(axis=1), count)
        runner_up, best = np.partition(pool.scores, -2, axis=1)[:, -2:].T
        return _lowest(best - runner_up, count)


class Likeliest:
    def choose(self, pool: Pool, count: int, context: Context) -> np.ndarray:
        if pool.sought is None:
            return _lowest(-pool.scores.max(axis=1, initial=0), count)
        return _lowest(-pool.scores[:, pool.sought], count)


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


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(values, kind="stable")[:count]


def _most_telling(pool: Pool, doubt: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each pick is the one that most lowers a Gaussian process's variance over the pool. That
    doesn't depend on the answer, so the next pick can allow for it, which gives a batch variety."""
    # The first of these are a sample, without replacement, in proportion to doubt.
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(pool)) / doubt)
    to_explain = order[: min(max(len(pool) // 2, count), MOST_TO_EXPLAIN)]
    covariance = pool.covariance(to_explain[:MOST_CANDIDATES], to_explain)
    planned = _plan(covariance, np.sqrt(doubt[to_explain]), min(count, MOST_PLANNED))
    return np.concatenate([order[planned], np.delete(order, planned)])[:count]


def _plan(covariance: np.ndarray, stakes: np.ndarray, count: int) -> list[int]:
    """Rows of `covariance`, whose documents are also its first columns.

    Without the stakes, a small subject that has no label yet loses to the large ones.
    """
    planned: list[int] = []
    for _ in range(count):
        variance = covariance.diagonal() + NOISE
        gain = np.square(covariance) @ stakes / variance * stakes[: len(covariance)]
        gain[planned] = -np.inf
        best = int(gain.argmax())
        planned.append(best)
        covariance = covariance - np.outer(covariance[:, best] / variance[best], covariance[best])
    return planned
