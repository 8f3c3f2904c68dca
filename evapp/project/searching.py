"""Verbs that find documents."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from evapp.project.base import Verbs
from evapp.search.bm25 import Bm25


@dataclass(frozen=True)
class Hit:
    id: str
    score: float


class Searching(Verbs):
    def search(self, query: str, k: int = 10) -> list[Hit]:
        """The best documents for a query, by BM25."""
        with self._workspace.reading_documents() as snapshot:
            view = self._workspace.view_texts([query])
            terms = view.limited(len(snapshot.vocabulary)).tokens.ids
            telling = terms[~snapshot.vocabulary.stop[terms]]
            bm25 = self._workspace.kept("bm25", snapshot, lambda: Bm25(snapshot))
            scores = bm25.scores(Counter((telling if len(telling) else terms).tolist()))
            rows = np.flatnonzero(scores)
            rows = rows[np.argsort(-scores[rows], kind="stable")[:k]]
            return list(map(Hit, snapshot.ids(rows), scores[rows].tolist()))
