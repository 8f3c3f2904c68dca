"""BM25 as Lucene defines it, from the stored postings."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace

K1 = 1.2
B = 0.75
_MOST_BURSTINESS = 3


class Term(NamedTuple):
    rows: np.ndarray
    """The rows that hold it, in order."""
    impacts: np.ndarray
    """Its score in each of them."""
    uses: int

    @property
    def burstiness(self) -> float:
        """Its uses in a document that has it. Words that name a subject get repeated."""
        return min((1 + self.uses) / (1 + len(self.rows)), _MOST_BURSTINESS)

    def impacts_at(self, rows: np.ndarray) -> np.ndarray:
        """Its score in any rows: 0 where it is absent."""
        if not len(self.rows):
            return np.zeros(len(rows), np.float32)
        places = self.rows.searchsorted(rows).clip(max=len(self.rows) - 1)
        return self.impacts[places] * (self.rows[places] == rows)


class Bm25:
    """For one batch of queries, which share the work of reading and scoring each term."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._damping = snapshot.kept("bm25", lambda: _damping(snapshot.lengths))
        self._terms: dict[int, Term] = {}

    def __getitem__(self, term: int) -> Term:
        return self._terms[term] if term in self._terms else self._read([term])[0]

    def prepare(self, terms: Iterable[int], most_postings: float = math.inf) -> None:
        """Read many terms at once, which is quicker, and keep them.

        The commonest that don't fit in `most_postings` are read again at each use.
        """
        missing = np.array(list(set(terms).difference(self._terms)), np.int32)
        if len(missing) * len(self._snapshot) > most_postings:
            holders = self._snapshot.holders(missing)
            order = holders.argsort()
            missing = missing[order[holders[order].cumsum() <= most_postings]]
        kept = sorted(missing.tolist())
        self._terms.update(zip(kept, self._read(kept), strict=True))

    def _read(self, terms: list[int]) -> list[Term]:
        found = []
        for rows, counts in self._snapshot.postings(terms):
            impacts = counts.astype(np.float32)
            saturation = self._damping.take(rows)
            saturation += impacts
            impacts /= saturation
            impacts *= math.log1p((len(self._snapshot) - len(rows) + 0.5) / (len(rows) + 0.5))
            found.append(Term(rows, impacts, int(counts.sum())))
        return found

    def scores(self, weights: Mapping[int, float]) -> np.ndarray:
        """Every row's score for some weighted terms."""
        scores = np.zeros(len(self._snapshot), np.float32)
        for term, weight in weights.items():
            rows, impacts, _ = self[term]
            np.add.at(scores, rows, impacts if weight == 1 else impacts * np.float32(weight))
        return scores

    def holding_all(self, terms: Collection[int]) -> np.ndarray:
        """The rows that have every one of these terms. There must be at least one term."""
        kept = self._terms
        rarest, *others = sorted(terms, key=lambda t: len(kept[t].rows) if t in kept else math.inf)
        rows = self[rarest].rows
        for other in others:
            if len(rows):
                rows = rows[self[other].impacts_at(rows) > 0]
        return rows


def _damping(lengths: np.ndarray) -> np.ndarray:
    mean_length = lengths.mean() if lengths.any() else 1
    return (K1 * (1 - B + B * lengths / mean_length)).astype(np.float32)
