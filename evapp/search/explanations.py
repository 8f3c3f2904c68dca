"""Says why each hit has its score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evapp.api import Trait
from evapp.api.matrices import best_rows
from evapp.corpus.snapshot import Snapshot
from evapp.search.bm25 import Bm25
from evapp.search.spaces import Space
from evapp.search.top import Ranking

_RELATED_WORDS = 3
_LEAST_RELATION = 0.4
_LEAST_HOLDERS = 3  # a rarer word is related to whatever it happens to stand beside


@dataclass(frozen=True)
class Explanation:
    """Why a hit has its score."""

    parts: dict[str, float]
    """What adds up to it: "keywords", each representation by name, "neighbours" and "exact"."""
    words: dict[str, float]
    """What adds up to "keywords", largest first."""
    related: list[str]
    """Other words of the document that this corpus uses much as it does those sought."""


class Explainer:
    def __init__(self, snapshot: Snapshot, bm25: Bm25, spaces: Sequence[Space]) -> None:
        self._snapshot, self._bm25 = snapshot, bm25
        self._learned, self._vectors = np.zeros(0, np.int32), np.zeros((0, 1), np.float32)
        if spaces and Trait.WORDS in spaces[0].fitted.spec.traits:
            self._learned, self._vectors = spaces[0].fitted.word_vectors()

    def explain(self, ranking: Ranking) -> list[Explanation]:
        parts = [
            {name: float(part[place]) for name, part in ranking.parts.items() if part[place]}
            for place in range(len(ranking.rows))
        ]
        return list(map(Explanation, parts, self._words(ranking), self._related(ranking)))

    def _words(self, ranking: Ranking) -> list[dict[str, float]]:
        if "keywords" not in ranking.parts or not ranking.weights:
            return [{} for _ in ranking.rows]
        names = [self._snapshot.vocabulary.words[term] for term in ranking.weights]
        impacts = np.column_stack(
            [self._bm25[t].impacts_at(ranking.rows) * w for t, w in ranking.weights.items()]
        )
        impacts *= (ranking.parts["keywords"] / impacts.sum(axis=1).clip(min=1e-9))[:, None]
        return [{names[i]: float(row[i]) for i in best_rows(row, len(row))} for row in impacts]

    def _related(self, ranking: Ranking) -> list[list[str]]:
        sought = np.isin(self._learned, list(ranking.weights))
        if not sought.any():
            return [[] for _ in ranking.rows]
        vocabulary = self._snapshot.vocabulary
        meaning = self._vectors[sought].sum(axis=0)
        lengths = np.linalg.norm(self._vectors, axis=1) * np.linalg.norm(meaning)
        relation = np.zeros(len(vocabulary), np.float32)
        relation[self._learned] = ~sought * (self._vectors @ meaning) / lengths.clip(min=1e-9)
        relation[vocabulary.stop] = 0
        ids, offsets = self._snapshot.tokens(ranking.rows)
        present = np.unique(ids)
        relation[present[self._snapshot.holders(present) < _LEAST_HOLDERS]] = 0
        related = []
        for terms in map(np.unique, np.split(ids, offsets[1:])[:-1]):
            best = terms[best_rows(relation[terms], _RELATED_WORDS, _LEAST_RELATION)]
            related.append([vocabulary.words[term] for term in best])
        return related
