"""The second stage: the global expert, through which topics support and oppose each other."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from evapp_spn.descent import Error, descend, positive_weight

INFLUENCE_STIFFNESS = 20.0
BIAS_STIFFNESS = 10.0
STEPS = 30
RATE = 0.08
TINY_INFLUENCE = 0.01


@dataclass(frozen=True)
class Expert:
    influences: csr_array
    """What the net in each row, when it is on, adds to the topic in each column."""
    biases: ndarray

    @classmethod
    def silent(cls, topics: int) -> Expert:
        return cls(csr_array((topics, topics), dtype=np.float32), np.zeros(topics, np.float32))

    def decide(self, margins: ndarray) -> ndarray:
        """From the local nets' margins, documents by topics, to scores: above 0 is present."""
        return margins + (_active(margins) @ self.influences).toarray() - self.biases


def train(margins: ndarray, truth: ndarray, balance: float) -> Expert:
    """Learn from margins that the local nets gave to documents that they hadn't seen."""
    topics = margins.shape[1]
    gradient = objective(margins, Error(truth, positive_weight(truth, balance)))
    learned = descend(gradient, np.zeros((topics + 1, topics), np.float32), steps=STEPS, rate=RATE)
    influences, biases = learned[:-1], learned[-1]
    return Expert(csr_array(influences * (abs(influences) >= TINY_INFLUENCE)), biases.copy())


def objective(margins: ndarray, error: Error) -> Callable[[ndarray], ndarray]:
    """The gradient for the influences, with the biases as a last row."""
    active = _active(margins)

    def gradient(weights: ndarray) -> ndarray:
        influences, biases = weights[:-1], weights[-1]
        by_score = error.gradient(margins + active @ influences - biases)
        by_influence = active.T @ by_score + 2 * INFLUENCE_STIFFNESS * influences
        np.fill_diagonal(by_influence, 0)
        return np.vstack([by_influence, 2 * BIAS_STIFFNESS * biases - by_score.sum(axis=0)])

    return gradient


def _active(margins: ndarray) -> csr_array:
    return csr_array(np.maximum(margins, 0))
