"""Regular expressions that find words in folded text, quickly enough for megabytes of it."""

from __future__ import annotations

import os.path
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

FOLDED_AT_ONCE = 100_000
"""Characters. Folding takes 20 bytes for each while it works."""

# Digits, and the letters of scripts that put spaces between words: only those words have edges.
_SPACED = "[0-9a-z\u00c0-\u0dff\u1e00-\u1fff\ufb00-\ufb06]"
_WORD_END = rf"(?!{_SPACED}|\+\+|#)"


def phrase_pattern(words: Sequence[Sequence[str]], prefix: bool = False) -> re.Pattern[str]:
    """Matches words side by side, each given as its spellings. With `prefix` the last may go on."""
    parts = []
    for number, spellings in enumerate(words):
        # A pattern that opens with plain text is searched for many times faster, so the test of
        # what comes before a word follows the letters that its spellings share.
        shared = os.path.commonprefix(spellings)  # noqa: RUF071
        endings = sorted({each[len(shared) :] for each in spellings}, key=len, reverse=True)
        part = re.escape(shared)
        if _has_edge(spellings[0][0]):
            part += f"(?<!{_SPACED}{re.escape(shared)})"
        part += f"(?:{'|'.join(map(re.escape, endings))})"
        if _has_edge(spellings[0][-1]):
            part += f"{_SPACED}*" if prefix and number == len(words) - 1 else _WORD_END
        parts.append(part)
    return re.compile("[ ']*".join(parts))


def word_patterns(words: Iterable[str]) -> list[re.Pattern[str]]:
    """Patterns that match these words between them: one for each initial, however many words."""
    alike = defaultdict(list)
    for word in words:
        alike[word[0], _has_edge(word[-1])].append(word)
    return [phrase_pattern([spellings]) for spellings in alike.values()]


def _has_edge(character: str) -> bool:
    return bool(re.match(_SPACED, character))
