"""Latent Dirichlet allocation: on words it is the paper's baseline, and on word classes WC-LDA."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma

from evapp.api import Context, State
from evapp_event_model.event_model import cluster, membership
from evapp_event_model.topic_model import BLOCK, TopicModel
from evapp_event_model.training_text import commonest

DOCUMENT_PRIOR = 0.15
TOPIC_PRIOR = 0.02
_PASSES = {"variational": 20, "map": 120}
_INFERENCE_STEPS = 40
"""Fixed, so that a document's vector doesn't depend on when others in its batch converge."""
_LITTLE_TEXT = 100_000
"""With fewer counts than this, topics that start at random stay close to random."""
_TASK = "Learning topics"
_TINY = np.float32(1e-20)


class Lda(TopicModel):
    def __init__(self, estimate: str, **options: Any) -> None:
        super().__init__(**options)
        self.variational = estimate == "variational"
        self.passes = self.passes or _PASSES[estimate]

    def learn(self, counts: csr_array, topics: int, context: Context) -> State:
        learn = _variational_weights if self.variational else _likeliest_weights
        return {"weights": learn(counts, topics, self.passes, context).astype(np.float32)}

    def infer(self, state: State, counts: np.ndarray) -> np.ndarray:
        mixtures = np.ones((len(counts), len(state["weights"])), np.float32)
        for _ in range(_INFERENCE_STEPS):
            shares = _geometric_means(mixtures) if self.variational else mixtures
            unexplained = counts / (shares @ state["weights"] + _TINY)
            mixtures = DOCUMENT_PRIOR + shares * (unexplained @ state["weights"].T)
        return _shares(mixtures)


class WordLda(Lda):
    def __init__(self, vocabulary: int, **options: Any) -> None:
        super().__init__(**options)
        self.vocabulary = vocabulary

    def members(self, uses: np.ndarray, context: Context) -> csr_array:
        """Each of the commonest words is an input of its own."""
        terms = commonest(uses, self.vocabulary)
        return membership(terms, np.arange(len(terms)), len(uses))


def _variational_weights(
    counts: csr_array, topics: int, passes: int, context: Context
) -> np.ndarray:
    """Blei, Ng and Jordan's variational EM."""
    from sklearn.decomposition import LatentDirichletAllocation

    # An online step on every document, with no decay, is one batch pass; so progress can be shown.
    model = LatentDirichletAllocation(
        topics,
        doc_topic_prior=DOCUMENT_PRIOR,
        topic_word_prior=TOPIC_PRIOR,
        learning_decay=0,
        batch_size=counts.shape[0],
        total_samples=counts.shape[0],
        max_doc_update_iter=_INFERENCE_STEPS,
        mean_change_tol=0.01,
        random_state=context.seed,
    )
    if counts.nnz < _LITTLE_TEXT:
        model.partial_fit(counts[:1])  # makes the attributes that are replaced here
        model.components_ = _clustered_start(counts, topics, context.seed)
        model.exp_dirichlet_component_ = _geometric_means(model.components_)
    for done in range(passes):
        context.progress(_TASK, done, passes)
        model.partial_fit(counts)
    return _geometric_means(model.components_)


def _likeliest_weights(counts: csr_array, topics: int, passes: int, context: Context) -> np.ndarray:
    """The maximum a posteriori estimate by EM, with the priors as added counts."""
    random = np.random.default_rng(context.seed)
    weights = _shares(random.gamma(100, size=(topics, counts.shape[1])).astype(np.float32))
    if counts.nnz < _LITTLE_TEXT:
        weights = _shares(_clustered_start(counts, topics, context.seed))
    mixtures = random.exponential(size=(counts.shape[0], topics)).astype(np.float32)
    for done in range(passes):
        context.progress(_TASK, done, passes)
        evidence = np.zeros_like(weights)
        for start in range(0, len(mixtures), BLOCK):
            shares = mixtures[start : start + BLOCK]
            unexplained = counts[start : start + BLOCK].toarray() / (shares @ weights)
            evidence += shares.T @ unexplained
            shares[:] = DOCUMENT_PRIOR + shares * (unexplained @ weights.T)
        weights = _shares(TOPIC_PRIOR + weights * evidence)
    return weights


def _clustered_start(counts: csr_array, topics: int, seed: int) -> np.ndarray:
    """Topics by inputs: the counts of a cluster of documents each, smoothed."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.utils.extmath import randomized_svd

    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    directions, strengths, _ = randomized_svd(weighted, topics, random_state=seed)
    topic_of_document, _ = cluster(directions * strengths, np.ones(len(directions)), topics, seed)
    return 1 + (topic_of_document == np.arange(topics)[:, None]).astype(np.float32) @ counts


def _geometric_means(dirichlets: np.ndarray) -> np.ndarray:
    """exp(E[log p]) under each row's Dirichlet distribution."""
    logarithms = digamma(dirichlets) - digamma(dirichlets.sum(axis=1, keepdims=True))
    # Denormal numbers would slow every product with these down many times.
    return np.maximum(np.exp(logarithms), _TINY)


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)
