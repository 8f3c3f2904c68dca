"""Explains any classifier, by what its score loses when a word is taken away."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from evapp.api import Evidence, Tokens
from evapp.api.ragged import offsets_of
from evapp.corpus.views import Unstored, View

_MOST_TOKENS = 300
"""A longer document is explained by its beginning, since the work grows with the square."""


def words_missed(
    document: View, column: int, scores: Callable[[View], np.ndarray]
) -> list[Evidence]:
    ids, words = document.tokens.ids[:_MOST_TOKENS], document.vocabulary.words
    terms = np.unique(ids).tolist()
    variants = [ids, *(ids[ids != term] for term in terms)]
    tokens = Tokens(np.concatenate(variants), offsets_of(np.array(list(map(len, variants)))))
    texts = [" ".join(map(words.__getitem__, variant.tolist())) for variant in variants]
    view = View(Unstored(tokens, texts), np.arange(len(texts)), document.vocabulary)
    whole, *rest = scores(view)[:, column].tolist()
    found = [Evidence(words[term], whole - left) for term, left in zip(terms, rest, strict=True)]
    return sorted((each for each in found if each.weight > 0), key=lambda each: -each.weight)
