"""How alike two records are: whether one text is an edit of the other, and which facts agree."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

import orjson

Facts = dict[str, str]
"""A record's fields as text, so that a CSV's "5" is a JSON file's 5."""

# Comparing letter by letter takes quadratic time, so longer texts are only sampled.
_COMPARED_WHOLE = 2000
_PIECES, _PIECE_LENGTH = 200, 20
_SHORTEST_TELLING = 10
# Unrelated sentences on one subject share up to this much of their letters, in order.
_CHANCE = 0.6
_EDIT = 0.5


def is_edit(old: str, new: str, others: Iterable[str] = ()) -> bool:
    """Whether `new` keeps half of `old`, and is more like it than like any of the `others`.

    The others are its neighbours: what it shares with them too is only a form or a footer.
    """
    likeness = _likeness(old, new)
    return likeness >= _EDIT and all(_likeness(other, new) < likeness for other in others)


def _likeness(first: str, second: str) -> float:
    from rapidfuzz.distance import Indel

    shorter, longer = sorted((" ".join(t.casefold().split()) for t in (first, second)), key=len)
    spelling = 0.0
    if len(longer) <= _COMPARED_WHOLE:
        spelling = (Indel.normalized_similarity(shorter, longer) - _CHANCE) / (1 - _CHANCE)
    if len(shorter) < _SHORTEST_TELLING:
        return spelling
    # Pieces of the shorter text are still found when much has been added or cut.
    last = max(len(shorter) - _PIECE_LENGTH, 0)
    starts = range(0, last + 1, last // _PIECES + 1)
    found = sum(shorter[start : start + _PIECE_LENGTH] in longer for start in starts)
    return max(spelling, found / len(starts))


def facts_of(fields: str | None, ignored: Collection[str] = ()) -> Facts:
    values = orjson.loads(fields) if fields else {}
    return {name: str(value) for name, value in values.items() if name not in ignored}


class Comparison(NamedTuple):
    """The names of the facts that two records both have."""

    same: tuple[str, ...]
    different: tuple[str, ...]

    @classmethod
    def of(cls, first: Facts, second: Facts) -> Comparison:
        shared = sorted(first.keys() & second.keys())
        return cls(
            tuple(name for name in shared if first[name] == second[name]),
            tuple(name for name in shared if first[name] != second[name]),
        )

    @property
    def mostly_differ(self) -> bool:
        """One changed fact may be an update, such as a status. Most of them is another record."""
        return len(self.different) > max(1, len(self.same))
