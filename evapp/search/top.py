"""The best few of many scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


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
