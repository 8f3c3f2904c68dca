"""BM25 as Lucene defines it, from the stored postings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from evapp.engine.snapshot import Snapshot

K1 = 1.5
B = 0.75


class Bm25:
    """For one snapshot. A term's scores are worked out once, and kept."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        lengths = snapshot.lengths
        mean_length = lengths.mean() if lengths.any() else 1
        self._damping = (K1 * (1 - B + B * lengths / mean_length)).astype(np.float32)
        self._impacts: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def prepare(self, terms: Iterable[int]) -> None:
        missing = [term for term in set(terms) if term not in self._impacts]
        for term, (rows, counts) in zip(missing, self._snapshot.postings(missing), strict=True):
            idf = np.log1p((len(self._snapshot) - len(rows) + 0.5) / (len(rows) + 0.5))
            counts = counts.astype(np.float32)
            self._impacts[term] = rows, np.float32(idf) * counts / (counts + self._damping[rows])

    def scores(self, terms: Mapping[int, float]) -> np.ndarray:
        """Every row's score for some weighted terms."""
        self.prepare(terms)
        scores = np.zeros(len(self._snapshot), np.float32)
        for term, weight in terms.items():
            rows, impacts = self._impacts[term]
            np.add.at(scores, rows, impacts * np.float32(weight))
        return scores
