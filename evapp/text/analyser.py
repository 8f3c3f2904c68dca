"""Text to words, and words to terms. Documents and queries pass through the same rules."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count
from typing import NamedTuple

import numpy as np
import Stemmer

from evapp.api import Tokenizer, Tokens, UsageError
from evapp.text.folding import fold, strip_accents
from evapp.text.ragged import concatenate, gather, offsets_of
from evapp.text.stop_words import stop_words
from evapp.text.words import words_in

RULES_VERSION = 1
NO_STEMMING = "none"


def languages() -> list[str]:
    return [*Stemmer.algorithms(), NO_STEMMING]


class Span(NamedTuple):
    """A word, and where the original text has it."""

    start: int
    end: int
    word: str


@dataclass(frozen=True)
class Analysed:
    """Some texts as tokens, whose ids are places in `words`."""

    words: list[str]
    tokens: Tokens


class Analyser:
    """For one thread, as its stemmer is."""

    def __init__(self, language: str, tokenizer: Tokenizer) -> None:
        if language not in languages():
            known = ", ".join(languages())
            raise UsageError(f"There is no stemmer for '{language}'. Choose one of: {known}.")
        self.language = language
        self.tokenizer = tokenizer
        self.stop_words = stop_words(language)
        self._stemmer = None if language == NO_STEMMING else Stemmer.Stemmer(language, 0)

    @property
    def version(self) -> str:
        """Changes when the same text may give other terms."""
        parts = RULES_VERSION, Stemmer.version(), self.tokenizer.version
        return "rules {}, stemmer {}, tokenizer {}".format(*parts)

    def words(self, text: str) -> list[str]:
        pieces = self._pieces(fold(text))
        return [word for piece in pieces for word in words_in(piece, self.language)]

    def spans(self, text: str) -> Iterator[Span]:
        """As `words`, with places. Words that come from one piece, as in a+b, share its span."""
        folded, end = fold(text), 0
        for piece in self._pieces(folded):
            start = folded.index(piece, end)
            end = start + len(piece)
            for word in words_in(piece, self.language):
                inside = piece.find(word)
                if inside < 0:
                    yield Span(start, end, word)
                else:
                    yield Span(start + inside, start + inside + len(word), word)

    def term(self, word: str) -> str:
        """The stem that a word is indexed under."""
        if self.language == "english":
            word = strip_accents(word)
        if self._stemmer is None or word in self.stop_words:
            return strip_accents(word)
        stem = strip_accents(self._stemmer.stemWord(word))
        # "willing" mustn't become the stop word "will".
        return word if stem in self.stop_words else stem

    def analyse(self, texts: Sequence[str]) -> Analysed:
        """As `words` for many texts, applying the rules once to each distinct piece."""
        folded = fold("".join(texts))
        piece_ids: dict[str, int] = defaultdict(count().__next__)
        found: list[int] = []
        ends = [0]
        for text, end in zip(texts, accumulate(map(len, texts)), strict=True):
            found += map(piece_ids.__getitem__, self._pieces(folded[end - len(text) : end]))
            ends.append(len(found))

        word_ids: dict[str, int] = defaultdict(count().__next__)
        words = [words_in(piece, self.language) for piece in piece_ids]
        piece_words = Tokens(
            np.fromiter(map(word_ids.__getitem__, chain.from_iterable(words)), np.int32),
            offsets_of(np.fromiter(map(len, words), np.int64, len(words))),
        )
        tokens = gather(piece_words, np.fromiter(found, np.int32, len(found)))
        return Analysed(list(word_ids), Tokens(tokens.ids, tokens.offsets[ends]))

    def _pieces(self, folded: str) -> list[str]:
        if not folded.isascii():
            parts = re.split(f"([{self.tokenizer.characters}]+)", folded)
            if len(parts) > 1:
                parts[1::2] = self.tokenizer.segment(parts[1::2])
                folded = " ".join(parts)
        return folded.split()


def merged(parts: Sequence[Analysed]) -> Analysed:
    """Consecutive results as one."""
    word_ids: dict[str, int] = defaultdict(count().__next__)
    renumbered = []
    for part in parts:
        ids = np.fromiter(map(word_ids.__getitem__, part.words), np.int32, len(part.words))
        renumbered.append(Tokens(ids.take(part.tokens.ids), part.tokens.offsets))
    return Analysed(list(word_ids), concatenate(renumbered))
