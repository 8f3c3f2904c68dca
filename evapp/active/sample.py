"""The few thousand documents that the queue looks at, as vectors."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from evapp.active.phrasing import opening_words, word_pairs
from evapp.api import Trait
from evapp.api.likeness import Vectors
from evapp.api.matrices import unit
from evapp.corpus.fitted import KIND, FittedRepresentation
from evapp.corpus.near_duplicates import duplicate_groups
from evapp.corpus.representations import LearningContext, representations_of
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.search.spaces import with_default

COPY_SIMILARITY = 0.9
"""Stricter than elsewhere: short texts that differ in one word often differ in their label."""
OPENING_SCALE = 0.63
MEANING_SCALE = 0.32
BIAS = 0.55


class Sample:
    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        rows: np.ndarray,
        representations: tuple[FittedRepresentation, ...],
    ) -> None:
        self._view = snapshot.view(rows)
        self._view.tokens  # noqa: B018 - read once, for both the counts and the copies
        # Weighted by this sample alone: counting a large corpus's words would take too long.
        tfidf = workspace.registry.create(KIND, "tfidf", {"stop_words": True})
        words = tfidf.transform(tfidf.fit(self._view, LearningContext(workspace)), self._view)
        parts = [fitted.transform(self._view) for fitted in representations]
        self._vectors = Vectors(words, _meaning(parts, len(rows)))

    @classmethod
    def of(
        cls, workspace: Workspace, snapshot: Snapshot, rows: np.ndarray, using: str | None
    ) -> Sample:
        """In a small corpus the rows are the same from one batch to the next, so it is kept."""
        rows = np.unique(rows)
        fitted = tuple(map(representations_of(workspace).get, dense_names(workspace, using)))
        version = fitted, rows.tobytes()
        return snapshot.kept("sample", lambda: cls(workspace, snapshot, rows, fitted), version)

    def vectors(self, rows: np.ndarray) -> Vectors:
        return self._vectors.take(self._view.rows.searchsorted(rows))

    def screening_vectors(self, rows: np.ndarray) -> Vectors:
        """The first columns are still the terms."""
        return self._screening_vectors.take(self._view.rows.searchsorted(rows))

    def groups(self, rows: np.ndarray) -> np.ndarray:
        """A number for each row, which its copies share."""
        return self._groups[self._view.rows.searchsorted(rows)]

    @cached_property
    def _screening_vectors(self) -> Vectors:
        """What is sought is seldom a whole subject, so wording counts for more than meaning.

        All of it goes with the words, since a linear model screens best.
        """
        (words, meaning), tokens = self._vectors, self._view.tokens
        parts = [
            words,
            word_pairs(tokens),
            opening_words(tokens) * OPENING_SCALE,
            csr_array(meaning * MEANING_SCALE),
            csr_array(np.full((len(meaning), 1), BIAS)),
        ]
        return Vectors(hstack(parts, format="csr", dtype=np.float32), meaning[:, :0])

    @cached_property
    def _groups(self) -> np.ndarray:
        return duplicate_groups(self._view, COPY_SIMILARITY)


def dense_names(workspace: Workspace, using: str | None) -> list[str]:
    """The representations that give meaning. A sparse one gives none: the words stand alone."""
    names = with_default(workspace, using)
    return [
        name for name in names if Trait.SPARSE not in workspace.registry.spec(KIND, name).traits
    ]


def _meaning(parts: list[np.ndarray], documents: int) -> np.ndarray:
    meanings = [np.zeros((documents, 0), np.float32)]
    for part in map(unit, parts):
        # What every document shares, such as a topic model's floor, tells none apart.
        meanings.append(unit(part - part.mean(axis=0) * part.any(axis=1, keepdims=True)))
    return unit(np.hstack(meanings))
