"""Verbs that record a person's decisions. Each is on disk when it returns, and is one undo step."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from evapp.api import UsageError
from evapp.labels.log import Names, Revision, Step, require_label
from evapp.labels.reviews import reviews_of
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.store import actions
from evapp.store.actions import Action
from evapp.store.decisions import PERSON, REVIEWED, SKIPPED, UNREVIEWED
from evapp.store.labels import Labels

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions
    from evapp.labels.imports import LabelImport


class Labelling(Verbs):
    def label(self, ids: OneOrMore, labels: OneOrMore, *, via: str | None = None) -> int:
        """Give documents exactly these labels; an empty list says that none applies.

        `via` names the queue that offered them. Returns how many documents changed.
        """
        names = tuple(listed(labels))
        summary = ", ".join(names) or "no label applies"
        return self._revise(ids, "label", summary, lambda *_: (REVIEWED, names), via)

    def add_labels(self, ids: OneOrMore, labels: OneOrMore, *, via: str | None = None) -> int:
        """Add to the labels that documents have; in a corpus set to one each, replace it."""
        names = tuple(listed(labels))
        if not names:
            raise UsageError("Name a label to add.")
        if self._workspace.corpus().settings.multi is False:
            return self.label(ids, names, via=via)
        summary = f"add {', '.join(names)}"
        return self._revise(ids, "label", summary, lambda _, old: (REVIEWED, old + names), via)

    def label_matching(
        self, query: str, labels: OneOrMore, *, replace: bool = False, dry_run: bool = False
    ) -> int:
        """Add labels to every document that matches a query. Returns how many changed.

        Where documents take one label, those that have another keep it. With `replace`, every
        match gets just these labels. A dry run returns how many would be labelled.
        """
        from evapp.query.selection import matching_rows

        workspace, names = self._workspace, listed(labels)
        with workspace.reading() as snapshot, nullcontext() if dry_run else workspace.writing():
            chosen, reviews = matching_rows(workspace, query).copy(), reviews_of(workspace)
            if not replace and not reviews.multi:
                ids = {reviews.labels.by_name[n].id for n in names if n in reviews.labels.by_name}
                others = [set(decision.labels) != ids or not ids for decision in reviews.decisions]
                chosen[reviews.rows[others]] = False
            matches = snapshot.ids(chosen.nonzero()[0])
            if dry_run:
                return len(matches)
            return (self.label if replace else self.add_labels)(matches, names, via="query")

    def remove_labels(self, ids: OneOrMore, labels: OneOrMore = ()) -> int:
        """Take these labels off, or all if none is named. With none left, they are unlabelled."""
        names = listed(labels)
        for name in names:
            require_label(Labels(self._workspace.db, self._workspace.corpus().id), name)

        def without(state: str, old: Names) -> Revision:
            rest = tuple(name for name in old if names and name not in names)
            if names and rest == old:
                return None
            return REVIEWED if rest else UNREVIEWED, rest

        return self._revise(ids, "unlabel", f"remove {', '.join(names) or 'all labels'}", without)

    def skip(self, ids: OneOrMore, *, via: str | None = None) -> int:
        """Set unlabelled documents aside to come back to. Labelled ones stay as they are."""

        def skipped(state: str, old: Names) -> Revision:
            return None if state == REVIEWED else (SKIPPED, ())

        return self._revise(ids, "skip", "skip", skipped, via)

    def note(self, id: str, text: str) -> None:
        """Set a document's note; an empty one clears it."""
        with self._workspace.writing() as corpus:
            step = Step(self._workspace.db, corpus.id, "note", f"{id}: note")
            step.write_notes({self._keys(id)[0]: text})

    def import_labels(
        self, inputs: Any, *, overwrite: bool = False, reading: ReadOptions | None = None
    ) -> LabelImport:
        """Set labels from records that have `id` and `labels`.

        What a person decided in evapp stands, and so does an earlier import, unless `overwrite`
        is given. The report lists where they differ.
        """
        from evapp.ingest import ReadOptions, read_records
        from evapp.labels.imports import import_labels

        workspace, options = self._workspace, reading or ReadOptions()
        workspace.corpus()
        records = read_records(
            inputs, workspace.registry, options, workspace.monitor, need_text=False
        )
        return import_labels(workspace, records, overwrite)

    def undo(self) -> Action | None:
        """Undo the last step, whenever it was made. Returns it, or None if there is none."""
        with self._workspace.writing() as corpus:
            return actions.undo(self._workspace.db, corpus.id)

    def redo(self) -> Action | None:
        with self._workspace.writing() as corpus:
            return actions.redo(self._workspace.db, corpus.id)

    def history(self, id: str | None = None, *, limit: int = 50) -> list[Action]:
        """The steps of the corpus, or of one document, the newest first."""
        document = None if id is None else self._keys(id)[0]
        return actions.history(self._workspace.db, self._workspace.corpus().id, limit, document)

    def _revise(
        self,
        ids: OneOrMore,
        kind: str,
        summary: str,
        revised: Callable[[str, Names], Revision],
        via: str | None = None,
    ) -> int:
        ids = listed(ids)
        subject = ids[0] if len(ids) == 1 else f"{len(ids):,} documents"
        with self._workspace.writing() as corpus:
            step = Step(self._workspace.db, corpus.id, kind, f"{subject}: {summary}")
            step.revise(self._keys(ids), lambda _, state, old: revised(state, old), PERSON, via)
        return step.outcome.changed
