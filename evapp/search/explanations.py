"""Says why each hit has its score."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evapp.api import Trait
from evapp.api.matrices import best_rows
from evapp.corpus.fitted import FittedRepresentation
from evapp.corpus.snapshot import Snapshot

_RELATED_WORDS = 3
_LEAST_RELATION = 0.4
_LEAST_HOLDERS = 3  # a rarer word is related to whatever it happens to stand beside


@dataclass(frozen=True)
class Explanation:
    """Why a hit has its score."""

    parts: dict[str, float]
    """What adds up to it: "keywords", each representation by name, and what plugins gave."""
    words: dict[str, float]
    """What adds up to "keywords", largest first."""
    related: list[str]
    """Other words of the document that this corpus uses much as it does those sought."""


def explanations(
    snapshot: Snapshot,
    rows: np.ndarray,
    parts: Mapping[str, np.ndarray],
    terms: Mapping[int, np.ndarray],
    fitted: FittedRepresentation | None,
) -> list[Explanation]:
    """`parts` and `terms` have an amount for each of the rows. `fitted` relates the words."""
    words = {snapshot.vocabulary.words[term]: amounts for term, amounts in terms.items()}
    return [
        Explanation(
            _at(parts, place),
            dict(sorted(_at(words, place).items(), key=lambda pair: -pair[1])),
            related,
        )
        for place, related in enumerate(_related(snapshot, rows, list(terms), fitted))
    ]


def _at(amounts: Mapping[str, np.ndarray], place: int) -> dict[str, float]:
    return {name: float(each[place]) for name, each in amounts.items() if each[place]}


def _related(
    snapshot: Snapshot, rows: np.ndarray, terms: list[int], fitted: FittedRepresentation | None
) -> list[list[str]]:
    if not terms or fitted is None or Trait.WORDS not in fitted.spec.traits:
        return [[] for _ in rows]
    learned, vectors = snapshot.kept("word vectors", fitted.word_vectors, fitted)
    sought, vocabulary = np.isin(learned, terms), snapshot.vocabulary
    meaning = vectors[sought].sum(axis=0)
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(meaning)
    relation = np.zeros(len(vocabulary), np.float32)
    relation[learned] = ~sought * (vectors @ meaning) / lengths.clip(min=1e-9)
    relation[vocabulary.stop] = 0
    ids, offsets = snapshot.tokens(rows)
    present = np.unique(ids)
    relation[present[snapshot.holders(present) < _LEAST_HOLDERS]] = 0
    related = []
    for held in map(np.unique, np.split(ids, offsets[1:])[:-1]):
        best = held[best_rows(relation[held], _RELATED_WORDS, _LEAST_RELATION)]
        related.append([vocabulary.words[term] for term in best])
    return related
