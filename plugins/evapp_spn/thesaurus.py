"""Thesaurus correlations: from WordNet, from learned word vectors, and from a user's own file."""

from __future__ import annotations

import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import combinations
from typing import Protocol

import numpy as np
from numpy import ndarray
from scipy.sparse import coo_array, csr_array

from evapp.api import Context, Documents, UsageError, Vocabulary

STRENGTHS = {"synonyms": 1.0, "antonyms": 0.8, "related": 0.5}
"""The correlation for each relation, in the order of the WordNet table's columns."""
LEAST_COVERAGE = 0.5
"""The share of a corpus's running words that WordNet must know to be of use."""
LEAST_COSINE = 0.8
NEAREST_WORDS = 2

Pairs = dict[tuple[int, int], float]


class Thesaurus(Protocol):
    def correlations(self, terms: ndarray) -> coo_array:
        """Terms by terms, symmetric, with 0 where two are unrelated."""


@dataclass(frozen=True)
class Listed:
    """Relations that somebody wrote down."""

    matrix: csr_array

    @classmethod
    def of(cls, pairs: Pairs, size: int) -> Listed:
        ends = np.array(list(pairs), dtype=np.int32).reshape(-1, 2).T
        matrix = csr_array((list(pairs.values()), tuple(ends)), (size, size), np.float32)
        return cls(matrix.maximum(matrix.T))

    def correlations(self, terms: ndarray) -> coo_array:
        return self.matrix[terms][:, terms].tocoo()


class Neighbours:
    """Stands in for WordNet: two words are related if each is among the other's nearest."""

    def __init__(self, terms: ndarray, vectors: ndarray, size: int) -> None:
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        # The last row, all zeros, serves the terms that have no vector.
        self._vectors = np.pad(vectors / np.maximum(lengths, 1e-12), ((0, 1), (0, 0)))
        self._rows = np.full(size, -1)
        known = np.flatnonzero(terms < size)
        self._rows[terms[known]] = known

    def correlations(self, terms: ndarray) -> coo_array:
        vectors = self._vectors[self._rows[terms]]
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, 0)
        close = coo_array(cosines * (cosines >= LEAST_COSINE))
        order = np.lexsort((-close.data, close.row))
        ranks = np.arange(close.nnz) - np.searchsorted(close.row, close.row)
        best = order[ranks < NEAREST_WORDS]
        strengths = np.full(len(best), STRENGTHS["related"])
        nearest = csr_array((strengths, (close.row[best], close.col[best])), close.shape)
        return nearest.minimum(nearest.T).tocoo()


def gather(source: str, own_text: str, documents: Documents, context: Context) -> list[Thesaurus]:
    """The thesauri to consult. `auto` is WordNet for English, and word vectors otherwise."""
    vocabulary = documents.vocabulary
    thesauri: list[Thesaurus] = [read_own(own_text, vocabulary)] if own_text else []
    if source == "wordnet" or (source == "auto" and is_english(documents)):
        thesauri.append(read_wordnet(vocabulary))
    elif source != "none":
        thesauri.append(Neighbours(*context.representation().word_vectors(), len(vocabulary)))
    return thesauri


def is_english(documents: Documents) -> bool:
    """The stemmer's language can't tell alone: a Chinese corpus has the English stemmer too."""
    vocabulary, lemmas = documents.vocabulary, set(_wordnet_table().split())
    is_word = np.array([term.isalpha() for term in vocabulary.terms], dtype=bool)
    uses = documents.counts.sum(axis=0) * (is_word & ~vocabulary.stop)
    known = list({term for word, term in _spellings(vocabulary).items() if word in lemmas})
    return vocabulary.language == "english" and uses[known].sum() >= LEAST_COVERAGE * uses.sum()


def read_wordnet(vocabulary: Vocabulary) -> Listed:
    terms = _spellings(vocabulary)
    pairs: Pairs = {}
    for line in _wordnet_table().splitlines():
        word, *columns = line.split("\t")
        if word in terms:
            for strength, column in zip(STRENGTHS.values(), columns, strict=True):
                for other in terms.keys() & column.split():
                    _relate(pairs, (terms[word], terms[other]), strength)
    return Listed.of(pairs, len(vocabulary))


def read_own(text: str, vocabulary: Vocabulary) -> Listed:
    """A set of words on each line: synonyms, unless it begins `antonyms:` or `related:`."""
    pairs: Pairs = {}
    for words, strength in _word_sets(text):
        terms = {term for word in words if (term := vocabulary.find(word)) is not None}
        for pair in combinations(terms, 2):
            _relate(pairs, pair, strength)
    return Listed.of(pairs, len(vocabulary))


def _word_sets(text: str) -> Iterator[tuple[list[str], float]]:
    for number, line in enumerate(text.splitlines(), start=1):
        if line.lstrip().startswith("#"):
            continue
        *heading, listed = re.split("[:：]", line, maxsplit=1)
        relation = heading[0].strip().lower() if heading else "synonyms"
        if relation not in STRENGTHS:
            raise UsageError(
                f"Line {number} of the thesaurus begins with '{relation}:'. Begin it with "
                "'synonyms:', 'antonyms:' or 'related:', or just list the words."
            )
        entries = re.split("[,，、\t]", listed)
        words = [entry.strip() for entry in entries] if len(entries) > 1 else listed.split()
        yield words, STRENGTHS[relation]


def _relate(pairs: Pairs, pair: tuple[int, int], strength: float) -> None:
    pairs[pair] = max(strength, pairs.get(pair, 0))


def _spellings(vocabulary: Vocabulary) -> dict[str, int]:
    # A stem is often the lemma of a word that the corpus has only in the plural.
    terms = {stem: term for term, stem in enumerate(vocabulary.terms)}
    terms.update((form, term) for term, forms in enumerate(vocabulary.forms) for form in forms)
    return terms


@cache
def _wordnet_table() -> str:
    """As scripts/build_wordnet_table.py writes it."""
    return lzma.decompress(files("evapp_spn").joinpath("wordnet.tsv.xz").read_bytes()).decode()
