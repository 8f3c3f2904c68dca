"""How terms go together within one topic's documents: by co-occurrence, and by context."""

from __future__ import annotations

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import coo_array, csr_array

from evapp.api import Tokens, ragged

CONTEXT_WORDS = 10
# Below these, chance would make rare words look perfectly correlated.
LEAST_SHARED_DOCUMENTS = 2
LEAST_MEETINGS = 2
LEAST_CONTEXT_WORDS = 5

REACH = 5
"""Two words are near if they are at most this far apart. Stop words count towards the distance."""
BLOCK_TOKENS = 100_000


def cooccurrence(holds: csr_array) -> coo_array:
    """For each two columns of ones: the documents that hold both, over those that hold either."""
    each = holds.sum(axis=0)
    both = (holds.T @ holds).tocoo()
    either = each[both.row] + each[both.col] - both.data
    both.data *= (both.data >= LEAST_SHARED_DOCUMENTS) / either
    return both


def context_vectors(tokens: Tokens, terms: ndarray, usable: ndarray) -> csr_array:
    """`terms` by the vocabulary: the densest words near each, in meetings for each use of it."""
    size = len(usable)
    places = np.full(size, -1)
    places[terms] = np.arange(len(terms))
    _, keywords, others = near_pairs(tokens, places >= 0, usable)
    pairs, meetings = np.unique(places[keywords] * size + others, return_counts=True)
    repeated = meetings >= LEAST_MEETINGS
    (owners, words), meetings = np.divmod(pairs[repeated], size), meetings[repeated]
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    best = np.lexsort((-meetings, owners))[ranks < CONTEXT_WORDS]
    uses = np.bincount(places[tokens.ids] + 1, minlength=len(terms) + 1)[1:]
    densities = meetings[best] / uses[owners[best]]
    return csr_array((densities, (owners[best], words[best])), (len(terms), size), np.float32)


def cosines(vectors: csr_array) -> coo_array:
    """The cosine of each two context vectors that hold enough words to be compared."""
    sizes = np.diff(vectors.indptr)
    vectors = vectors.copy()
    vectors.data *= np.repeat(sizes >= LEAST_CONTEXT_WORDS, sizes)
    vectors.eliminate_zeros()
    products = vectors @ vectors.T
    lengths = np.sqrt(products.diagonal())
    pairs = products.tocoo()
    pairs.data /= lengths[pairs.row] * lengths[pairs.col]
    return pairs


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
