"""Ranks documents by their likeness to one of them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from evapp import defaults
from evapp.api.matrices import best_rows
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.search.bm25 import Bm25
from evapp.search.spaces import Space, with_default
from evapp.search.top import Ranking

MOST_TERMS = 128
"""How many of a document's words are sought in others."""
MOST_HOLDERS = 20_000
"""A word in more documents than this says the least about any of them, and costs the most."""
PRETRAINED_WEIGHT = 4.0
"""What a pretrained model counts for, beside 1 each for shared words and the default vectors."""


class Likeness:
    """The default blends vectors with shared words; a chosen representation gives its cosine."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, using: str | None) -> None:
        names = with_default(workspace, using)
        self._snapshot, self._blended = snapshot, defaults.REPRESENTATION in names
        self.spaces = [Space(workspace, snapshot, name) for name in names]
        self.bm25 = Bm25(workspace, snapshot)
        # Likeness goes both ways: a long document can hold all of one's words and be unlike it.
        self._brevity = np.sqrt(np.sqrt(1 / snapshot.lengths.clip(min=1).astype(np.float32)))

    def rank(self, rows: np.ndarray, k: int, allowed: np.ndarray | None) -> Iterator[Ranking]:
        weights = {s.name: PRETRAINED_WEIGHT if s.pretrained else 1.0 for s in self.spaces}
        total = sum(weights.values()) + self._blended
        placed = np.logical_or.reduce([space.placed for space in self.spaces])
        by_space = [space.cosines(space.vectors[rows]) for space in self.spaces]
        for row, *cosines in zip(rows.tolist(), *by_space, strict=True):
            parts = {
                name: cosine * (weight / total)
                for (name, weight), cosine in zip(weights.items(), cosines, strict=True)
            }
            found = placed & placed[row]
            terms = self._telling_terms(row) if self._blended else {}
            if terms:
                parts["keywords"] = self._shared(row, terms) / total
                found |= parts["keywords"] > 0
            if allowed is not None:
                found &= allowed
            found[row] = False
            scores = np.where(found, np.add.reduce(list(parts.values())), -np.inf)
            best = best_rows(scores, k, above=-np.inf)
            yield Ranking(best, scores[best], {n: part[best] for n, part in parts.items()}, terms)

    def _shared(self, row: int, terms: dict[int, float]) -> np.ndarray:
        """How well each row matches a document's words, from 0 to 1 for the document itself."""
        scores = self.bm25.scores(terms) * self._brevity
        return (scores / scores[row]).clip(max=1)

    def _telling_terms(self, row: int) -> dict[int, float]:
        """A document's most telling words, as a weighted query."""
        snapshot = self._snapshot
        terms, counts = np.unique(snapshot.tokens(np.array([row])).ids, return_counts=True)
        holders = snapshot.holders(terms)
        weights = (1 + np.log(counts)) * np.log1p(len(snapshot) / holders)
        weights *= (holders > 1) & (holders <= MOST_HOLDERS) & ~snapshot.vocabulary.stop[terms]
        best = best_rows(weights, MOST_TERMS)
        chosen = dict(zip(terms[best].tolist(), weights[best].tolist(), strict=True))
        self.bm25.prepare(chosen)
        return {term: weight * self.bm25[term].burstiness for term, weight in chosen.items()}
