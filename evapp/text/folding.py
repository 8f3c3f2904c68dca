"""Folds case, widths and traditional characters, and turns separators into spaces.

Folding keeps the length, so an offset in folded text is the same offset in the original.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

_SIGNS = "+#'"  # these can be part of a word: C++, C#, won't
_APOSTROPHES = "\u2018\u2019\u02bc"
INVISIBLE = "\u00ad\u200c\u200d\u2060"  # soft hyphens and joiners stand inside words

# Filled in as characters are met. 0 is "not yet": nothing folds to it.
_table = np.zeros(0x110000, np.uint32)


def fold(text: str) -> str:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    folded = _table.take(codes)
    if not folded.all():
        for code in np.flatnonzero(np.bincount(codes[folded == 0])).tolist():
            _table[code] = ord(_fold_character(chr(code)))
        folded = _table.take(codes)
    return str(folded.data, "utf-32-le")


def fold_each(texts: Sequence[str]) -> list[str]:
    """As `fold` on each, in one pass."""
    folded = fold("".join(texts))
    return [folded[start:end] for start, end in pairwise(accumulate(map(len, texts), initial=0))]


def fold_words(text: str) -> str:
    """Fold a word list, keeping its lines."""
    return "\n".join(map(fold, text.splitlines()))


def strip_accents(word: str) -> str:
    """Drop the accents of Latin and Greek letters. Marks in other scripts tell words apart."""
    if word.isascii():
        return word
    return "".join(map(_unaccented, word))


@cache
def _unaccented(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base < "\u0400" else character


def _fold_character(character: str) -> str:
    if character in _APOSTROPHES:
        return "'"
    plain = unicodedata.normalize("NFKC", character).casefold()
    if len(plain) != 1:
        # A ligature would change the length, so it is opened later, word by word.
        return character if character.isalnum() else " "
    if "\ufe00" <= plain <= "\ufe0f":  # a variation selector, left behind by an emoji
        return " "
    if plain in _SIGNS or plain in INVISIBLE or unicodedata.category(plain)[0] in "LMN":
        return _simplify(plain)
    return " "


def _simplify(character: str) -> str:
    if not unicodedata.name(character, "").startswith("CJK"):
        return character
    return _to_simplified()(character)[0]


@cache
def _to_simplified() -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC("t2s").convert
