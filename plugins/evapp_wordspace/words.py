"""Which words to learn, how much each counts, and what each means."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from evapp.api.features import document_frequencies, tfidf
from evapp.api.matrices import NEGLIGIBLE, lengths, smoothed_idf, unit

MOST_TERMS = 30_000
SMALL_CORPUS = 500
"""Below this many documents, too few words recur to leave out those that are in only one."""
STOP_WORD_WEIGHT = 0.5
"""Stop words count a little: in a short text, "how" and "not" carry much of the meaning."""
MOST_BURSTINESS = 3


def choose_terms(counts: csr_array, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the terms worth learning, in order, and their weights.

    A term weighs more if it is rare, and if a document that uses it tends to use it again,
    as happens to the words that a document is about.
    """
    documents, width = counts.shape
    holders = document_frequencies(counts)
    uses = np.bincount(counts.indices, counts.data, minlength=width)
    terms = np.flatnonzero(holders >= (1 if documents < SMALL_CORPUS else 2))
    terms = np.sort(terms[np.argsort(-holders[terms], kind="stable")[:MOST_TERMS]])
    rarity = smoothed_idf(holders[terms], documents)
    burstiness = np.minimum((1 + uses[terms]) / (1 + holders[terms]), MOST_BURSTINESS)
    weights = rarity * burstiness * np.where(stop[terms], STOP_WORD_WEIGHT, 1)
    return terms.astype(np.int32), weights.astype(np.float32)


def weigh(counts: csr_array, terms: np.ndarray, weights: np.ndarray) -> csr_array:
    """Unit rows of dampened counts times weights, with a column for each of `terms`."""
    return tfidf(counts[:, terms], weights)


def place_words(weighted: csr_array, places: np.ndarray) -> np.ndarray:
    """Put each word at the mean of its documents' places.

    A word that is used everywhere lands near the origin. Keeping the square root of each
    vector's length lets the words that belong to one subject speak louder.
    """
    means = weighted.T @ unit(places - places.mean(axis=0)) / weighted.sum(axis=0)[:, None]
    means -= means.mean(axis=0)
    return means / np.sqrt(lengths(means).clip(min=NEGLIGIBLE))
