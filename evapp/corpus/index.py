"""Puts analysed documents into the index, and takes them out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import repeat
from typing import TypeVar

import numpy as np

from evapp.api import Tokens
from evapp.store import corpora, documents, segments
from evapp.store import words as stored_words
from evapp.store.database import Database
from evapp.text.analyser import Analyser
from evapp.text.pieces import Analysed

# A batch is one transaction and one segment: large enough to keep segments few, small enough
# that a person who labels meanwhile hardly waits.
BATCH_CHARACTERS = 12_000_000
BATCH_DOCUMENTS = 50_000

Item = TypeVar("Item")


class Indexer:
    """Remembers the words that it has stored, so drop it if a transaction fails."""

    def __init__(self, db: Database, corpus: int, analyser: Analyser) -> None:
        self._db, self._corpus, self._analyser = db, corpus, analyser
        self._terms: dict[str, int] = {}

    def forget_words(self) -> None:
        self._terms.clear()

    @contextmanager
    def appending(
        self, keys: Sequence[int], serials: Sequence[int], analysed: Analysed
    ) -> Iterator[None]:
        """Indexes the documents when the block ends. A thread sorts their postings meanwhile."""
        terms = self._terms_of(analysed)
        stop = np.fromiter(map(self._analyser.stop_words.__contains__, analysed.words), bool)
        with ThreadPoolExecutor(1) as aside:
            sorting = aside.submit(_contents, keys, serials, analysed.tokens, terms, stop)
            yield
        if keys:
            segments.append(self._db, self._corpus, sorting.result())

    def _terms_of(self, analysed: Analysed) -> np.ndarray:
        words = analysed.words
        known = np.fromiter(map(self._terms.get, words, repeat(-1)), np.int32, len(words))
        if places := np.flatnonzero(known < 0).tolist():
            fresh = [words[place] for place in places]
            uses = np.bincount(analysed.tokens.ids)[places].tolist()
            stems = list(map(self._analyser.term, fresh))
            terms = stored_words.add(self._db, self._corpus, fresh, stems, uses)
            self._terms.update(zip(fresh, terms, strict=True))
            known[places] = terms
        return known


def _contents(
    keys: Sequence[int], serials: Sequence[int], words: Tokens, terms: np.ndarray, stop: np.ndarray
) -> segments.Contents:
    """`terms` and `stop` have an entry for each word."""
    running = np.zeros(len(words.ids) + 1, np.int32)
    np.cumsum(~stop[words.ids], out=running[1:])
    lengths, tokens = np.diff(running[words.offsets]), Tokens(terms[words.ids], words.offsets)
    contents = segments.Contents(np.array(keys), np.array(serials), lengths, tokens)
    contents.arrays  # noqa: B018 - the sorting, which is kept
    return contents


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Groups of documents that are worth analysing at once, by their `size` in characters."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if characters >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Yield each item once the next has been made, so that its analysis runs in the meantime."""
    waiting: list[Item] = []
    for item in items:
        yield from waiting
        waiting = [item]
    yield from waiting


def remove(db: Database, corpus: int, keys: Sequence[int]) -> None:
    serials = np.array([serial for (serial,) in documents.columns(db, "serial", keys)], np.int64)
    segments.drop(db, corpus, serials)
    documents.delete(db, keys)
    corpora.note_documents_changed(db, corpus)
    corpora.note_labels_changed(db, corpus)
