"""A document as people see it: with its labels and its note."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evapp.store import decisions, documents
from evapp.store.database import Database
from evapp.store.labels import Labels


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str
    fields: dict[str, Any]
    state: str
    """One of "unreviewed", "skipped" and "reviewed"."""
    labels: tuple[str, ...]
    """What a person or their file said, never a prediction. Reviewed and empty: none applies."""
    note: str
    source: str | None
    pages: tuple[int, ...]


def with_labels(db: Database, corpus: int, stored: Sequence[documents.Stored]) -> list[Document]:
    keys = [each.key for each in stored]
    with db.reading():
        labels = Labels(db, corpus)
        decided, notes = decisions.current(db, labels, keys), decisions.notes(db, keys)
    found = []
    for key, id, title, text, fields, pages, source in stored:
        decision = decided.get(key, decisions.UNDECIDED)
        names, note = tuple(map(labels.name, decision.labels)), notes.get(key, "")
        found.append(Document(id, title, text, fields, decision.state, names, note, source, pages))
    return found
