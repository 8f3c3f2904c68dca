"""What a representation knows of one word."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from evapp import defaults
from evapp.api import NotFound, Trait
from evapp.api.matrices import best_rows, unit
from evapp.corpus.representations import representations_of
from evapp.corpus.workspace import Workspace


@dataclass(frozen=True)
class Neighbour:
    word: str
    similarity: float
    """The cosine of the two words' vectors."""


@dataclass(frozen=True)
class WordInfo:
    """A word's place among the others."""

    word: str
    """Its usual form in the corpus."""
    forms: tuple[str, ...]
    word_class: str | None
    """The name of its class, if the representation has classes."""
    class_words: tuple[str, ...]
    """All the words of that class, the commonest first."""
    neighbours: tuple[Neighbour, ...]


def describe(
    workspace: Workspace, word: str, k: int, using: str | None, options: Mapping[str, Any] | None
) -> WordInfo:
    with workspace.reading_documents() as snapshot:
        vocabulary = snapshot.vocabulary
        term = vocabulary.find(word)
        if term is None:
            raise NotFound(
                f"The corpus doesn't have '{word}' as one word. `evapp search` finds phrases, "
                "parts of words and other spellings."
            )
        fitted = representations_of(workspace).get(using or defaults.TOPICS, options)
        terms, vectors = fitted.word_vectors()
        if term not in terms:
            raise NotFound(
                f"{fitted.name} hasn't learned '{word}': it is rare, a stop word or a number, or "
                f"it was added since `evapp index --using {fitted.name}` last ran."
            )
        directions = unit(vectors)
        cosines = directions @ directions[terms == term][0]
        removed = np.array([not word for word in vocabulary.words])
        cosines[(terms == term) | (vocabulary.stop | removed)[terms]] = -np.inf
        neighbours = tuple(
            Neighbour(vocabulary.words[terms[place]], float(cosines[place]))
            for place in best_rows(cosines, k, above=-np.inf)
        )
        usual = vocabulary.words[term]
        classes = fitted.topics(vocabulary) if Trait.TOPICS in fitted.spec.traits else []
        name, members = next(((c.name, c.words) for c in classes if usual in c.words), (None, ()))
        return WordInfo(
            usual, tuple(vocabulary.forms[term]), name, tuple(filter(None, members)), neighbours
        )
