"""Verbs that read and remove documents."""

from __future__ import annotations

from evapp.api import NeedsConfirming
from evapp.labels.document import Document, with_labels
from evapp.project.base import OneOrMore, Verbs
from evapp.store import decisions, documents
from evapp.store.labels import Labels


class DocumentVerbs(Verbs):
    def show(self, id: str) -> Document:
        """A document, with its labels."""
        with self._workspace.db.reading():
            stored = documents.read(self._workspace.db, self._keys(id))
            return with_labels(self._workspace.db, self._workspace.corpus().id, stored)[0]

    def remove(self, ids: OneOrMore, *, force: bool = False) -> int:
        """Remove documents for good, and wipe their text from the file.

        Those that have labels or notes need `force`. A notice names the models that learned from
        them. The whole file is written afresh, so remove many in one call.
        """
        from evapp.corpus import removal
        from evapp.models import catalogue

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
            learners = catalogue.learned_from(self._workspace, keys)
            removal.remove(self._workspace, corpus, keys)
        if learners:
            self._workspace.monitor.notice(
                f"{learners} To forget that too: `evapp train`, then `evapp models --delete ID`."
            )
        removal.wipe(self._workspace)
        return len(keys)
