"""Text to words, and words to terms. Documents and queries pass through the same rules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import Stemmer

from evapp.api import Tokenizer, UsageError, ragged
from evapp.text.folding import fold, fold_each, strip_accents
from evapp.text.pieces import Analysed, PieceMemory
from evapp.text.token_rules import stop_words, words_in

RULES_VERSION = 1
NO_STEMMING = "none"
_BLOCK_CHARACTERS = 150_000  # so that the arrays stay in the processor's cache
_FIRST_IDEOGRAPH = "\u2e80"  # the scripts from here on have no stemmer and no accents
_PIECES_REMEMBERED = 1_000_000


def languages() -> list[str]:
    return [*Stemmer.algorithms(), NO_STEMMING]


class Span(NamedTuple):
    """A word, and where the original text has it."""

    start: int
    end: int
    word: str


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
        self._memory = PieceMemory(language)

    @property
    def version(self) -> str:
        """Changes when the same text may give other terms."""
        parts = RULES_VERSION, Stemmer.version(), self.tokenizer.version
        return "rules {}, stemmer {}, tokenizer {}".format(*parts)

    def words(self, text: str) -> list[str]:
        pieces = self._segmented(fold(text)).split()
        return [word for piece in pieces for word in words_in(piece, self.language)]

    def spans(self, text: str) -> Iterator[Span]:
        """As `words`, with places. Words that come from one piece, as in a+b, share its span."""
        folded, end = fold(text), 0
        for piece in self._segmented(folded).split():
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
        if word >= _FIRST_IDEOGRAPH:
            return word
        if self.language == "english" and not word.isascii():
            word = strip_accents(word)
        if self._stemmer is None or word in self.stop_words:
            return strip_accents(word)
        stem = strip_accents(self._stemmer.stemWord(word))
        # "willing" mustn't become the stop word "will".
        return word if stem in self.stop_words else stem

    def analyse(self, texts: Sequence[str]) -> Analysed:
        """As `words` for many texts, applying the rules once to each distinct piece."""
        if len(self._memory) > _PIECES_REMEMBERED:
            self._memory = PieceMemory(self.language)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return self._memory.analyse(
            list(map(self._segmented, fold_each(texts[block])))
            for block in ragged.blocks(lengths, _BLOCK_CHARACTERS, len(texts))
        )

    def _segmented(self, folded: str) -> str:
        if folded.isascii():
            return folded
        script = self.tokenizer.characters
        parts = re.split(f"([{script}][ {script}]*)", folded)
        if len(parts) > 1:
            parts[1::2] = self.tokenizer.segment(parts[1::2])
        return " ".join(parts)
