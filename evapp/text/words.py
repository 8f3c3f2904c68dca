"""The token rules: which words a piece of folded text, without spaces, stands for."""

from __future__ import annotations

import re
import unicodedata

from evapp.text.folding import INVISIBLE

LONGEST_WORD = 64  # a SHA-256 in hex; beyond it, base64 and the like only bloat the vocabulary

_LETTER = r"[^+#'\s]"
_SIGNED = rf"[a-z]+\+\+(?![a-z+])|[a-z]#(?!{_LETTER}|#)"
_ENGLISH_WORD = re.compile(rf"{_SIGNED}|{_LETTER}+(?:'{_LETTER}+)*")
# Elsewhere an apostrophe joins two words: l'avion, dell'arte.
_WORD = re.compile(rf"{_SIGNED}|{_LETTER}+")
# Thai, Lao, Burmese, Khmer and kana have no spaces and no segmenter here.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
_BY_SCRIPT = re.compile(f"([{_UNSPACED}]+)|([^{_UNSPACED}]+)")
_VISIBLE = dict.fromkeys(map(ord, INVISIBLE + "\u0307"))  # the dot is left by folding İ


def words_in(piece: str, language: str) -> list[str]:
    # The usual cases first: a plain word, and one that the Chinese segmenter has cut out.
    if piece.isalnum() and (piece.isascii() or "\u4e00" <= piece < "\ua000"):
        return [piece[:LONGEST_WORD]]
    pattern = _ENGLISH_WORD if language == "english" else _WORD
    if piece.isascii():
        return [word[:LONGEST_WORD] for word in pattern.findall(piece)]
    piece = unicodedata.normalize("NFKC", piece).casefold().translate(_VISIBLE)
    words: list[str] = []
    for unspaced, spaced in _BY_SCRIPT.findall(piece):
        words += _pairs(unspaced) if unspaced else pattern.findall(spaced)
    return [word[:LONGEST_WORD] for word in words]


def _pairs(run: str) -> list[str]:
    """Overlapping pairs of characters, so that a word is found inside a run."""
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]
