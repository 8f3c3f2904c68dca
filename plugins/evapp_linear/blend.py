"""The default classifier: several linear models, summed into one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, issparse

from evapp.api import Context, Documents, Evidence, Examples, Fitted, Learned, State, UsageError
from evapp.api.matrices import unit, with_data
from evapp_linear.neighbours import closeness
from evapp_linear.text import text_features, word_shares
from evapp_linear.weights import Features, Weights, as_array


@dataclass
class Blend:
    using: str

    def fit(self, examples: Examples, context: Context) -> Learned:
        # Predicting needs none of what training imports.
        from evapp_linear.blending import fit_blend

        return fit_blend(examples, context, self.using)

    def scores(self, state: State, inputs: Documents) -> np.ndarray:
        sparse = text_features(state["text"], inputs)
        dense = dense_features(sparse, state["word_vectors"], state["using"], inputs)
        scores = Weights(**state["weights"]).scores(Features(sparse, dense))
        if "examples" in state:
            vectors = dense[:, state["word_vectors"].shape[1] :]
            scores += state["share"] * closeness(vectors, state["examples"], state["targets"])
        return scores

    def explain(
        self, state: State, inputs: Documents, columns: Sequence[int]
    ) -> list[list[Evidence]]:
        features = text_features(state["text"], inputs)
        labels = np.repeat(columns, np.diff(features.indptr))
        weights = as_array(state["weights"]["sparse"][features.indices, labels])
        credit = with_data(features, features.data * weights)
        totals: list[Counter[str]] = [Counter() for _ in columns]
        start = 0
        for block in state["text"]:
            stop = start + len(block["keys"])
            shares = word_shares(block, inputs, credit[:, start:stop])
            for total, share in zip(totals, shares, strict=True):
                total.update(share)
            start = stop
        return [[Evidence(*pair) for pair in (+total).most_common()] for total in totals]


def dense_features(
    sparse: csr_array, word_vectors: np.ndarray, using: Fitted | None, documents: Documents
) -> np.ndarray:
    """The sum of each document's word vectors, then its vector in the other representation."""
    meaning = sparse[:, : len(word_vectors)] @ word_vectors  # words are the first features
    if using is None:
        return meaning
    vectors = using.transform(documents)
    if issparse(vectors):
        raise UsageError(f"blend takes dense vectors. Use {using.name} with --classifier linear.")
    return np.hstack([meaning, unit(vectors)])
