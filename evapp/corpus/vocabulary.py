"""A corpus's terms, read from the file only as far as they are asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from evapp.api import ragged
from evapp.store import words as stored_words
from evapp.store.database import Database
from evapp.text.analyser import Analyser
from evapp.text.folding import fold
from evapp.text.numbering import Numbering


class _Listing(NamedTuple):
    stems: list[str]
    words: list[str]
    """Every word, by term and then by how much it is used."""
    offsets: list[int]


class Lexicon:
    """The stored words of a corpus, up to some term id."""

    def __init__(self, db: Database, corpus: int, size: int, analyser: Analyser) -> None:
        self._db, self._corpus, self.size, self.analyser = db, corpus, size, analyser

    def terms_of(self, stems: Sequence[str]) -> dict[str, int]:
        found = stored_words.terms_of(self._db, self._corpus, stems)
        return {stem: term for stem, term in found.items() if term < self.size}

    def look_up(self, stems: Sequence[str]) -> np.ndarray:
        """Each stem's term id, or -1. For many stems, reading every term once is quicker."""
        few = 4 * len(stems) < self.size and "_every_term" not in vars(self)
        known = self.terms_of(stems) if few else self._every_term
        return np.fromiter(map(known.get, stems, repeat(-1)), np.int32, len(stems))

    @cached_property
    def _every_term(self) -> dict[str, int]:
        return stored_words.every_term(self._db, self._corpus, self.size)

    @cached_property
    def stop_terms(self) -> np.ndarray:
        return np.array(list(self.terms_of(list(self.analyser.stop_words)).values()), np.int64)

    @cached_property
    def listing(self) -> _Listing:
        terms, uses, stems, words = stored_words.every(self._db, self._corpus, self.size)
        # A term that was removed, or left out of an exported model, is blank.
        blank = np.flatnonzero(np.bincount(np.array(terms, np.int64), minlength=self.size) == 0)
        terms += blank.tolist()
        uses += [0] * len(blank)
        stems += [""] * len(blank)
        words += [""] * len(blank)
        order = np.lexsort((-np.array(uses, np.int64), np.array(terms, np.int64)))
        offsets = ragged.offsets_of(np.bincount(np.array(terms, np.int64)))
        firsts = order[offsets[:-1]].tolist()
        return _Listing(
            [stems[place] for place in firsts],
            [words[place] for place in order.tolist()],
            offsets.tolist(),
        )


class Vocabulary:
    """The first `size` stored terms, then any that only unstored documents have."""

    def __init__(
        self, lexicon: Lexicon, size: int | None = None, extra: Mapping[str, str] | None = None
    ) -> None:
        self.lexicon = lexicon
        self._stored = lexicon.size if size is None else size
        self._extra = extra or {}  # stem: word

    def __len__(self) -> int:
        return self._stored + len(self._extra)

    @property
    def language(self) -> str:
        return self.lexicon.analyser.language

    @cached_property
    def terms(self) -> list[str]:
        return self.lexicon.listing.stems[: self._stored] + list(self._extra)

    @cached_property
    def words(self) -> list[str]:
        _, words, offsets = self.lexicon.listing
        return [words[start] for start in offsets[: self._stored]] + list(self._extra.values())

    @cached_property
    def forms(self) -> list[list[str]]:
        _, words, offsets = self.lexicon.listing
        stored = [words[start:stop] for start, stop in pairwise(offsets[: self._stored + 1])]
        return stored + [[word] for word in self._extra.values()]

    @cached_property
    def stop(self) -> np.ndarray:
        flags = np.zeros(len(self), bool)
        stop_terms = self.lexicon.stop_terms
        flags[stop_terms[stop_terms < self._stored]] = True
        flags[self._stored :] = [stem in self.lexicon.analyser.stop_words for stem in self._extra]
        return flags

    def find(self, word: str) -> int | None:
        analyser = self.lexicon.analyser
        stem = analyser.term(fold(word).strip())
        term = self.lexicon.terms_of([stem]).get(stem)
        if term is not None and term < self._stored:
            return term
        return self._stored + list(self._extra).index(stem) if stem in self._extra else None

    def limited(self, size: int) -> Vocabulary:
        """Without the terms that came after the first `size`."""
        if size == self._stored and not self._extra:
            return self
        return Vocabulary(self.lexicon, size)

    def encode(self, words: Sequence[str]) -> tuple[np.ndarray, Vocabulary]:
        """The words' term ids, in a vocabulary extended with those that the corpus lacks."""
        stems = list(map(self.lexicon.analyser.term, words))
        terms = self.lexicon.look_up(stems)
        unknown = np.flatnonzero(terms < 0).tolist()
        new_stems = [stems[place] for place in unknown]
        terms[unknown] = self.lexicon.size + Numbering[str]().numbers(new_stems)
        extra = dict(zip(new_stems, (words[place] for place in unknown), strict=True))
        return terms, Vocabulary(self.lexicon, extra=extra)
