"""What the nets read in a document: each keyword's value, and which context words are near it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.sparse import csc_array, csr_array, vstack

from evapp.api import Documents, Tokens, ragged
from evapp.api.features import document_frequencies, tfidf
from evapp.api.matrices import smoothed_idf
from evapp_spn.correlations import BLOCK_TOKENS, near_pairs
from evapp_spn.tree import Tree

ROW_LENGTH = 2.0


class Inputs(NamedTuple):
    """Documents as one tree sees them."""

    values: csr_array
    """Documents by the tree's keywords."""
    near: csr_array
    """Documents by the tree's context words: whether each stands near its keyword."""

    def take(self, rows: ndarray) -> Inputs:
        return Inputs(self.values[rows], self.near[rows])


def term_weights(documents: Documents) -> ndarray:
    """Each term's inverse document frequency, or 0 for a stop word."""
    weights = smoothed_idf(document_frequencies(documents.counts), len(documents))
    return np.where(documents.vocabulary.stop, 0, weights).astype(np.float32)


class Features:
    """Some documents' inputs to some trees. The text is read once, however many trees there are."""

    def __init__(
        self,
        documents: Documents,
        weights: ndarray,
        trees: Sequence[Tree],
        report: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self._values = tfidf(documents.counts, weights, ROW_LENGTH).tocsc()
        self._terms = len(weights)
        keys = np.sort(np.concatenate([self._pair_keys(tree) for tree in trees]))
        self._pairs = keys[np.diff(keys, prepend=-1) > 0]
        self._near = self._find_pairs(documents.tokens, report)

    def of(self, tree: Tree) -> Inputs:
        near = self._near[:, np.searchsorted(self._pairs, self._pair_keys(tree))]
        return Inputs(self._values[:, tree.keywords].tocsr(), near.tocsr())

    def _pair_keys(self, tree: Tree) -> ndarray:
        return tree.keywords[tree.owners].astype(np.int64) * self._terms + tree.contexts

    def _find_pairs(self, tokens: Tokens, report: Callable[[int, int], None]) -> csc_array:
        """Documents by the pairs of a keyword and a context word that any tree has."""
        ends = np.array(np.divmod(self._pairs, self._terms), dtype=np.int32)
        is_keyword, is_context = (np.bincount(end, minlength=self._terms) > 0 for end in ends)
        from_one = np.arange(1, len(self._pairs) + 1, dtype=np.int32)
        numbers = csr_array((from_one, tuple(ends)), (self._terms, self._terms))
        parts, done = [], 0
        for some in ragged.blocks(np.diff(tokens.offsets), BLOCK_TOKENS, len(tokens.offsets)):
            block = ragged.part(tokens, some)
            report(done, len(tokens.ids))
            rows, keywords, others = near_pairs(block, is_keyword, is_context)
            found = numbers[keywords, others] if len(rows) else rows
            wanted = np.flatnonzero(found)
            cells = np.ones(len(wanted), dtype=bool), (rows[wanted], found[wanted] - 1)
            parts.append(csr_array(cells, (len(block.offsets) - 1, len(self._pairs))))
            done += len(block.ids)
        return vstack(parts, format="csr").tocsc()
