"""Cosines between some vectors and those of every document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from evapp.api import Matrix, Trait
from evapp.api.matrices import lengths
from evapp.corpus.representations import representations_of
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace

_COSINES_AT_ONCE = 16_000_000


class Space:
    """Implements `evapp.api.Space`."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, name: str) -> None:
        self.name, self._view_texts = name, workspace.view_texts
        self.fitted = representations_of(workspace).get(name)
        self.pretrained = Trait.PRETRAINED in self.fitted.spec.traits
        self.vectors = self.fitted.vectors(snapshot)
        self._scales = snapshot.kept(f"{name} scales", lambda: _scales(self.vectors), self.fitted)

    @property
    def placed(self) -> np.ndarray:
        return self._scales > 0

    def embed(self, texts: Sequence[str]) -> Matrix:
        return self.fitted.transform_queries(self._view_texts(texts))

    def cosines(self, asked: Matrix) -> Iterator[np.ndarray]:
        step = max(1, _COSINES_AT_ONCE // len(self._scales))
        for start in range(0, asked.shape[0], step):
            block = asked[start : start + step]
            cosines = _products(block * _scales(block)[:, None], self.vectors)
            cosines *= self._scales
            yield from cosines

    def among(self, rows: np.ndarray) -> np.ndarray:
        vectors, scales = self.vectors[rows], self._scales[rows]
        return _products(vectors, vectors) * scales * scales[:, None]


def _products(few: Matrix, many: Matrix) -> np.ndarray:
    if isinstance(many, np.ndarray):
        return few @ many.T
    return (many @ few.T).T.toarray(order="C")


def _scales(vectors: Matrix) -> np.ndarray:
    """What brings each row to length 1; 0 for an empty row."""
    sizes = lengths(vectors).ravel()
    return np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
