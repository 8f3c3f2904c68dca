"""Finds a query's words in a document's original text, and the passage that shows them best."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from evapp.engine.workspace import Workspace
from evapp.search.literals import phrase_pattern
from evapp.search.query import Words, wanted_words
from evapp.search.selection import Matcher
from evapp.search.terms import Terms
from evapp.store import word_lookup
from evapp.text.folding import fold

WIDTH = 160

Span = tuple[int, int]

_ELLIPSIS = "…"
_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}  # PDFs are full of them
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？；\n]\s*")
_SPACES = re.compile(r"\s+")
_WRAP_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff])\r?\n(?=[\u4e00-\u9fff])")
_LONGEST_PHRASE = 32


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
            self._patterns = _patterns(matcher.terms, nodes)

    def find(self, text: str) -> list[Span]:
        """Every match, in order. Those that touch are one."""
        return _merged(np.concatenate(self._matches(text)))

    def snippet(self, text: str, pages: Sequence[int] = (), width: int = WIDTH) -> Snippet:
        """About `width` characters around the best matches, or else the opening."""
        matches = self._matches(text)
        spans = np.concatenate(matches)
        first, last = _best_stretch(matches, width) if len(spans) else (0, 0)
        start, end = _passage(text, first, last, width)
        inside = spans[(spans[:, 0] < end) & (spans[:, 1] > start)].clip(start, end)
        shown, highlights = _on_one_line(text, start, end, _merged(inside))
        return Snippet(
            shown, highlights, max(1, bisect_right(pages, first)) if pages else None, start
        )

    def _matches(self, text: str) -> list[np.ndarray]:
        """The spans of each pattern. Folding keeps offsets, so they hold for the original too."""
        folded = fold(text)
        found = [[match.span() for match in each.finditer(folded)] for each in self._patterns]
        return [np.array(spans, np.int64).reshape(-1, 2) for spans in found or [[]]]


def _patterns(terms: Terms, nodes: Sequence[Words]) -> list[re.Pattern[str]]:
    """One for each telling word, and one for each run of words that were typed together."""
    analyser, snapshot = terms.analyser, terms.snapshot
    typed = [(words, node.prefix) for node in nodes if (words := analyser.words(node.text))]
    every = [word for words, _ in typed for word in words]
    telling = set(terms.telling(every))
    stems = {word: analyser.term(word) for word in every}
    forms = word_lookup.forms(snapshot.db, snapshot.corpus.id, list(stems.values()))

    def spellings(word: str) -> list[str]:
        plain = [word, *forms.get(stems[word], ())]
        return plain + [
            reduce(lambda w, pair: w.replace(*pair), _LIGATURES.items(), w) for w in plain
        ]

    phrases: list[tuple[list[str], bool]] = []
    for words, prefix in typed:
        phrases += [([word], False) for word in words if word in telling]
        if prefix:
            phrases.append((words[-1:], True))
        if 1 < len(words) <= _LONGEST_PHRASE:
            phrases.append((words, prefix))
    patterns = (phrase_pattern(list(map(spellings, words)), prefix) for words, prefix in phrases)
    return list(dict.fromkeys(patterns))


def _best_stretch(matches: list[np.ndarray], width: int) -> Span:
    """From the first to the last match of the stretch that has the most different words."""
    spans = np.concatenate(matches)
    starts = np.unique(spans[:, 0])
    reach = starts + width * 3 // 4  # the rest is for what comes before and after
    scores = np.zeros(len(starts))
    for found in filter(len, matches):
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
