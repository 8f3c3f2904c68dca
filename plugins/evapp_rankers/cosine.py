"""Ranks by meaning. Every vector is scanned: nothing is approximate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evapp.api import Index, Query, Scores, Space
from evapp_rankers.bm25 import Impacts

LEAST_COSINE = 0.3
"""What a document needs in order to be a hit by meaning alone, so that a search has an end."""


@dataclass
class Vectors:
    representation: str

    def rank(self, queries: Sequence[Query], index: Index) -> Iterator[Scores | None]:
        space = index.space(self.representation or None)
        if rows := [query.row for query in queries if query.row is not None]:
            return _likenesses(rows, space)
        return _matches(queries, space, Impacts.of(index, queries))


def _matches(queries: Sequence[Query], space: Space, impacts: Impacts) -> Iterator[Scores | None]:
    # Sparse vectors meet only where words are shared, so any cosine at all means something.
    least = LEAST_COSINE if isinstance(space.vectors, np.ndarray) else 0
    asked = space.embed([query.text for query in queries])
    for query, cosines in zip(queries, space.cosines(asked), strict=True):
        # What was learned here can say nothing about words that no document has.
        known = space.pretrained or any(len(impacts[term].rows) for term in query.terms)
        if known and cosines.any():
            yield Scores(cosines.clip(min=0), cosines > least, space.name)
        else:
            yield None


def _likenesses(rows: list[int], space: Space) -> Iterator[Scores | None]:
    placed = space.placed
    for row, cosines in zip(rows, space.cosines(space.vectors[rows]), strict=True):
        yield Scores(cosines, placed, space.name) if placed[row] else None
