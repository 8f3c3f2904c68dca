"""The model behind the queue. It is fitted afresh for each batch, in a moment, and never stored."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evapp.active.lesson import Lesson
from evapp.active.sample import Sample
from evapp.api import Documents
from evapp.api.likeness import NOISE, Ridge, Vectors, likeness
from evapp.models.calibration import calibrate
from evapp.models.probabilities import Ranking, best_columns

SCREENING_NOISE = 4.0
"""Whether a document is relevant is a finer call than what it is about."""
_LABELS_SHOWN = 10


class QuickModel:
    """It can score the rows of its sample, which includes those of its lesson."""

    def __init__(self, sample: Sample, lesson: Lesson) -> None:
        self.sample, self.lesson = sample, lesson

    def vectors(self, rows: np.ndarray) -> Vectors:
        if self.lesson.sought is None:
            return self.sample.vectors(rows)
        return self.sample.screening_vectors(rows)

    @cached_property
    def examples(self) -> Vectors:
        return self.vectors(self.lesson.rows)

    @cached_property
    def ridge(self) -> Ridge:
        noise = NOISE if self.lesson.sought is None else SCREENING_NOISE
        return Ridge(likeness(self.examples, self.examples), self.lesson.targets, noise)

    def coefficients(self, label: int) -> np.ndarray:
        """What likeness to each example adds to a label's score."""
        return self.ridge.coefficients[:, self.lesson.labels.index(label)]

    def word_weights(self, label: int) -> np.ndarray:
        """What each term adds to a label's score, for each unit of its weight in a document."""
        return self.examples.words.T @ self.coefficients(label)

    def rank(self, rows: np.ndarray) -> Ranking:
        """Calibrated on the scores that each example gets when it is left out.

        The lesson must have two labels or more. In screening, only the one sought is ranked.
        """
        lesson = self.lesson
        columns = slice(None) if lesson.sought is None else [lesson.sought]
        held_out, truth = self.ridge.held_out()[:, columns], lesson.targets[:, columns]
        scores = self.ridge.scores(likeness(self.vectors(rows), self.examples))[:, columns]
        if lesson.multi or lesson.sought is not None:
            probabilities = _each_alone(scores, held_out, truth)
        else:
            calibration = calibrate(held_out, truth, False, truth.sum(axis=0))
            probabilities = calibration.probabilities(scores)
        best = best_columns(probabilities, _LABELS_SHOWN)
        chances = np.take_along_axis(probabilities, best, axis=1)
        return Ranking(np.array(lesson.labels)[columns][best], chances, chances > 0.5)


@dataclass
class Candidates:
    """Implements `evapp.api.Pool`."""

    model: QuickModel
    rows: np.ndarray
    documents: Documents

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def multi(self) -> bool:
        return self.model.lesson.multi

    @property
    def sought(self) -> int | None:
        return self.model.lesson.sought

    @cached_property
    def scores(self) -> np.ndarray:
        if not self.model.lesson.labels:
            return np.zeros((len(self), 0), np.float32)
        return self.model.ridge.scores(self._to_examples)

    def covariance(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        prior = likeness(self._vectors.take(rows), self._vectors.take(others))
        if not self.model.lesson.labels:
            return prior
        known = self._to_examples
        return prior - known[rows] @ self.model.ridge.inverse @ known[others].T

    @cached_property
    def _vectors(self) -> Vectors:
        return self.model.vectors(self.rows)

    @cached_property
    def _to_examples(self) -> np.ndarray:
        return likeness(self._vectors, self.model.examples)


def _each_alone(scores: np.ndarray, held_out: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """One curve for all labels, blind to their rivals. The queue seeks out ties, and a tie
    between two weak scores mustn't make both likely."""
    best = best_columns(held_out, _LABELS_SHOWN)
    held_out, truth = (
        np.take_along_axis(each, best, 1).reshape(-1, 1) for each in (held_out, truth)
    )
    calibration = calibrate(held_out, truth, True, np.ones(1))
    return calibration.probabilities(scores.reshape(-1, 1)).reshape(scores.shape)
