"""Which words stand near which, in running text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import sliding_window_view

from evapp.api import Tokens

REACH = 5
"""Two words are near if they are at most this far apart. Stop words count towards the distance."""
BLOCK_TOKENS = 100_000


def near_pairs(
    tokens: Tokens, is_keyword: ndarray, is_context: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """The document, the keyword and the other term, for each two tokens that are near."""
    lengths = np.diff(tokens.offsets)
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    # Gaps around the documents keep a window from reaching into the next one.
    line = np.full(len(rows) + REACH * (len(lengths) + 2) + 1, -1, dtype=np.int32)
    starts = np.arange(len(rows)) + REACH * rows
    line[starts + REACH] = np.where(is_context[tokens.ids], tokens.ids, -1)
    centres = np.flatnonzero(is_keyword[tokens.ids])
    keywords = tokens.ids[centres]
    around = sliding_window_view(line, 2 * REACH + 1)[starts[centres]]
    found = np.flatnonzero((around >= 0) & (around != keywords[:, None]))
    centre = found // around.shape[1]
    return rows[centres][centre], keywords[centre], around.ravel()[found]


def blocks(tokens: Tokens) -> Iterator[Tokens]:
    """Runs of whole documents, to bound the memory that their windows take."""
    offsets = tokens.offsets
    cuts = np.flatnonzero(np.diff(offsets[:-1] // BLOCK_TOKENS)) + 1
    for first, last in pairwise([0, *cuts, len(offsets) - 1]):
        ids = tokens.ids[offsets[first] : offsets[last]]
        yield Tokens(ids, offsets[first : last + 1] - offsets[first])


def select(tokens: Tokens, rows: ndarray) -> Tokens:
    starts = tokens.offsets[rows]
    lengths = tokens.offsets[rows + 1] - starts
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    positions = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
    return Tokens(tokens.ids[positions], offsets)
