"""The error that both training stages reduce, and the descent that reduces it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy import ndarray

MARGIN = 1.0
MOMENTUM = 0.8
MEMORY = 0.9


class Error:
    """Squared shortfall from a margin, so nothing for a document well on the right side.

    `truth` has a row for each document. A positive one counts `positive_weight` times.
    """

    def __init__(self, truth: ndarray, positive_weight: float | ndarray) -> None:
        self._signs = np.where(truth, 1, -1).astype(np.float32)
        self._pulls = np.where(truth, -2 * positive_weight, 2).astype(np.float32)

    def gradient(self, outputs: ndarray) -> ndarray:
        """The error's derivative by each output."""
        return self._pulls * np.maximum(0, MARGIN - self._signs * outputs)


def positive_weight(truth: ndarray, balance: float) -> ndarray:
    """With a balance of 1, a topic's documents together weigh as much as all the others."""
    positives = truth.sum(axis=0)
    return (np.maximum(len(truth) - positives, 1) / np.maximum(positives, 1)) ** balance


def descend(
    gradient: Callable[[ndarray], ndarray],
    start: ndarray,
    *,
    steps: int,
    rate: float,
    floor: float | ndarray = -np.inf,
) -> ndarray:
    """Adam on the whole batch, with a rate that falls to nothing. No weight goes below `floor`."""
    weights, mean, square = start, np.zeros_like(start), np.zeros_like(start)
    for step in range(1, steps + 1):
        slope = gradient(weights)
        mean += (1 - MOMENTUM) * (slope - mean)
        square += (1 - MEMORY) * (slope * slope - square)
        unbiasing = (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
        stride = rate * (1 - (step - 1) / steps) * unbiasing
        weights = np.maximum(floor, weights - stride * mean / (np.sqrt(square) + 1e-3))
    return weights
