"""Groups near-duplicates without comparing all pairs.

Two documents are alike in proportion to the pairs of neighbouring words that they share (their
Jaccard similarity). Each gets a one-permutation MinHash sketch. Only documents whose sketches
agree on a whole band of bins are compared, so the work grows with the number of documents.
"""

from __future__ import annotations

import numpy as np

from evapp.api import Documents, Monitor, Tokens
from evapp.api.ragged import row_of_each

SIMILARITY = 0.7

_BIN_BITS = 7
_BINS = 1 << _BIN_BITS
_EMPTY = 0xFFFF
_BANDS = 32
_BATCH = 4096
_PAIRS_AT_ONCE = 65_536
_TASK = "Finding duplicates"


def duplicate_groups(
    documents: Documents, similarity: float = SIMILARITY, monitor: Monitor | None = None
) -> np.ndarray:
    """A group number for each document, from 0. Documents without words are each alone."""
    monitor = monitor or Monitor()
    total = len(documents)
    sketches = np.empty((total, _BINS), np.uint16)
    keys = np.empty((_BANDS, total), np.uint32)
    for start in range(0, total, _BATCH):
        monitor.progress(_TASK, start, total)
        end = min(start + _BATCH, total)
        sketches[start:end] = _sketch(documents.subset(np.arange(start, end)).tokens)
        keys[:, start:end] = _band_keys(sketches[start:end])

    groups = np.arange(total)
    worded = np.flatnonzero(sketches.min(axis=1) != _EMPTY)
    for band in keys:
        first, second = same_key_pairs(band[worded], worded)
        apart = groups[first] != groups[second]
        first, second = first[apart], second[apart]
        alike = _similarities(sketches, first, second) >= similarity
        groups = join_groups(groups, first[alike], second[alike])
    monitor.progress(_TASK, total, total)
    return groups


def same_key_pairs(keys: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each row with the next that has its key: a chain, where all pairs would be too many."""
    ordered = np.sort(keys.astype(np.uint64) << 32 | rows.astype(np.uint64))
    same = np.flatnonzero(ordered[1:] >> 32 == ordered[:-1] >> 32)
    return ordered[same].astype(np.uint32), ordered[same + 1].astype(np.uint32)


def join_groups(groups: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The groups once each row in `first` is with its partner in `second`."""
    if not len(first):
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = np.ones(len(first), bool), (groups[first], groups[second])
    _, joined = connected_components(coo_array(links, shape=(len(groups),) * 2), directed=False)
    return joined[groups]


def _sketch(tokens: Tokens) -> np.ndarray:
    """For each document and bin, a fingerprint of the least hash of a word pair that fell there."""
    words = tokens.ids.astype(np.uint64)
    pairs = (np.roll(words, 1) + 1) << 32 | words
    starts = tokens.offsets[:-1][np.diff(tokens.offsets) > 0]
    pairs[starts] = words[starts]
    hashes = _mix(pairs)
    cells = row_of_each(tokens) * np.int64(_BINS) + (hashes >> (64 - _BIN_BITS)).astype(np.int64)
    unfilled = np.iinfo(np.uint32).max
    least = np.full((len(tokens.offsets) - 1) * _BINS, unfilled, np.uint32)
    np.minimum.at(least, cells, hashes.astype(np.uint32))
    return np.where(least == unfilled, _EMPTY, least % _EMPTY).reshape(-1, _BINS)


def _band_keys(sketches: np.ndarray) -> np.ndarray:
    """Hash each band of four bins. An empty bin borrows from the next that is filled."""
    filled = sketches
    for bit in range(_BIN_BITS):
        filled = np.where(filled == _EMPTY, np.roll(filled, -(1 << bit), axis=1), filled)
    # Neighbouring bins often borrow the same value, so a band takes scattered ones.
    scattered = np.argsort(_mix(np.arange(_BINS, dtype=np.uint64)))
    return _mix(filled.take(scattered, axis=1).view(np.uint64)).astype(np.uint32).T


def _similarities(sketches: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    estimates = np.empty(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        batch = slice(start, start + _PAIRS_AT_ONCE)
        left, right = sketches[first[batch]], sketches[second[batch]]
        used = np.count_nonzero(np.minimum(left, right) != _EMPTY, axis=1)
        estimates[batch] = (used - np.count_nonzero(left != right, axis=1)) / used
    return estimates


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's output function, which spreads similar numbers over all 64 bits."""
    mixed = values + 0x9E3779B97F4A7C15
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed ^= mixed >> shift
        mixed *= factor
    return mixed ^ mixed >> 31
