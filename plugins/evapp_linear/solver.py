"""Support vector machines for many labels at once, by conjugate gradients.

Each label minimises |weights|^2 / 2 + cost * sum(importance * max(0, 1 - sign * score)^2), as
LinearSVC does. The weights are always a combination of the documents' rows, so the search keeps a
coefficient for each document and label. A step then takes two sparse products for all the labels
together, and nothing else that grows with the vocabulary.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evapp_linear.weights import Features, Weights

BIAS_FEATURE = 0.05
"""The square of the constant feature that carries the bias. A large one slows convergence."""
LINE_SEARCH_STEPS = 2
TINY = np.float32(1e-20)


@dataclass(frozen=True)
class Problem:
    features: Features
    targets: np.ndarray
    """Documents by labels, boolean."""
    importance: np.ndarray
    """What each error counts for: float32, documents by labels."""
    cost: float = 1.0
    emphasis: np.ndarray | None = None
    """Sparse features by labels: the square of a scale that each label gives to each feature."""

    def weights(self, coefficients: np.ndarray) -> Weights:
        """Scores start from -1, as most labels don't apply to most documents."""
        change = self.combine(coefficients)
        return Weights(change.sparse, change.dense, change.bias - 1)

    def combine(self, coefficients: np.ndarray) -> Weights:
        sparse = self.features.sparse.T @ coefficients
        if self.emphasis is not None:
            sparse *= self.emphasis
        bias = BIAS_FEATURE * coefficients.sum(axis=0)
        return Weights(sparse, self.features.dense.T @ coefficients, bias)


def solve(
    problem: Problem,
    steps: int,
    start: np.ndarray | None = None,
    tick: Callable[[], None] = lambda: None,
) -> np.ndarray:
    """The coefficients after some steps, for `Problem.weights` or to start a similar problem."""
    signs = np.where(problem.targets, np.float32(1), np.float32(-1))
    signed_importance = signs * problem.importance
    penalty = 1 / (2 * problem.cost)
    if start is None:
        coefficients, shortfall = np.zeros_like(signs), 1 + signs
    else:
        coefficients = start.copy()
        shortfall = 1 - signs * problem.weights(start).scores(problem.features)
    # Beside each vector of coefficients goes its effect: what adding it does to the scores.
    direction, direction_effect, last_effect = (np.zeros_like(signs) for _ in range(3))
    last_size = np.full(signs.shape[1], np.inf, np.float32)
    for _ in range(steps):
        tick()
        gradient = penalty * coefficients - signed_importance * np.maximum(shortfall, 0)
        effect = problem.combine(gradient).scores(problem.features)
        size = _dot(gradient, effect)
        # Polak and Ribiere's rule, which restarts when progress stalls.
        momentum = np.maximum(size - _dot(gradient, last_effect), 0) / last_size
        direction *= momentum
        direction -= gradient
        direction_effect *= momentum
        direction_effect -= effect
        gain = signs * direction_effect
        length = _step_length(
            shortfall,
            gain,
            problem.importance,
            penalty * _dot(coefficients, direction_effect),
            penalty * _dot(direction, direction_effect),
        )
        coefficients += length * direction
        shortfall -= length * gain
        last_effect, last_size = effect, np.where(size > TINY, size, np.inf)
    return coefficients


def _step_length(
    shortfall: np.ndarray,
    gain: np.ndarray,
    importance: np.ndarray,
    penalty_slope: np.ndarray,
    penalty_curvature: np.ndarray,
) -> np.ndarray:
    """Newton's method along the direction, where each label's loss is piecewise quadratic."""
    length = np.zeros_like(penalty_slope)
    weighted_gain = importance * gain
    for step in range(LINE_SEARCH_STEPS):
        left = shortfall - length * gain if step else shortfall
        active = weighted_gain * (left >= 0)
        slope = penalty_slope + length * penalty_curvature - _dot(active, left)
        curvature = penalty_curvature + _dot(active, gain)
        length -= slope / np.where(curvature > TINY, curvature, np.inf)
    return length


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Column by column."""
    return np.einsum("ij,ij->j", first, second)
