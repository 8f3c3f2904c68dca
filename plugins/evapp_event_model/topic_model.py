"""What LDA and the RBM share: documents as counts of words or of word classes, and topics."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from evapp.api import Context, Documents, State, Topic, Vocabulary
from evapp_event_model.training_text import sample, word_uses

_MOST_DOCUMENTS = 20_000
_MOST_COUNTS = 2_000_000
"""A pass costs time for each distinct word or class in each document."""
_DOCUMENTS_A_TOPIC = 10
_WORDS_A_TOPIC = 50
BLOCK = 512
"""Documents that are worked on at once, as a dense matrix."""


class TopicModel(ABC):
    def __init__(self, topics: int, passes: int, **class_options: Any) -> None:
        self.most_topics, self.passes, self.class_options = topics, passes, class_options

    @abstractmethod
    def learn(self, counts: csr_array, topics: int, context: Context) -> State:
        """The state must have "weights": topics by inputs."""

    @abstractmethod
    def infer(self, state: State, counts: np.ndarray) -> np.ndarray:
        """Documents by topics."""

    def members(self, uses: np.ndarray, context: Context) -> csr_array:
        """Terms by inputs: the Event Model's word classes."""
        event_model = context.representation("em", merge=0, **self.class_options)
        classes = event_model.state["members"].copy()
        classes.resize(len(uses), classes.shape[1])  # words may have come since it was learned
        return classes

    def fit(self, documents: Documents, context: Context) -> State:
        documents = sample(documents, context.seed, _MOST_DOCUMENTS)
        uses = word_uses(documents)
        members = self.members(uses, context)
        counts = _bounded(documents.counts @ members, context.seed)
        topics = min(self.most_topics, max(counts.shape[0] // _DOCUMENTS_A_TOPIC, 2))
        state = self.learn(counts, topics, context) | {"members": members}
        sizes = counts.sum(axis=1) @ self._vectors(state, counts)
        telling = [_telling_terms(weights, members, uses) for weights in state["weights"]]
        order = np.argsort(-sizes, kind="stable")
        return state | {
            "order": order,
            "shares": sizes[order] / sizes.sum(),
            "telling": np.array(telling)[order],
        }

    def transform(self, state: State, documents: Documents) -> np.ndarray:
        return self._vectors(state, documents.counts @ state["members"])[:, state["order"]]

    def topics(self, state: State, vocabulary: Vocabulary, labels: Sequence[str]) -> list[Topic]:
        """The largest first."""
        topics = []
        for column, (terms, share) in enumerate(
            zip(state["telling"], state["shares"], strict=True)
        ):
            words = [vocabulary.words[term] for term in terms]
            topics.append(Topic(f"topic {column + 1}", words, float(share), column=column))
        return topics

    def _vectors(self, state: State, counts: csr_array) -> np.ndarray:
        """A document with no known word stays at zero, so that it is similar to nothing."""
        vectors = np.zeros((counts.shape[0], len(state["weights"])), np.float32)
        known = np.flatnonzero(np.diff(counts.indptr))
        for start in range(0, len(known), BLOCK):
            rows = known[start : start + BLOCK]
            vectors[rows] = self.infer(state, counts[rows].toarray())
        return vectors


def _bounded(counts: csr_array, seed: int) -> csr_array:
    """Shuffled rows that aren't empty, as many as hold _MOST_COUNTS."""
    sizes = np.diff(counts.indptr)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    return counts[rows[: sizes[rows].cumsum().searchsorted(_MOST_COUNTS) + 1]]


def _telling_terms(weights: np.ndarray, members: csr_array, uses: np.ndarray) -> np.ndarray:
    """Each input's weight is shared among its words by how much they are used."""
    terms = np.flatnonzero(np.diff(members.indptr))
    inputs = members.indices
    scores = weights[inputs] * uses[terms] / np.maximum(np.bincount(inputs, uses[terms]), 1)[inputs]
    return terms[np.argsort(-scores, kind="stable")[:_WORDS_A_TOPIC]]
