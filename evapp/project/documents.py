"""Verbs that read and remove documents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evapp.api import NeedsConfirming
from evapp.engine.workspace import Workspace
from evapp.project.base import OneOrMore, Verbs
from evapp.store import decisions, documents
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


class DocumentVerbs(Verbs):
    def show(self, id: str) -> Document:
        """A document, with its labels."""
        with self._workspace.db.reading():
            stored = documents.read(self._workspace.db, self._keys(id))
            return with_labels(self._workspace, stored)[0]

    def remove(self, ids: OneOrMore, *, force: bool = False) -> int:
        """Remove documents for good, and wipe their text from the file.

        Those that have labels or notes need `force`. A notice names the models that learned from
        them. The whole file is written afresh, so remove many in one call.
        """
        from evapp.engine import removal
        from evapp.prediction import models

        db = self._workspace.db
        with self._workspace.writing() as corpus:
            keys = list(dict.fromkeys(self._keys(ids)))
            decided = decisions.current(db, Labels(db, corpus.id), keys)
            precious = {key for key, each in decided.items() if each.state == decisions.REVIEWED}
            precious.update(key for key, note in decisions.notes(db, keys).items() if note)
            if precious and not force:
                raise NeedsConfirming(
                    f"This would remove the labels or notes of {len(precious):,} of the documents, "
                    "and can't be undone."
                )
            learners = models.learned_from(self._workspace, keys)
            removal.remove(self._workspace, corpus, keys)
        if learners:
            self._workspace.monitor.notice(
                f"{learners} To forget that too: `evapp train`, then `evapp models --delete ID`."
            )
        removal.wipe(self._workspace)
        return len(keys)


def with_labels(workspace: Workspace, stored: Sequence[documents.Stored]) -> list[Document]:
    db, keys = workspace.db, [each.key for each in stored]
    with db.reading():
        labels = Labels(db, workspace.corpus().id)
        decided, notes = decisions.current(db, labels, keys), decisions.notes(db, keys)
    found = []
    for key, id, title, text, fields, pages, source in stored:
        decision = decided.get(key, decisions.UNDECIDED)
        names, note = tuple(map(labels.name, decision.labels)), notes.get(key, "")
        found.append(Document(id, title, text, fields, decision.state, names, note, source, pages))
    return found
