"""Array arithmetic on `Tokens`: rows of different lengths, stored end to end.

Unlike the rest of `evapp.api`, this loads NumPy, so import it by its own name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from evapp.api.documents import Tokens


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def gather(tokens: Tokens, rows: np.ndarray) -> Tokens:
    """These rows, in this order."""
    starts = tokens.offsets.take(rows)
    places, offsets = _ranges(starts, tokens.offsets[1:].take(rows) - starts)
    return Tokens(tokens.ids.take(places), offsets)


def window(tokens: Tokens, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each row's tokens from `start` to `stop` are, and each row's offset among those."""
    lengths = (np.minimum(np.diff(tokens.offsets), stop) - start).clip(min=0)
    return _ranges(tokens.offsets[:-1] + start, lengths)


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = offsets_of(lengths)
    places = np.repeat(starts - offsets[:-1], lengths)
    places += np.arange(offsets[-1])
    return places, offsets


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    ids = np.concatenate([np.zeros(0, np.int32), *(each.ids for each in parts)])
    lengths = np.concatenate([np.zeros(0, np.int64), *(np.diff(each.offsets) for each in parts)])
    return Tokens(ids, offsets_of(lengths))


def keep(tokens: Tokens, wanted: np.ndarray) -> Tokens:
    """The same rows, with only the positions that are wanted."""
    dropped = np.flatnonzero(~wanted)
    return Tokens(tokens.ids[wanted], tokens.offsets - np.searchsorted(dropped, tokens.offsets))


def row_of_each(tokens: Tokens) -> np.ndarray:
    """The row that each position belongs to."""
    return np.repeat(np.arange(len(tokens.offsets) - 1, dtype=np.int32), np.diff(tokens.offsets))


def runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of a sorted array, and the offsets of their runs."""
    edges = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    offsets = np.flatnonzero(edges)
    return ordered.take(offsets[:-1]), offsets


def tally(major: np.ndarray, minor: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct (major, minor) pair in order, and how often it occurs."""
    # Side by side, a pair is one 64-bit number, and NumPy sorts those fastest.
    pairs = np.empty((len(major), 2), "<i4")
    pairs[:, 0], pairs[:, 1] = minor, major
    numbers = pairs.view("<i8").ravel()
    numbers.sort()
    distinct, offsets = runs(numbers)
    halves = distinct.view("<i4")
    return halves[1::2].copy(), halves[::2].copy(), np.diff(offsets)


def blocks(lengths: np.ndarray, most_tokens: int, most_rows: int) -> Iterator[slice]:
    """Consecutive rows in groups of bounded size. A row that is too long stands alone."""
    offsets, start = offsets_of(lengths), 0
    while start < len(lengths):
        fitting = int(np.searchsorted(offsets, offsets[start] + most_tokens, "right")) - 1
        stop = min(max(fitting, start + 1), start + most_rows)
        yield slice(start, stop)
        start = stop


def part(tokens: Tokens, rows: slice) -> Tokens:
    offsets = tokens.offsets[rows.start : rows.stop + 1]
    return Tokens(tokens.ids[offsets[0] : offsets[-1]], offsets - offsets[0])
