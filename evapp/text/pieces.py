"""Turns many texts into tokens, applying the token rules once to each distinct piece."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from evapp.api import Tokens, ragged
from evapp.text.numbering import Numbering, PieceNumbers
from evapp.text.token_rules import words_in


@dataclass(frozen=True)
class Analysed:
    """Some texts as tokens, whose ids are places in `words`."""

    words: list[str]
    tokens: Tokens


class PieceMemory:
    """The words of every piece that it has met."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._numbers = PieceNumbers()
        self._word_ids = Numbering[str]()
        self._words: list[str] = []
        self._piece_words = ragged.concatenate([])

    def __len__(self) -> int:
        return len(self._numbers.pieces)

    def analyse(self, blocks: Iterable[list[str]]) -> Analysed:
        """Each block is some texts that are folded and segmented."""
        split = [self._numbers.split([text.encode() for text in block]) for block in blocks]
        self._learn_new_pieces()
        parts = [self._as_words(pieces) for pieces in split]

        used = np.zeros(len(self._words), bool)
        for part in parts:
            used[part.ids] = True
        words = list(map(self._words.__getitem__, np.flatnonzero(used).tolist()))
        places = np.cumsum(used, dtype=np.int32) - 1
        renumbered = [Tokens(places.take(ids), offsets) for ids, offsets in parts]
        return Analysed(words, ragged.concatenate(renumbered))

    def _as_words(self, pieces: Tokens) -> Tokens:
        ids, offsets = ragged.gather(self._piece_words, pieces.ids)
        return Tokens(ids, offsets[pieces.offsets])

    def _learn_new_pieces(self) -> None:
        fresh = self._numbers.pieces.after(len(self._piece_words.offsets) - 1)
        words = [words_in(piece.decode(), self._language) for piece in fresh]
        learned = Tokens(
            self._word_ids.numbers(list(chain.from_iterable(words))),
            ragged.offsets_of(np.fromiter(map(len, words), np.int64, len(words))),
        )
        self._words += self._word_ids.after(len(self._words))
        self._piece_words = ragged.concatenate([self._piece_words, learned])


def merged(parts: Sequence[Analysed]) -> Analysed:
    """Consecutive results as one."""
    if len(parts) == 1:
        return parts[0]
    word_ids = Numbering[str]()
    renumbered = [
        Tokens(word_ids.numbers(part.words).take(part.tokens.ids), part.tokens.offsets)
        for part in parts
    ]
    return Analysed(list(word_ids), ragged.concatenate(renumbered))
