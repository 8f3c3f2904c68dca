"""Gives each distinct piece of text (what stands between spaces) a number.

Making a Python string of every piece to look it up would be most of the cost of adding documents.
So a piece's bytes are read as two integers, and tried first in a cache that NumPy searches.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice
from typing import TypeVar

import numpy as np

from evapp.api import Tokens
from evapp.api.ragged import offsets_of

Key = TypeVar("Key")

_FIRST_SLOT_BITS, _SLOT_BITS = 12, 19
_LONGEST_CACHED = 16
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Numbering(defaultdict[Key, int]):
    """Gives each key, when it is first looked up, the next number."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def numbers(self, keys: Sequence[Key]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))

    def after(self, known: int) -> list[Key]:
        """The keys that came after the first `known`."""
        return list(islice(reversed(self), len(self) - known))[::-1]


class PieceNumbers:
    def __init__(self) -> None:
        self.pieces = Numbering[bytes]()
        # Each slot holds a piece's first eight bytes, its next eight, and its number.
        self._cache = np.zeros((1 << _FIRST_SLOT_BITS, 3), np.uint64)

    def split(self, texts: Sequence[bytes]) -> Tokens:
        """The numbers of each text's pieces. The texts are UTF-8, without NUL."""
        joined = b" ".join([b"", *texts, b" " * _LONGEST_CACHED])
        inside = np.frombuffer(joined, np.uint8) > ord(" ")
        edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        return Tokens(self._numbers(joined, starts, ends), starts.searchsorted(text_starts))

    def _numbers(self, joined: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        # The full cache takes milliseconds to clear, which a single query shouldn't wait for.
        if len(self._cache) < min(len(self.pieces) + len(starts), 1 << _SLOT_BITS):
            self._cache = np.zeros((1 << _SLOT_BITS, 3), np.uint64)
        lengths = ends - starts
        eight_bytes_from = np.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))
        heads = eight_bytes_from[starts] & _MASKS.take(lengths, mode="clip")
        tails = eight_bytes_from[starts + 8] & _MASKS.take(lengths - 8, mode="clip")
        hashes = heads * _MIXERS[0] + tails * _MIXERS[1]
        slots = (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        slots &= len(self._cache) - 1

        cached = self._cache.take(slots, axis=0)
        numbers = cached[:, 2].astype(np.int32)
        too_long = lengths > _LONGEST_CACHED
        missed = np.flatnonzero((cached[:, 0] != heads) | (cached[:, 1] != tails) | too_long)
        places = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        numbers[missed] = self.pieces.numbers([joined[start:end] for start, end in places])

        new = missed[~too_long[missed]]
        entries = heads[new], tails[new], numbers[new].astype(np.uint64)
        self._cache[slots[new]] = np.column_stack(entries)
        return numbers
