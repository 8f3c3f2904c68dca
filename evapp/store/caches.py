"""Arrays that took a pass over every document to make, kept until the documents change."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from evapp.api import StorageError
from evapp.store import artifacts, corpora
from evapp.store.artifacts import Artifact
from evapp.store.corpora import Corpus
from evapp.store.database import Database

KIND = "cache"


def load(db: Database, corpus: Corpus, name: str) -> dict[str, np.ndarray] | None:
    """None unless they were saved at this revision of the corpus, and are intact."""
    with suppress(StorageError), db.reading():
        for cache in artifacts.every(db, corpus.id, KIND):
            if cache.name == name and cache.info.get("revision") == corpus.revision:
                _, stored = artifacts.state(db, cache.id)
                return {key: array.read(verify=True) for key, array in stored.items()}
    return None


def save(db: Database, corpus: Corpus, name: str, arrays: Mapping[str, np.ndarray]) -> None:
    """Does nothing if the file is busy, full or read-only: a search mustn't wait or fail for it."""
    if db.read_only or db.connection.in_transaction:
        return
    with suppress(StorageError), db.writing_at_once():
        now = corpora.find(db, corpus.name)
        if not now or (now.id, now.revision) != (corpus.id, corpus.revision):
            return
        for cache in artifacts.every(db, corpus.id, KIND):
            if cache.name == name or cache.info.get("revision") != corpus.revision:
                artifacts.delete(db, cache.id)
        cache = Artifact(KIND, name, {}, 0, 0, 0, corpus.last_serial, {"revision": corpus.revision})
        artifacts.save(db, corpus.id, cache, '{"dict": []}', arrays, ())
