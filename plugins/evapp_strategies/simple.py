"""Strategies that judge each document alone."""

from __future__ import annotations

import numpy as np

from evapp.api import Context, Pool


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


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(values, kind="stable")[:count]
