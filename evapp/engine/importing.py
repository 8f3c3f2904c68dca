"""Records become documents: what each one changes, and batches that commit alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from evapp.api import Problem, Record
from evapp.engine.identity import AddReport, Entry, id_taken, identify, problem_with
from evapp.engine.indexing import Indexer, batches, one_ahead
from evapp.engine.known_files import KnownFiles
from evapp.engine.label_log import Step
from evapp.engine.workspace import Workspace
from evapp.store import corpora, decisions, documents, segments, sources
from evapp.store.bulk import bulk_writing
from evapp.store.corpora import Corpus
from evapp.store.database import as_json
from evapp.store.decisions import ADDED, SKIPPED
from evapp.store.documents import Version
from evapp.text.pieces import Analysed

_PREVIEWED = 5


@dataclass
class Plan:
    """What a batch would do to the corpus as it was at one revision."""

    revision: int
    entries: list[Entry]
    stored: dict[str, Version]
    to_analyse: list[Entry] = field(default_factory=list)
    new_fields: list[Entry] = field(default_factory=list)
    unchanged: list[Entry] = field(default_factory=list)
    refused: dict[str, Problem] = field(default_factory=dict)

    @property
    def accepted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.id not in self.refused]


class Importer:
    def __init__(self, workspace: Workspace, *, update: bool = False) -> None:
        self._workspace, self._update = workspace, update
        self.files = KnownFiles(workspace)
        self.report = AddReport()

    def run(self, records: Iterable[Record | Problem], summary: str) -> None:
        pending = self._batches(records)
        first = next(pending, None)
        if first is None:
            return
        workspace = self._workspace
        corpus = workspace.create_corpus()
        self._indexer = Indexer(workspace.db, corpus.id, workspace.analyser(corpus))
        self._labels = Step(workspace.db, corpus.id, "add", summary)
        self._own_revisions: set[int] = set()
        with workspace.analysis_pool(corpus) as self._pool, bulk_writing(workspace.db):
            for plan, analysed in one_ahead(map(self._start, chain([first], pending))):
                self._commit(corpus, plan, analysed())
        self.report.labelled = self._labels.outcome.changed
        self.report.labels_kept = self._labels.outcome.kept

    def rehearse(self, records: Iterable[Record | Problem]) -> None:
        """Count what `run` would do to the documents, and write nothing."""
        corpus, preview = self._workspace.find_corpus(), self.report.preview
        for entries in self._batches(records):
            preview += [entry.record for entry in entries[: _PREVIEWED - len(preview)]]
            self._count(self._plan(corpus, entries) if corpus else Plan(0, entries, {}, entries))

    def _batches(self, records: Iterable[Record | Problem]) -> Iterator[list[Entry]]:
        return batches(identify(records, self.files, self.report), lambda entry: len(entry.whole))

    def _start(self, entries: list[Entry]) -> tuple[Plan, Callable[[], Analysed]]:
        with self._workspace.db.reading():
            plan = self._plan(self._workspace.corpus(), entries)
        return plan, self._pool.submit([entry.whole for entry in plan.to_analyse])

    def _plan(self, corpus: Corpus, entries: list[Entry]) -> Plan:
        db = self._workspace.db
        plan = Plan(corpus.revision, entries, self._versions(corpus, entries))
        source_ids = sources.ids(db, corpus.id, _paths(entries))
        for entry in entries:
            old, record = plan.stored.get(entry.id), entry.record
            if old is None:
                plan.to_analyse.append(entry)
            elif old.digest == entry.digest:
                same = entry.fields == old.fields or entry.id in self.files.skipped_ids
                (plan.unchanged if same else plan.new_fields).append(entry)
            elif self._update or (old.source and old.source == source_ids.get(record.source or "")):
                plan.to_analyse.append(entry)
            else:
                reason = id_taken(entry.id, sources.path_of(db, old.source))
                plan.refused[entry.id] = problem_with(record, reason)
        return plan

    def _versions(self, corpus: Corpus, entries: list[Entry]) -> dict[str, Version]:
        """What is stored for each entry: under its id or, for a moved file, under its old one."""
        db, moves = self._workspace.db, self.files.moves
        ids = [entry.id for entry in entries]
        stored = documents.versions(db, corpus.id, ids)
        if not moves:
            return stored
        new_ids = {moves[id]: id for id in ids if id in moves}
        moved = documents.versions(db, corpus.id, list(new_ids))
        return {new_ids[id]: version for id, version in moved.items()} | stored

    def _commit(self, analysed_as: Corpus, plan: Plan, analysed: Analysed) -> None:
        with self._workspace.writing(analysed_as) as corpus:
            since = range(plan.revision + 1, corpus.revision + 1)
            if not self._own_revisions.issuperset(since):
                planned, plan = plan.to_analyse, self._plan(corpus, plan.entries)
                if plan.to_analyse != planned:
                    analysed = self._pool.analyse([entry.whole for entry in plan.to_analyse])
            keys = self._write(corpus, plan, analysed)
            self._follow_renamed_files(corpus, plan)
            accepted = plan.accepted
            self._review(accepted, keys)
            self.files.note_stored(corpus.id, [entry.record.source for entry in accepted])
        self._count(plan)

    def _write(self, corpus: Corpus, plan: Plan, analysed: Analysed) -> dict[str, int]:
        """Store the batch's documents, and return their keys by id."""
        db, stored = self._workspace.db, plan.stored
        keys = {id: version.key for id, version in stored.items()}
        if not plan.to_analyse and not plan.new_fields:
            return keys

        new = [entry for entry in plan.to_analyse if entry.id not in stored]
        replaced = [entry for entry in plan.to_analyse if entry.id in stored]
        keys.update((entry.id, key) for key, entry in enumerate(new, documents.next_key(db)))
        serials = corpora.take_serials(db, corpus.id, len(plan.to_analyse))
        serial_of = {entry.id: stored[entry.id].serial for entry in plan.new_fields}
        serial_of.update(zip((entry.id for entry in plan.to_analyse), serials, strict=True))
        paths = _paths(plan.entries)
        sources.add(db, corpus.id, paths)
        source_ids = sources.ids(db, corpus.id, paths)

        def rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
            for id, digest, _, fields, record in entries:
                source = source_ids.get(record.source or "")
                pages = as_json(record.pages) if record.pages else None
                title, text = record.title, record.text
                yield keys[id], id, serial_of[id], source, digest, fields, pages, title, text

        if replaced:
            segments.drop(db, corpus.id, np.array([stored[entry.id].serial for entry in replaced]))
        with self._indexer.appending([keys[e.id] for e in plan.to_analyse], serials, analysed):
            documents.insert(db, corpus.id, rows(new))
            documents.update(db, rows(replaced + plan.new_fields))
        self._note_change(corpus)
        self.report.empty += int(np.count_nonzero(np.diff(analysed.tokens.offsets) == 0))
        return keys

    def _follow_renamed_files(self, corpus: Corpus, plan: Plan) -> None:
        """A document whose file has gone now belongs to the file in which it has turned up."""
        homes = {}
        for id, _, _, _, record in plan.unchanged:
            old = plan.stored[id]
            if record.source and (record.whole_file or self.files.has_gone(old.source)):
                homes[old.key] = record.source
        if sources.reassign(self._workspace.db, corpus.id, homes):
            self._note_change(corpus)

    def _note_change(self, corpus: Corpus) -> None:
        corpora.note_documents_changed(self._workspace.db, corpus.id)
        self._own_revisions.add(self._workspace.corpus().revision)

    def _review(self, entries: list[Entry], keys: dict[str, int]) -> None:
        """Take the records' labels, skips and notes, where a person hasn't given their own."""
        if labels := {keys[e.id]: e.record.labels for e in entries if e.record.labels is not None}:
            self._labels.decide(labels, ADDED)
        if skipped := [keys[e.id] for e in entries if e.record.skipped]:
            self._labels.revise(skipped, _skip_unless_reviewed, ADDED)
        if notes := {keys[e.id]: e.record.note for e in entries if e.record.note}:
            own = decisions.notes(self._workspace.db, list(notes))
            self._labels.write_notes({key: notes[key] for key in notes if key not in own})

    def _count(self, plan: Plan) -> None:
        report = self.report
        replaced = sum(entry.id in plan.stored for entry in plan.to_analyse) if plan.stored else 0
        report.added += len(plan.to_analyse) - replaced
        report.updated += replaced + len(plan.new_fields)
        report.unchanged += len(plan.unchanged)
        report.moved += sum(entry.id in self.files.moves for entry in plan.new_fields)
        report.left_out += plan.refused.values()


def _paths(entries: list[Entry]) -> list[str]:
    return [path for path in dict.fromkeys(entry.record.source for entry in entries) if path]


def _skip_unless_reviewed(
    _: int, state: str, names: tuple[str, ...]
) -> tuple[str, tuple[str, ...]]:
    return (state if state == decisions.REVIEWED else SKIPPED), names
