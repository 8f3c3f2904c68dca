"""BM25 as Lucene defines it, and the form of it that is fused with vectors."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from evapp.api import Index, Query, Scores

K1 = 1.2
B = 0.75
MOST_BURSTINESS = 3
"""Lest one document that repeats a word endlessly make it outweigh the rest of a query."""
POSTINGS_A_QUERY = 4_000_000
"""How many a batch may keep in memory for each of its queries, at 16 bytes each."""
_PART = "keywords"


class Bm25:
    def rank(self, queries: Sequence[Query], index: Index) -> Iterator[Scores | None]:
        impacts = Impacts.of(index, queries)
        for query in queries:
            yield impacts.scores(query.terms) if query.terms else None


class Keywords:
    """The best allowed match scores 1; in `similar`, the document itself does."""

    def rank(self, queries: Sequence[Query], index: Index) -> Iterator[Scores | None]:
        impacts = Impacts.of(index, queries)
        for query in queries:
            if not query.terms:
                yield None
            elif query.row is None:
                yield _matches(query, impacts)
            else:
                yield _likenesses(query, impacts, index)


def _matches(query: Query, impacts: Impacts) -> Scores:
    scores = impacts.scores({t: w * impacts[t].burstiness ** 0.5 for t, w in query.terms.items()})
    values = scores.values if query.allowed is None else scores.values * query.allowed
    values /= values.max() or 1
    return scores._replace(values=values)


def _likenesses(query: Query, impacts: Impacts, index: Index) -> Scores:
    scores = impacts.scores({t: w * impacts[t].burstiness for t, w in query.terms.items()})
    # Likeness goes both ways: a long document can hold all of one's words and be unlike it.
    values = scores.values * index.kept("bm25 brevity", partial(_brevity, index.lengths))
    return scores._replace(values=(values / values[query.row]).clip(max=1))


class Term(NamedTuple):
    rows: np.ndarray
    """The rows that hold it, in order."""
    impacts: np.ndarray
    """Its score in each of them."""
    counts: np.ndarray

    @property
    def burstiness(self) -> float:
        """Its uses in a document that has it. Words that name a subject get repeated."""
        return min((1 + int(self.counts.sum())) / (1 + len(self.rows)), MOST_BURSTINESS)

    def impacts_at(self, rows: np.ndarray) -> np.ndarray:
        """Its score in any rows: 0 where it is absent."""
        if not len(self.rows):
            return np.zeros(len(rows), np.float32)
        places = self.rows.searchsorted(rows).clip(max=len(self.rows) - 1)
        return self.impacts[places] * (self.rows[places] == rows)


class Impacts:
    """Each term's scores. A batch's queries and rankers share the work of reading them."""

    def __init__(self, index: Index, queries: Sequence[Query]) -> None:
        self._postings, self._size = index.postings, len(index)
        self._damping = index.kept("bm25 damping", partial(_damping, index.lengths))
        terms = np.array(list({term for query in queries for term in query.terms}), np.int32)
        room = POSTINGS_A_QUERY * len(queries)
        if len(terms) * len(index) > room:
            # The commonest terms that don't fit are read again at each use.
            holders = index.holders(terms)
            order = holders.argsort()
            terms = terms[order[holders[order].cumsum() <= room]]
        kept = sorted(terms.tolist())
        self._terms = dict(zip(kept, self._read(kept), strict=True))

    @classmethod
    def of(cls, index: Index, queries: Sequence[Query]) -> Impacts:
        return index.shared("bm25 impacts", partial(cls, index, queries))

    def __getitem__(self, term: int) -> Term:
        return self._terms[term] if term in self._terms else self._read([term])[0]

    def scores(self, weights: Mapping[int, float]) -> Scores:
        values = np.zeros(self._size, np.float32)
        for term, weight in weights.items():
            found = self[term]
            impacts = found.impacts if weight == 1 else found.impacts * np.float32(weight)
            np.add.at(values, found.rows, impacts)
        return Scores(values, None, _PART, partial(self._by_term, weights))

    def holding_all(self, terms: Collection[int]) -> np.ndarray:
        """The rows that have every one of these terms. There must be at least one term."""
        kept = self._terms
        rarest, *others = sorted(terms, key=lambda t: len(kept[t].rows) if t in kept else math.inf)
        rows = self[rarest].rows
        for other in others:
            if len(rows):
                rows = rows[self[other].impacts_at(rows) > 0]
        return rows

    def _by_term(self, weights: Mapping[int, float], rows: np.ndarray) -> dict[int, np.ndarray]:
        return {term: self[term].impacts_at(rows) * weight for term, weight in weights.items()}

    def _read(self, terms: list[int]) -> list[Term]:
        found = []
        for rows, counts in self._postings(terms):
            impacts = counts.astype(np.float32)
            saturation = self._damping.take(rows)
            saturation += impacts
            impacts /= saturation
            impacts *= math.log1p((self._size - len(rows) + 0.5) / (len(rows) + 0.5))
            found.append(Term(rows, impacts, counts))
        return found


def _damping(lengths: np.ndarray) -> np.ndarray:
    mean_length = lengths.mean() if lengths.any() else 1
    return (K1 * (1 - B + B * lengths / mean_length)).astype(np.float32)


def _brevity(lengths: np.ndarray) -> np.ndarray:
    return lengths.clip(min=1).astype(np.float32) ** -0.25
