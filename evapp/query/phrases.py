"""Finds the documents that hold some words side by side.

A phrase is a set of steps, each over one token. English words make a chain of them. Chinese gets a
step for every way that a tokenizer could have cut it, so that how it did cut makes no difference.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from evapp.api import Tokens, ragged
from evapp.corpus.snapshot import Snapshot
from evapp.query.terms import Terms
from evapp.store.segments import COUNT_BITS, Segment

_FEW_TERMS = 64  # with more, one pass over a segment's postings beats a look-up for each
_TOKENS_KEPT = 40_000_000


class Step(NamedTuple):
    """From one place in a phrase to a later one, over any of some terms."""

    start: int
    end: int
    terms: np.ndarray


class Phrases:
    """Remembers its latest answers, since a person who types asks for them again and again."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._segments = [(each, each.read("keys") > 0) for each in terms.snapshot.segments]
        segments = terms.snapshot.segments
        ends = accumulate(each.size for each in segments)
        self._keeping = {s.id for s, end in zip(segments, ends, strict=True) if end <= _TOKENS_KEPT}
        self.rows = lru_cache(32)(self._rows)

    @classmethod
    def of(cls, snapshot: Snapshot) -> Phrases:
        terms = Terms.of(snapshot)
        return snapshot.kept("phrases", lambda: cls(terms))

    def holding(self, terms: np.ndarray) -> np.ndarray:
        """A mask of the rows that have any of these terms."""
        return self._matching([Step(0, 1, terms)], 1)

    def _rows(
        self, words: tuple[str, ...], prefix: bool = False, quoted: bool = True
    ) -> np.ndarray:
        """A mask, which mustn't be changed. With `prefix`, the last word may go on.

        Unquoted Chinese may not begin and end in the middle of two words, as 利率 does in 胜利率领,
        unless no word of the corpus holds it.
        """
        return self._matching(*self._steps(words, prefix, quoted))

    def _matching(self, steps: list[Step], end: int) -> np.ndarray:
        masks = [self._matches(segment, steps, end)[live] for segment, live in self._segments]
        return np.concatenate([np.zeros(0, bool), *masks])

    def _matches(self, segment: Segment, steps: list[Step], end: int) -> np.ndarray:
        """By slot. Tokens are read only for documents that the postings can't decide."""
        slots = len(segment.offsets) - 1
        matches, parts = np.zeros(slots, bool), []
        for step in steps:
            if step.start == 0 and step.end == end:
                matches |= _holding(segment, step.terms)
            else:
                parts.append(step)
        if not parts:
            return matches

        def narrow(held: np.ndarray | None, terms: np.ndarray) -> np.ndarray:
            holding = _holding(segment, terms)
            return np.flatnonzero(holding) if held is None else held[holding[held]]

        candidates = _follow(parts, end, narrow)
        candidates = candidates[~matches[candidates]]
        if 4 * len(candidates) > slots:
            candidates = np.arange(slots)  # picking out so many costs more than walking the rest
        if len(candidates):
            matches[candidates[_walk(self._tokens(segment, candidates), parts, end)]] = True
        return matches

    def _tokens(self, segment: Segment, slots: np.ndarray) -> Tokens:
        """A segment keeps the chunks that it reads, and a few slots can touch nearly all."""
        if segment.id not in self._keeping:
            segment = Segment(
                self._terms.snapshot.db, segment.id, segment.first_serial, segment.size
            )
        return segment.tokens(slots)

    def _steps(self, words: tuple[str, ...], prefix: bool, quoted: bool) -> tuple[list[Step], int]:
        """The steps in order, and the place where the phrase ends."""
        terms = self._terms
        units: list[str] = []
        for segmented, group in groupby(words, terms.is_segmented):
            run = list(group)
            units += ["".join(run)] if segmented else run
        steps, place = [], 0
        for number, unit in enumerate(units):
            first, last = number == 0, number == len(units) - 1
            if terms.is_segmented(unit):
                for start, end, found in self._cuts(unit, first, last, quoted):
                    steps.append(Step(place + start, place + end, found))
            else:
                found = np.array(list(terms.find([unit]).values()), np.int64)
                if prefix and last:
                    found = np.union1d(found, terms.starting_with(unit))
                steps.append(Step(place, place + len(unit), found))
            place += len(unit)
        return [step for step in steps if len(step.terms)], place

    def _cuts(
        self, run: str, first: bool, last: bool, quoted: bool
    ) -> Iterator[tuple[int, int, np.ndarray]]:
        terms = self._terms
        parts = list(terms.parts(run))
        known = terms.find(run[start:end] for start, end in parts)
        anyhow = quoted or not len(terms.around(run))
        for start, end in sorted({*parts, (0, len(run))}):
            part, before, after = run[start:end], first and start == 0, last and end == len(run)
            if part == run or (anyhow and (before or after)):
                yield start, end, terms.around(part, before, after)
            elif part in known:
                yield start, end, np.array([known[part]])


def _follow(
    steps: list[Step], end: int, advance: Callable[[np.ndarray | None, np.ndarray], np.ndarray]
) -> np.ndarray:
    """The numbers that some steps carry from a phrase's start to its end, in order.

    `advance` takes those that have come so far (None at the start) over a step's terms. Only the
    places still ahead are remembered, so a long phrase needs no more memory than a short one.
    """
    ahead: dict[int, np.ndarray] = {}
    for place, leaving in groupby(steps, lambda step: step.start):
        here = ahead.get(place)
        ahead = {later: found for later, found in ahead.items() if later > place}
        if place and here is None:
            continue
        for step in leaving:
            if len(found := advance(here, step.terms)):
                others = ahead.get(step.end)
                ahead[step.end] = found if others is None else _union(others, found)
    return ahead.get(end, np.zeros(0, np.intp))


def _union(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of two sorted arrays, which a stable sort merges in one pass."""
    return ragged.runs(np.sort(np.concatenate([first, second]), kind="stable"))[0]


def _holding(segment: Segment, terms: np.ndarray) -> np.ndarray:
    """By slot, whether a document has any of the terms."""
    present = np.flatnonzero(_among(segment.terms, terms))
    if len(present) <= _FEW_TERMS:
        parts = segment.postings(segment.terms[present])
        postings = np.concatenate([np.zeros(0, np.uint32), *parts])
    else:
        by_term = Tokens(segment.arrays["postings"].read(), segment.starts)
        postings = ragged.gather(by_term, present).ids
    holding = np.zeros(len(segment.offsets) - 1, bool)
    holding[postings >> COUNT_BITS] = True
    return holding


def _walk(tokens: Tokens, steps: list[Step], end: int) -> np.ndarray:
    """The rows in which some steps lead, token by token, from the phrase's start to its end."""
    ends_document = np.zeros(len(tokens.ids) + 1, bool)
    ends_document[tokens.offsets] = True

    def advance(positions: np.ndarray | None, terms: np.ndarray) -> np.ndarray:
        """Each position is the one after a match so far."""
        if positions is None:
            return np.flatnonzero(_among(tokens.ids, terms)) + 1
        positions = positions[~ends_document[positions]]
        return positions[_among(tokens.ids[positions], terms)] + 1

    return tokens.offsets.searchsorted(_follow(steps, end, advance), "left") - 1


def _among(ids: np.ndarray, terms: np.ndarray) -> np.ndarray:
    if len(terms) == 1:
        return ids == int(terms[0])
    wanted = np.zeros(terms.max() + 2, bool)
    wanted[terms] = True
    return wanted.take(ids, mode="clip")
