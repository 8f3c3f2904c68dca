"""One query's scores: the rankers' weighted sum, what rerankers add, and the best few."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from evapp.api import Boost, Scores
from evapp.api.matrices import best_rows


class Fusion:
    """Implements `evapp.api.Candidates`. It changes no array that a plugin gave it."""

    def __init__(
        self, weighted: Sequence[tuple[float, Scores]], allowed: np.ndarray | None
    ) -> None:
        self.weighted, self._allowed = weighted, allowed
        self._boosts: list[Boost] = []
        parts = [s.values if weight == 1 else s.values * weight for weight, s in weighted]
        total = reduce(np.add, parts)
        # A keyword query takes few passes over the rows, so each one that is spared shows.
        self._hits_are_positive = len(weighted) == 1 and weighted[0][1].found is None
        mask = allowed if self._hits_are_positive else self.found
        self.fused = self.scores = total if mask is None else total * mask

    @cached_property
    def found(self) -> np.ndarray:
        """A mask of the hits: the allowed rows that any ranker found."""
        masks = [s.values > 0 if s.found is None else s.found for _, s in self.weighted]
        found = reduce(np.logical_or, masks)
        return found if self._allowed is None else found & self._allowed

    def best(self, count: int) -> np.ndarray:
        rows = best_rows(self.scores, count)
        if len(rows) == count or self._hits_are_positive:
            return rows
        rest = np.flatnonzero(self.found & (self.scores <= 0))
        return np.append(rows, rest[best_rows(self.scores[rest], count - len(rows), -np.inf)])

    def add(self, boost: Boost) -> None:
        self._boosts.append(boost)
        self._hits_are_positive = False
        self.scores = self.scores.copy()
        self.scores[boost.rows] += boost.amounts * self.found[boost.rows]

    def parts(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """What the scores of some hits are sums of."""
        parts: dict[str, np.ndarray] = {}
        for weight, scores in self.weighted:
            parts[scores.name] = parts.get(scores.name, 0) + weight * scores.values[rows]
        for boost in self._boosts:
            amounts = np.zeros_like(self.scores)
            amounts[boost.rows] = boost.amounts
            parts[boost.name] = parts.get(boost.name, 0) + amounts[rows]
        return parts

    def terms(self, rows: np.ndarray) -> dict[int, np.ndarray]:
        """Each term's share of the scores of some hits, from the rankers that tell."""
        terms: dict[int, np.ndarray] = {}
        for weight, scores in self.weighted:
            if counted := scores.words and scores.words(rows):
                total = np.sum(list(counted.values()), axis=0).clip(min=1e-9)
                scale = weight * scores.values[rows] / total
                for term, amounts in counted.items():
                    terms[term] = terms.get(term, 0) + amounts * scale
        return terms
