"""The Event Model: similar words form classes, and a document is its count of each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from evapp.api import Context, Documents, State, Topic, UsageError, Vocabulary
from evapp_event_model.training_text import commonest, sample, word_uses

_WORDS_A_CLASS = 20
"""The fewest, on average: this is what shrinks the number of classes in a small corpus."""
_KMEANS_ITERATIONS = 20
_SEEDS_A_CLUSTER = 10
"""First centres are chosen among the commonest words: among all, that takes most of the time."""


class EventModel:
    def __init__(self, floor: float, merge: int, classes: int, words: str, **cbow: Any) -> None:
        if words in ("em", "wc-lda", "wc-rbm"):
            raise UsageError(f"{words} gets its words from elsewhere. Try -o words=cbow.")
        self.floor, self.merge, self.classes, self.words = floor, merge, classes, words
        self.word_options = cbow if words == "cbow" else {}

    def fit(self, documents: Documents, context: Context) -> State:
        words = context.representation(self.words, **self.word_options)
        learned, vectors = words.word_vectors()
        documents = sample(documents, context.seed)
        uses = word_uses(documents)
        places = commonest(uses[learned], len(learned))
        terms, vectors = learned[places], vectors[places]

        context.progress("Grouping words", 0)
        classes = min(self.classes, max(len(terms) // _WORDS_A_CLASS, 2))
        class_of_word, centres = cluster(vectors, uses[terms], classes, context.seed)
        if 0 < self.merge < len(centres):
            sizes = np.bincount(class_of_word, uses[terms])
            class_of_word = cluster(centres, sizes, self.merge, context.seed)[0][class_of_word]
        members = membership(terms, class_of_word, len(uses))
        # The largest first, which also settles the order of classes that are equally topical.
        members = members[:, np.argsort(-(uses @ members), kind="stable")]
        order = np.argsort(-_topicality(documents.counts, members), kind="stable")
        return {"words": words, "members": members, "uses": uses.astype(np.float32), "order": order}

    def transform(self, state: State, documents: Documents) -> np.ndarray:
        return rescale((documents.counts @ state["members"]).toarray(), self.floor)

    def word_vectors(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        return state["words"].word_vectors()

    def topics(self, state: State, vocabulary: Vocabulary, labels: Sequence[str]) -> list[Topic]:
        """The most topical classes first, each with its commonest words first."""
        members, uses = state["members"].tocsc(), state["uses"]
        classes, shares = np.split(members.indices, members.indptr[1:-1]), uses @ members
        shares /= shares.sum()
        topics = []
        for number, column in enumerate(state["order"].tolist(), 1):
            terms = classes[column][np.argsort(-uses[classes[column]], kind="stable")]
            words = [vocabulary.words[term] for term in terms]
            note = f"{len(words):,} word{'s' * (len(words) > 1)}"
            share = float(shares[column])
            topics.append(Topic(f"class {number}", words, share, note, column=column))
        return topics


def _topicality(counts: csr_array, members: csr_array) -> np.ndarray:
    """For each class, how often and how far beyond chance its different words meet in a document.

    The largest classes are of words such as "also" and "said", which would make a dull first page.
    """
    distinct = (counts > 0).astype(np.float32) @ members
    lengths = distinct.sum(axis=1)
    shares = distinct.sum(axis=0) / lengths.sum()
    pairs = (distinct * distinct - distinct).sum(axis=0)
    by_chance = shares**2 * (lengths * (lengths - 1)).sum()
    return np.sqrt((distinct > 2).sum(axis=0)) * np.log((pairs + 1) / (by_chance + 1))


def rescale(counts: np.ndarray, floor: float) -> np.ndarray:
    """Equations 6 to 8: each row runs from `floor` to 1.

    Where a row's counts are all equal, each is the largest and becomes 1. But a document with no
    known word stays at zero, so that it is similar to nothing.
    """
    least, most = counts.min(axis=1, keepdims=True), counts.max(axis=1, keepdims=True)
    scaled = np.divide(counts - least, most - least, out=np.ones_like(counts), where=most > least)
    return (floor + (1 - floor) * scaled) * (most > 0)


def cluster(
    vectors: np.ndarray, uses: np.ndarray, most: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """K-means on directions. Gives each vector's cluster, and the centres; none is empty.

    A vector weighs the square root of its uses: with equal weights, classes are spent on the rarest
    words, and with full ones each common word takes a class to itself.
    """
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    # Words that only ever occur together can share a vector, and K-means needs distinct points.
    points, point_of_vector = np.unique(normalize(vectors).round(3), axis=0, return_inverse=True)
    weights = np.sqrt(np.bincount(point_of_vector.ravel(), uses))
    seeds = np.argsort(-weights, kind="stable")[: _SEEDS_A_CLUSTER * most]
    with threadpool_limits(1):  # threads add their sums up in any order, which isn't repeatable
        start, _ = kmeans_plusplus(
            points[seeds], min(most, len(points)), sample_weight=weights[seeds], random_state=seed
        )
        kmeans = KMeans(len(start), init=start, max_iter=_KMEANS_ITERATIONS)
        kmeans.fit(points, sample_weight=weights)
    used, found = np.unique(kmeans.labels_, return_inverse=True)
    return found[point_of_vector.ravel()], kmeans.cluster_centers_[used]


def membership(terms: np.ndarray, columns: np.ndarray, vocabulary_size: int) -> csr_array:
    """Terms by columns, 1 where a term counts towards a column (equation 4)."""
    places = terms.astype(np.int32), columns.astype(np.int32)
    shape = vocabulary_size, columns.max() + 1
    return csr_array((np.ones(len(terms), np.float32), places), shape=shape)
