"""Sparse features of a text: its words, its first words, pairs of words, and spellings.

Each kind of feature has an integer key, which is the same in any batch of documents.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from evapp.api import Documents, State
from evapp.api.matrices import smoothed_idf, unit

OPENING = 32
"""Titles, subjects and leads come first, and say the most."""
PAIRED = 64
SHORT = 48
"""With a median of no more words than this, all of a text is its opening."""
SPELLED_LETTERS = 16
FIRST_IDEOGRAPH = 0x2E80
MOST_FEATURES = 300_000
"""Of each kind; the commonest are kept."""
MANY_DOCUMENTS = 2000
"""With more than this, a feature that only one of them has isn't worth a weight."""

LONG_TEXT = {"words": 1.0, "opening": 0.5, "pairs": 0.5}
SHORT_TEXT = {"words": 0.7, "spellings": 0.7, "pairs": 0.7}


class Counted(NamedTuple):
    counts: csr_array
    keys: np.ndarray
    """Each column's key, in rising order."""


def fit_text(
    labelled: Documents, pool: Documents, wanted_terms: np.ndarray
) -> tuple[list[State], csr_array, csr_array]:
    """Choose and weigh features. Returns that choice, and the features of each set of documents.

    The wanted terms become features even if none of these documents has them.
    """
    short = np.median(np.diff(labelled.tokens.offsets)) <= SHORT
    blocks, parts = [], []
    for kind, scale in (SHORT_TEXT if short else LONG_TEXT).items():
        counted = [_COUNTERS[kind](documents) for documents in (labelled, pool)]
        wanted = wanted_terms if kind == "words" else wanted_terms[:0]
        blocks.append({"kind": kind, "scale": scale, **_choose(counted, wanted)})
        parts.append([_weigh(blocks[-1], each) for each in counted])
    of_labelled, of_pool = (hstack(side, format="csr") for side in zip(*parts, strict=True))
    return blocks, of_labelled, of_pool


def text_features(blocks: list[State], documents: Documents) -> csr_array:
    parts = [_weigh(block, _COUNTERS[block["kind"]](documents)) for block in blocks]
    return hstack(parts, format="csr")


def word_shares(block: State, documents: Documents, credit: csr_array) -> list[Counter[str]]:
    """Turn each document's credit to this block's features into credit to its words."""
    words = documents.vocabulary.words
    shares: list[Counter[str]] = []
    for row in range(len(documents)):
        span = slice(*credit.indptr[row : row + 2])
        keys, amounts = block["keys"][credit.indices[span]], credit.data[span]
        if block["kind"] == "spellings":
            terms = documents.counts[[row]].indices
            grams = _spell([documents.vocabulary.terms[term] for term in terms])
            by_gram = np.zeros(len(grams.keys))
            by_gram[np.searchsorted(grams.keys, keys)] = amounts
            keys, amounts = terms, grams.counts @ (by_gram / grams.counts.sum(axis=0))
        elif block["kind"] == "pairs":
            keys, amounts = np.r_[keys >> 32, keys & 0xFFFF_FFFF], np.tile(amounts / 2, 2)
        shares.append(Counter())
        for term, amount in zip(keys.tolist(), amounts.tolist(), strict=True):
            shares[-1][words[term]] += amount
    return shares


def _choose(counted: list[Counted], wanted: np.ndarray) -> State:
    documents = sum(each.counts.shape[0] for each in counted)
    keys, places = np.unique(np.concatenate([each.keys for each in counted]), return_inverse=True)
    tallies = [np.bincount(each.counts.indices, minlength=len(each.keys)) for each in counted]
    holders = np.bincount(places, np.concatenate(tallies))
    # What only one unlabelled document has teaches little, and would give its wording away.
    taught = np.bincount(places[: len(tallies[0])], tallies[0], len(keys)) > 0
    common = np.flatnonzero((holders > 1) | taught & (documents <= MANY_DOCUMENTS))
    commonest = common[np.argsort(-holders[common], kind="stable")[:MOST_FEATURES]]
    kept = np.union1d(commonest, keys.searchsorted(wanted))
    rarity = smoothed_idf(holders[kept], documents)
    return {"keys": keys[kept], "rarity": rarity.astype(np.float32)}


