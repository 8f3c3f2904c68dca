"""Which words stand near which, in running text."""

from __future__ import annotations

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import sliding_window_view

from evapp.api import Tokens, ragged

REACH = 5
"""Two words are near if they are at most this far apart. Stop words count towards the distance."""
BLOCK_TOKENS = 100_000


def near_pairs(
    tokens: Tokens, is_keyword: ndarray, is_context: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """The document, the keyword and the other term, for each two tokens that are near."""
    rows = ragged.row_of_each(tokens)
    # Gaps around the documents keep a window from reaching into the next one.
    line = np.full(len(rows) + REACH * (len(tokens.offsets) + 1) + 1, -1, dtype=np.int32)
    starts = np.arange(len(rows)) + REACH * rows
    line[starts + REACH] = np.where(is_context[tokens.ids], tokens.ids, -1)
    centres = np.flatnonzero(is_keyword[tokens.ids])
    keywords = tokens.ids[centres]
    around = sliding_window_view(line, 2 * REACH + 1)[starts[centres]]
    found = np.flatnonzero((around >= 0) & (around != keywords[:, None]))
    centre = found // around.shape[1]
    return rows[centres][centre], keywords[centre], around.ravel()[found]
