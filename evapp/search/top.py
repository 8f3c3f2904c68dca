"""The best few of many scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

_GROUPS = 1024


@dataclass
class Ranking:
    """Rows, best first."""

    rows: np.ndarray
    scores: np.ndarray
    parts: Mapping[str, np.ndarray] = field(default_factory=dict)
    """What the scores are sums of."""
    weights: Mapping[int, float] = field(default_factory=dict)
    """The terms behind the part called "keywords"."""

    def take(self, places: slice | np.ndarray) -> Ranking:
        parts = {name: values[places] for name, values in self.parts.items()}
        return Ranking(self.rows[places], self.scores[places], parts, self.weights)

    def filled(self, allowed: np.ndarray, k: int) -> Ranking:
        """Made up to k with the first other rows that a mask allows, which score 0."""
        if len(self.rows) >= k:
            return self
        rest = np.setdiff1d(np.flatnonzero(allowed)[:k], self.rows)[: k - len(self.rows)]
        parts = {name: np.pad(values, (0, len(rest))) for name, values in self.parts.items()}
        scores = np.pad(self.scores, (0, len(rest)))
        return Ranking(np.concatenate([self.rows, rest]), scores, parts, self.weights)

    def raised(self, name: str, amounts: np.ndarray) -> Ranking:
        """With one more part, and in order again."""
        scores = self.scores + amounts
        ranking = Ranking(self.rows, scores, {**self.parts, name: amounts}, self.weights)
        return ranking.take(np.argsort(-scores, kind="stable"))


def best_rows(scores: np.ndarray, k: int, above: float = 0) -> np.ndarray:
    """The k rows that score highest and over `above`, best first; of equals, the earliest."""
    groups = max(_GROUPS, 4 * k)
    floor = above
    if len(scores) >= 2 * groups:
        # The winners of k groups all reach this floor, so few other rows need sorting.
        whole = scores[: len(scores) // groups * groups]
        winners = whole.reshape(-1, groups).max(axis=0)
        winners.partition(-k)
        floor = winners[-k]
    rows = (scores >= floor if floor > above else scores > above).nonzero()[0]
    return rows[(-scores[rows]).argsort(kind="stable")[:k]]