def _weigh(block: State, counted: Counted) -> csr_array:
    """Sublinear TF-IDF over the block's own features, in rows as long as its scale."""
    counts, keys = counted.counts, block["keys"]
    if not len(keys):
        return csr_array((counts.shape[0], 0), dtype=np.float32)
    places = np.searchsorted(keys, counted.keys).clip(max=len(keys) - 1).astype(np.int32)
    rarity = block["rarity"][places] * (keys[places] == counted.keys)
    values = (1 + np.log(counts.data)) * rarity.take(counts.indices)
    weighted = csr_array(
        (values, places.take(counts.indices), counts.indptr.copy()),
        shape=(counts.shape[0], len(keys)),
    )
    weighted.eliminate_zeros()
    weighted = unit(weighted)
    weighted.data *= block["scale"]
    return weighted


def _words(documents: Documents) -> Counted:
    return Counted(documents.counts, np.arange(documents.counts.shape[1]))


def _opening(documents: Documents) -> Counted:
    places, offsets = _places(documents, 0, OPENING)
    terms = documents.counts.shape[1]
    return Counted(_tally(documents.tokens.ids[places], offsets, terms), np.arange(terms))


def _pairs(documents: Documents) -> Counted:
    places, offsets = _places(documents, 1, PAIRED)
    ids = documents.tokens.ids
    return _tally_keys(ids[places - 1].astype(np.int64) << 32 | ids[places], offsets)


def _spellings(documents: Documents) -> Counted:
    """Runs of 3 to 5 letters, or 1 or 2 ideographs, which new and misspelt words have too."""
    used = np.flatnonzero(np.bincount(documents.counts.indices))
    terms = documents.vocabulary.terms
    grams = _spell([terms[term] for term in used.tolist()])
    return Counted(documents.counts[:, used] @ grams.counts, grams.keys)


def _spell(terms: list[str]) -> Counted:
    """A row for each term."""
    width = SPELLED_LETTERS + 2
    padded = np.array([f" {term} " for term in terms], dtype=f"U{width}")
    letters = padded.view(np.uint32).reshape(len(terms), width).astype(np.int64)
    ideographic = letters[:, [1]] >= FIRST_IDEOGRAPH
    runs, keys, wanted = letters, [], []
    for length in range(1, 6):
        if length > 1:
            runs = runs[:, :-1] * 1_000_003 + letters[:, length - 1 :]  # overflow is a fair hash
        suits = ideographic if length <= 2 else ~ideographic
        keys.append(runs)
        wanted.append(suits & (letters[:, length - 1 :] > 0) & (runs != ord(" ")))
    chosen = np.hstack(wanted)
    return _tally_keys(np.hstack(keys)[chosen], np.r_[0, chosen.sum(axis=1).cumsum()])


def _places(documents: Documents, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each document's tokens from `start` to `stop` are, and each document's offset."""
    begins = documents.tokens.offsets
    lengths = (np.minimum(np.diff(begins), stop) - start).clip(min=0)
    offsets = np.r_[0, lengths.cumsum()]
    return np.repeat(begins[:-1] + start - offsets[:-1], lengths) + np.arange(offsets[-1]), offsets


def _tally_keys(keys: np.ndarray, offsets: np.ndarray) -> Counted:
    distinct, columns = np.unique(keys, return_inverse=True)
    return Counted(_tally(columns, offsets, len(distinct)), distinct)


def _tally(columns: np.ndarray, offsets: np.ndarray, width: int) -> csr_array:
    counts = csr_array(
        (np.ones(len(columns), np.float32), columns.astype(np.int32), offsets.astype(np.int32)),
        shape=(len(offsets) - 1, width),
    )
    counts.sum_duplicates()
    return counts


_COUNTERS: dict[str, Callable[[Documents], Counted]] = {
    "words": _words,
    "opening": _opening,
    "pairs": _pairs,
    "spellings": _spellings,
}
