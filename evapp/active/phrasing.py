"""Features that screening adds to the words: pairs of them, and those that open a document."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from evapp.api import Tokens, ragged
from evapp.api.matrices import smoothed_idf

_OPENING = 24
"""About a title's length."""
_PAIRED = 400
"""About an abstract's."""
_PAIR_BUCKETS = 1 << 21


def word_pairs(tokens: Tokens) -> csr_array:
    ids, places = tokens.ids.astype(np.int64), _places(tokens)
    buckets = (np.roll(ids, 1) * 1_000_003 + ids) % _PAIR_BUCKETS
    pairs = Tokens(buckets.astype(np.int32), tokens.offsets)
    return _weighed(ragged.keep(pairs, (places > 0) & (places < _PAIRED)))


def opening_words(tokens: Tokens) -> csr_array:
    return _weighed(ragged.keep(tokens, _places(tokens) < _OPENING))


def _places(tokens: Tokens) -> np.ndarray:
    """Each token's position in its document."""
    return np.arange(len(tokens.ids)) - tokens.offsets[:-1].repeat(np.diff(tokens.offsets))


def _weighed(features: Tokens) -> csr_array:
    """Unit TF-IDF rows, over the features that two documents or more have."""
    documents = len(features.offsets) - 1
    rows, ids, counts = ragged.tally(ragged.row_of_each(features), features.ids)
    holders = np.bincount(ids)
    shared = holders[ids] > 1
    rows, ids = rows[shared], ids[shared]
    weights = (1 + np.log(counts[shared])) * smoothed_idf(holders[ids], documents)
    weights /= np.sqrt(np.bincount(rows, np.square(weights)))[rows]
    columns = np.cumsum(holders > 1)[ids] - 1
    shape = documents, int((holders > 1).sum())
    return csr_array((weights.astype(np.float32), (rows, columns)), shape=shape)
