"""Verbs that record a person's decisions. Each is on disk when it returns, and is one undo step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evapp.api import Problem, UsageError
from evapp.engine.label_log import Names, Revision, Step, require_label
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.store import actions, documents
from evapp.store.actions import Action
from evapp.store.decisions import IMPORTED, PERSON, REVIEWED, SKIPPED, UNREVIEWED
from evapp.store.labels import Labels

if TYPE_CHECKING:
    from evapp.intake import ReadOptions


@dataclass
class LabelImport:
    changed: int = 0
    unchanged: int = 0
    kept: int = 0
    """Documents where a person's own decision differs from the file's, and stands."""
    without_labels: int = 0
    left_out: list[Problem] = field(default_factory=list)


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

    def label_matching(self, query: str, labels: OneOrMore) -> int:
        """Add labels to every document that matches a query. `count` tells how many will."""
        from evapp.search.selection import matching_rows

        with self._workspace.reading() as snapshot:
            ids = snapshot.ids(matching_rows(self._workspace, query).nonzero()[0])
        return self.add_labels(ids, labels, via="query")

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

        What a person decided in evapp stands, unless `overwrite` is given.
        """
        from evapp.intake import ReadOptions, read_records

        workspace, report = self._workspace, LabelImport()
        workspace.corpus()
        options = reading or ReadOptions()
        wanted: dict[str, Any] = {}
        for record in read_records(
            inputs, workspace.registry, options, workspace.monitor, need_text=False
        ):
            if isinstance(record, Problem):
                report.left_out.append(record)
            elif record.labels is None:
                report.without_labels += 1
            elif record.id is None:
                report.left_out.append(Problem("it has no id", record.source, record.line))
            elif set(wanted.setdefault(record.id, record).labels) != set(record.labels):
                reason = f"id '{record.id}' has other labels on line {wanted[record.id].line}"
                report.left_out.append(Problem(reason, record.source, record.line))

        with workspace.writing() as corpus:
            keys = documents.keys_of(workspace.db, corpus.id, list(wanted))
            step = Step(workspace.db, corpus.id, "import", "Import labels")
            labels = {key: wanted[id].labels for id, key in keys.items()}
            step.decide(labels, PERSON if overwrite else IMPORTED)
        report.left_out += [
            Problem(f"there is no document '{id}'", record.source, record.line)
            for id, record in wanted.items()
            if id not in keys
        ]
        outcome = step.outcome
        report.changed, report.unchanged, report.kept = (
            outcome.changed,
            outcome.unchanged,
            outcome.kept,
        )
        return report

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
