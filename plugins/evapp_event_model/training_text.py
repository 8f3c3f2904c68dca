"""What the methods learn from: a bounded sample of the documents, and their telling words."""

from __future__ import annotations

import numpy as np

from evapp.api import Documents, EvappError, Vocabulary

MOST_TOKENS = 30_000_000
_PROBED_DOCUMENTS = 500


def sample(documents: Documents, seed: int, most: int | None = None) -> Documents:
    """Whole documents at random: no more than `most`, or than hold about MOST_TOKENS."""
    order = np.random.default_rng(seed).permutation(len(documents))
    probe = documents.subset(order[:_PROBED_DOCUMENTS])
    fitting = MOST_TOKENS * len(probe) // max(len(probe.tokens.ids), 1)
    chosen = order[: max(fitting, 1)][:most]
    return documents if len(chosen) == len(documents) else documents.subset(np.sort(chosen))


def word_uses(documents: Documents) -> np.ndarray:
    """How often each term is used; 0 for stop words, numbers and lone letters."""
    uses = np.bincount(documents.tokens.ids, minlength=len(documents.vocabulary))
    return uses * _telling(documents.vocabulary)


def commonest(uses: np.ndarray, most: int, min_count: int = 1) -> np.ndarray:
    """Term ids, the commonest first."""
    terms = np.argsort(-uses, kind="stable")[:most]
    terms = terms[uses[terms] >= min_count]
    if len(terms) < 2:
        advice = " or lower min_count" if min_count > 1 else ""
        raise EvappError(
            "The corpus has too few words to learn from, besides stop words and numbers. "
            f"Add documents{advice}."
        )
    return terms


def _telling(vocabulary: Vocabulary) -> np.ndarray:
    stems = np.array(vocabulary.terms, np.dtypes.StringDType())
    lone_letters = (np.strings.str_len(stems) == 1) & np.strings.islower(stems)
    return ~(vocabulary.stop | np.strings.isdigit(stems) | lone_letters)
