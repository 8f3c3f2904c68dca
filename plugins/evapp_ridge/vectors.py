"""What the kernel compares: documents' words, and their meaning."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from evapp.api import Documents, Fitted, State, features
from evapp.api.likeness import Vectors
from evapp.api.matrices import smoothed_idf, unit

# What screening seeks is seldom a whole subject, so there wording counts for more than meaning.
# Each part's length is given beside 1 for the words.
PHRASES = {
    "pairs": (lambda documents: features.word_pairs(documents, 400), 1.0),  # about an abstract
    "opening": (lambda documents: features.opening_words(documents, 24), 0.63),  # about a title
}
MEANING_SCALE = 0.32
BIAS = 0.55
"""A constant feature, which learns how rare the relevant documents are."""


def fit_vectors(
    labelled: Documents, unlabelled: Documents, meanings: Sequence[Fitted], screening: bool
) -> tuple[State, Vectors, Vectors]:
    """Learn what is usual in these documents. Returns that, and the vectors of each set."""
    both = labelled, unlabelled
    holders = sum(features.document_frequencies(each.counts) for each in both)
    # A word that one document has looks like one that none has, so the state gives none away.
    idf = smoothed_idf(np.maximum(holders, 1), len(labelled) + len(unlabelled))
    dense = [[_dense(fitted, each) for fitted in meanings] for each in both]
    phrases = [_phrases(each, screening) for each in both]
    state = {
        "idf": idf.astype(np.float32),
        "meanings": list(meanings),
        "centres": [np.vstack(parts).mean(axis=0) for parts in zip(*dense, strict=True)],
        "phrases": list(map(features.choose_features, *phrases)),
    }
    of_labelled, of_unlabelled = (
        _joined(state, *parts) for parts in zip(both, dense, phrases, strict=True)
    )
    return state, of_labelled, of_unlabelled


def vectors_of(state: State, documents: Documents) -> Vectors:
    """The first columns of their words are the terms."""
    dense = [_dense(fitted, documents) for fitted in state["meanings"]]
    return _joined(state, documents, dense, _phrases(documents, bool(state["phrases"])))


def _dense(fitted: Fitted, documents: Documents) -> np.ndarray:
    return unit(fitted.transform(documents))


def _phrases(documents: Documents, screening: bool) -> list[features.Counted]:
    return [count(documents) for count, _ in PHRASES.values() if screening]


def _joined(
    state: State, documents: Documents, dense: list[np.ndarray], phrases: list[features.Counted]
) -> Vectors:
    words = features.tfidf(documents.counts, state["idf"])
    # What every document shares, such as a topic model's floor, tells none apart.
    centred = [
        unit(part - centre * part.any(axis=1, keepdims=True))
        for part, centre in zip(dense, state["centres"], strict=True)
    ]
    meaning = unit(np.hstack([np.zeros((len(documents), 0), np.float32), *centred]))
    if not phrases:
        return Vectors(words, meaning)
    scales = [scale for _, scale in PHRASES.values()]
    # All of it goes with the words, since a linear model screens best.
    parts = [
        words,
        *map(features.weigh_features, state["phrases"], phrases, scales),
        csr_array(meaning * MEANING_SCALE),
        csr_array(np.full((len(documents), 1), BIAS, np.float32)),
    ]
    return Vectors(hstack(parts, format="csr"), meaning[:, :0])
