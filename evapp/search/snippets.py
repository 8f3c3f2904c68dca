"""Finds a query's words in a document's original text, and the passage that shows them best."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np

from evapp.corpus.workspace import Workspace
from evapp.query.literals import FOLDED_AT_ONCE, phrase_pattern, word_patterns
from evapp.query.selection import Matcher
from evapp.query.syntax import Words, wanted_words
from evapp.query.terms import Terms
from evapp.store import words as stored_words
from evapp.text.folding import fold

WIDTH = 160

Span = tuple[int, int]
_Phrase = tuple[tuple[tuple[str, ...], ...], bool]
"""The spellings of each word, and whether the last may go on."""

_ELLIPSIS = "…"
_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}  # PDFs are full of them
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？；\n]\s*")
_SPACES = re.compile(r"\s+")
_WRAP_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff])\r?\n(?=[\u4e00-\u9fff])")
_NO_SPANS = np.zeros((0, 2), np.int32)
_LONGEST_PHRASE = 32
_MOST_TRIALS = 1_000_000  # matches to build a passage around, times words to look for in it


@dataclass(frozen=True)
class Snippet:
    text: str
    """A passage on one line, with an ellipsis where the document goes on."""
    highlights: tuple[Span, ...]
    """The start and end of each match in `text`."""
    page: int | None
    """The page of its first match, from 1, if the document has pages."""
    start: int
    """Where the document's text has the passage."""


class Highlighter:
    """For one query. With `plain`, the query is only words, as in a file of queries."""

    def __init__(self, workspace: Workspace, query: str, plain: bool = False) -> None:
        with workspace.reading() as snapshot:
            matcher = Matcher(workspace, snapshot)
            typed = [Words(piece, 0) for piece in query.split()]
            nodes = typed if plain else list(wanted_words(matcher.parse(query)))
            self._stems, self._phrases = _sought(matcher.terms, nodes)
        self._word_patterns = word_patterns(self._stems)

    def find(self, text: str) -> list[Span]:
        """Every match, in order. Those that touch are one."""
        return _merged(np.concatenate(self._matches(text)))

    def snippet(self, text: str, pages: Sequence[int] = (), width: int = WIDTH) -> Snippet:
        """About `width` characters around the best matches, or else the opening."""
        matches = self._matches(text)
        first, last = _best_stretch(matches, width) if len(matches[0]) else (0, 0)
        start, end = _passage(text, first, last, width)
        inside = [spans[(spans[:, 0] < end) & (spans[:, 1] > start)] for spans in matches]
        shown, highlights = _on_one_line(
            text, start, end, _merged(np.concatenate(inside).clip(start, end))
        )
        return Snippet(
            shown, highlights, max(1, bisect_right(pages, first)) if pages else None, start
        )

    def _matches(self, text: str) -> list[np.ndarray]:
        """The spans of each word, prefix and phrase that the text has, in order.

        Folding keeps offsets, so they hold for the original too.
        """
        blocks = range(0, len(text) if self._stems else 0, FOLDED_AT_ONCE)
        folded = "".join(fold(text[start : start + FOLDED_AT_ONCE]) for start in blocks)
        # Looking for a phrase's letters is far quicker than making its pattern.
        possible = (
            phrase_pattern(words, prefix)
            for words, prefix in self._phrases
            if all(any(each in folded for each in spellings) for spellings in words)
        )
        found: dict[object, array[int]] = defaultdict(lambda: array("i"))
        for number, pattern in enumerate(chain(self._word_patterns, possible)):
            for match in pattern.finditer(folded):
                found[self._stems.get(match[0], number)].extend(match.span())
        spans = [np.array(each, np.int32).reshape(-1, 2) for each in found.values()]
        return [each[each[:, 0].argsort(kind="stable")] for each in spans] or [_NO_SPANS]


def _sought(terms: Terms, nodes: Sequence[Words]) -> tuple[dict[str, str], list[_Phrase]]:
    """The telling words' spellings, with their stems; and the prefixes and runs of words."""
    analyser, snapshot = terms.analyser, terms.snapshot
    typed = [(words, node.prefix) for node in nodes if (words := analyser.words(node.text))]
    every = [word for words, _ in typed for word in words]
    telling = set(terms.telling(every))
    stems = {word: analyser.term(word) for word in every}
    forms = stored_words.forms(snapshot.db, snapshot.corpus.id, list(stems.values()))

    def spellings(word: str) -> tuple[str, ...]:
        plain = [word, *forms.get(stems[word], ())]
        joined = (reduce(lambda w, pair: w.replace(*pair), _LIGATURES.items(), w) for w in plain)
        return tuple(dict.fromkeys([*plain, *joined]))

    spelled = {each: stems[word] for word in stems if word in telling for each in spellings(word)}
    runs = [(words[-1:], True) for words, prefix in typed if prefix]
    runs += [(words, prefix) for words, prefix in typed if 1 < len(words) <= _LONGEST_PHRASE]
    phrases = ((tuple(map(spellings, words)), prefix) for words, prefix in runs)
    return spelled, list(dict.fromkeys(phrases))


def _best_stretch(matches: list[np.ndarray], width: int) -> Span:
    """From the first to the last match of the stretch that has the most different words."""
    length = width * 3 // 4  # the rest is for what comes before and after
    spans = np.concatenate(sorted(matches, key=len))
    # Of very many stretches, only those that hold the rarest words are tried.
    rarest = np.sort(spans[: 1 + _MOST_TRIALS // len(matches), 0])
    starts = np.unique(spans[:, 0])
    starts = starts[rarest.searchsorted(starts + length) > rarest.searchsorted(starts)]
    reach = starts + length
    scores = np.zeros(len(starts))
    for found in matches:
        times = found[:, 0].searchsorted(reach) - found[:, 0].searchsorted(starts)
        # A word that is all over the document says less about where to look.
        worth = 1 + 1 / len(found)
        scores += worth * ((times > 0) + 0.05 * times.clip(max=3))
    best = scores.argmax()
    inside = (spans[:, 0] >= starts[best]) & (spans[:, 0] < reach[best])
    return int(starts[best]), int(spans[inside, 1].max())


def _passage(text: str, first: int, last: int, width: int) -> Span:
    """Widen a stretch, starting with its sentence if that is near, and cutting between words."""
    last = min(last, first + width)
    spare = width - (last - first)
    start = max(0, min(first - spare // 2, len(text) - width))
    if start:
        boundary = _SENTENCE_END.search(text, start, first) or _SPACES.search(text, start, first)
        start = boundary.end() if boundary else start
    end = min(len(text), start + width)
    if end < len(text):
        space = text.rfind(" ", max(last, end - 20), end + 1)
        end = space if space > 0 else end
    return start, end


def _on_one_line(
    text: str, start: int, end: int, spans: list[Span]
) -> tuple[str, tuple[Span, ...]]:
    """The passage with its runs of white space closed up, and the spans as they then fall."""
    opening = _ELLIPSIS if start else ""

    def up_to(place: int) -> str:
        return opening + _SPACES.sub(" ", _WRAP_IN_CHINESE.sub("", text[start:place].lstrip()))

    highlights = tuple((len(up_to(first + 1)) - 1, len(up_to(last))) for first, last in spans)
    return up_to(end).rstrip() + (_ELLIPSIS if end < len(text) else ""), highlights


def _merged(spans: np.ndarray) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans.tolist()):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
