"""Segments: runs of documents with their tokens, and the same tokens by term (postings).

A segment's contents never change, except that a removed document's key becomes 0. Small segments
are merged as documents arrive, and one that is mostly dead is written again.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evapp.api import Tokens, ragged
from evapp.store import arrays
from evapp.store.database import Database

# A posting is 32 bits: the document's slot in its segment, then the term's count there.
COUNT_BITS = 16
MOST_COUNT = (1 << COUNT_BITS) - 1
MOST_DOCUMENTS = 1 << (32 - COUNT_BITS)
# Merging stops here, so that a small add never rewrites much.
_MERGED_SIZE = 2_000_000
# Rows at least this share of a segment are cheaper to read with the whole of it.
_READ_WHOLE_SHARE = 0.02
_ARRAYS = ("keys", "serials", "lengths", "offsets", "tokens", "terms", "starts", "postings")


@dataclass(frozen=True)
class Contents:
    """Documents in the order of their serials."""

    keys: np.ndarray
    serials: np.ndarray
    lengths: np.ndarray
    """Words in each, without stop words."""
    tokens: Tokens

    @property
    def size(self) -> int:
        return len(self.tokens.ids) + len(self.keys)

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        """As they are stored, with the postings."""
        tokens = self.tokens
        posting_terms, slots, counts = ragged.tally(tokens.ids, ragged.row_of_each(tokens))
        terms, starts = ragged.runs(posting_terms)
        postings = slots.view(np.uint32) << COUNT_BITS
        postings |= np.minimum(counts, MOST_COUNT, out=counts).astype(np.uint32)
        named = {
            "keys": self.keys,
            "serials": self.serials,
            "lengths": self.lengths,
            "offsets": tokens.offsets,
            "tokens": tokens.ids,
            "terms": terms,
            "starts": starts,
        }
        as_int32 = {name: array.astype(np.int32, copy=False) for name, array in named.items()}
        return as_int32 | {"postings": postings}


class Segment:
    def __init__(self, db: Database, id: int, first_serial: int, size: int) -> None:
        self.id, self.first_serial, self.size = id, first_serial, size
        self.arrays = arrays.StoredArrays(db, "segment", id)

    def read(self, name: str) -> np.ndarray:
        return self.arrays[name].read()

    @cached_property
    def offsets(self) -> np.ndarray:
        return self.read("offsets")

    @cached_property
    def terms(self) -> np.ndarray:
        """The terms that it holds, in order."""
        return self.read("terms")

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each of those terms' postings begin."""
        return self.read("starts")

    def spans(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each term's postings start and stop."""
        starts = self.starts[self.terms.searchsorted(terms, "left")]
        return starts, self.starts[self.terms.searchsorted(terms, "right")]

    def postings(self, terms: np.ndarray) -> list[np.ndarray]:
        """The packed postings of each term, dead slots included."""
        starts, stops = self.spans(terms)
        return list(map(self.arrays["postings"].part, starts.tolist(), stops.tolist()))

    def tokens(self, slots: np.ndarray) -> Tokens:
        offsets, stored = self.offsets, self.arrays["tokens"]
        if len(slots) >= _READ_WHOLE_SHARE * len(offsets):
            whole = Tokens(stored.read(), offsets)
            everything = np.array_equal(slots, np.arange(len(offsets) - 1))
            return whole if everything else ragged.gather(whole, slots)
        starts, stops = offsets[slots], offsets[slots + 1]
        parts = map(stored.part, starts.tolist(), stops.tolist())
        ids = np.concatenate([np.zeros(0, np.int32), *parts])
        return Tokens(ids, ragged.offsets_of(stops - starts))

    def verify(self) -> None:
        self.arrays.verify(_ARRAYS)

    def live_contents(self) -> Contents:
        keys = self.read("keys")
        slots = np.flatnonzero(keys)
        serials, lengths = self.read("serials")[slots], self.read("lengths")[slots]
        return Contents(keys[slots], serials, lengths, self.tokens(slots))


def every(db: Database, corpus: int) -> list[Segment]:
    sql = "SELECT id, first_serial, size FROM segments WHERE corpus = ? ORDER BY first_serial"
    return [Segment(db, *row) for row in db.rows(sql, corpus)]


def append(db: Database, corpus: int, contents: Contents) -> None:
    """Add documents, merged with the last segments while those are of a like size."""
    for last in reversed(every(db, corpus)):
        documents = len(contents.keys) + last.arrays["keys"].shape[0]
        too_large = last.size + contents.size > _MERGED_SIZE or documents > MOST_DOCUMENTS
        if too_large or last.size > 2 * contents.size:
            break
        contents = _joined(last.live_contents(), contents)
        _delete(db, last)
    _write(db, corpus, contents)


def drop(db: Database, corpus: int, serials: np.ndarray) -> None:
    """Take these versions of documents out of the index."""
    segments = every(db, corpus)
    homes = np.searchsorted([segment.first_serial for segment in segments], serials, "right") - 1
    for home in np.unique(homes).tolist():
        segment = segments[home]
        keys = segment.read("keys")
        keys[segment.read("serials").searchsorted(serials[homes == home])] = 0
        arrays.write(db, "segment", segment.id, {"keys": keys})
        if 2 * np.count_nonzero(keys) <= len(keys):
            _rewrite(db, corpus, Segment(db, segment.id, segment.first_serial, segment.size))


def compact(db: Database, corpus: int) -> list[Segment]:
    """Leave no dead document in any segment, and return them all."""
    for segment in every(db, corpus):
        if not segment.read("keys").all():
            _rewrite(db, corpus, segment)
    return every(db, corpus)


def _rewrite(db: Database, corpus: int, segment: Segment) -> None:
    rest = segment.live_contents()
    _delete(db, segment)
    _write(db, corpus, rest)


def _joined(first: Contents, second: Contents) -> Contents:
    return Contents(
        np.concatenate([first.keys, second.keys]),
        np.concatenate([first.serials, second.serials]),
        np.concatenate([first.lengths, second.lengths]),
        ragged.concatenate([first.tokens, second.tokens]),
    )


def _delete(db: Database, segment: Segment) -> None:
    db.execute("DELETE FROM segments WHERE id = ?", segment.id)


def _write(db: Database, corpus: int, contents: Contents) -> None:
    if not len(contents.keys):
        return
    segment = db.insert(
        "INSERT INTO segments (corpus, first_serial, size) VALUES (?, ?, ?)",
        *(corpus, int(contents.serials[0]), contents.size),
    )
    arrays.write(db, "segment", segment, contents.arrays)
