"""Records become documents: who each one is, what it changes, and batches that commit alone."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from evapp.api import Problem, Record
from evapp.engine.indexing import Indexer, batches, one_ahead
from evapp.engine.label_log import Step
from evapp.engine.workspace import Workspace
from evapp.store import corpora, documents, segments
from evapp.store.corpora import Corpus
from evapp.store.database import as_json
from evapp.store.decisions import ADDED
from evapp.store.documents import Version, whole_text
from evapp.text.analyser import Analysed


@dataclass
class AddReport:
    """Every record is added, updated, unchanged or left out."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    left_out: list[Problem] = field(default_factory=list)
    empty: int = 0
    """Of those added or updated, how many have no words."""
    repeated: int = 0
    """Records with the same text as an earlier one of this import."""
    labelled: int = 0
    """Documents whose labels were set from their record."""
    labels_kept: int = 0
    """Documents whose record's labels gave way to a person's decision."""


class Entry(NamedTuple):
    """A record with its identity settled."""

    id: str
    digest: int
    whole: str
    fields: str | None
    record: Record


@dataclass
class Plan:
    """What a batch would do to the corpus as it was at one revision."""

    revision: int
    entries: list[Entry]
    stored: dict[str, Version]
    to_analyse: list[Entry] = field(default_factory=list)
    same_text: list[Entry] = field(default_factory=list)
    refused: list[Problem] = field(default_factory=list)


class Importer:
    def __init__(self, workspace: Workspace, *, update: bool = False, id_prefix: str = "") -> None:
        self._workspace, self._update, self._id_prefix = workspace, update, id_prefix
        self._report = AddReport()
        self._first_seen: dict[str, tuple[int, str | None, int | None]] = {}
        self._copies: dict[int, int] = {}

    def run(self, records: Iterable[Record | Problem], summary: str) -> AddReport:
        pending = batches(self._identify(records), lambda entry: len(entry.whole))
        first = next(pending, None)
        if first is None:
            return self._report
        workspace = self._workspace
        corpus = workspace.create_corpus()
        self._indexer = Indexer(workspace.db, corpus.id, workspace.analyser(corpus))
        self._labels = Step(workspace.db, corpus.id, "add", summary)
        self._own_revisions: set[int] = set()
        with workspace.analysis_pool(corpus) as self._pool:
            for plan, analysed in one_ahead(map(self._start, chain([first], pending))):
                self._commit(corpus, plan, analysed())
                done = self._report.added + self._report.updated + self._report.unchanged
                workspace.monitor.progress("Adding documents", done)
        self._report.labelled = self._labels.outcome.changed
        self._report.labels_kept = self._labels.outcome.kept
        return self._report

    def _identify(self, records: Iterable[Record | Problem]) -> Iterator[Entry]:
        for record in records:
            if isinstance(record, Problem):
                self._report.left_out.append(record)
                continue
            whole = whole_text(record.title, record.text)
            try:
                digest = _digest(record.title, whole)
                fields = as_json(record.fields) if record.fields else None
            except (UnicodeEncodeError, TypeError) as error:
                self._leave_out(record, f"it can't be stored ({error})")
                continue
            copy = self._copies[digest] = self._copies.get(digest, 0) + 1
            id = self._id_prefix + (_content_id(digest, copy) if record.id is None else record.id)
            earlier = self._first_seen.get(id)
            if earlier is None:
                self._first_seen[id] = digest, record.source, record.line
                self._report.repeated += copy > 1
                yield Entry(id, digest, whole, fields, record)
            elif earlier[0] == digest:
                self._report.unchanged += 1
            else:
                self._leave_out(record, _id_used_twice(id, record, *earlier[1:]))

    def _leave_out(self, record: Record, reason: str) -> None:
        self._report.left_out.append(Problem(reason, record.source, record.line))

    def _start(self, entries: list[Entry]) -> tuple[Plan, Callable[[], Analysed]]:
        with self._workspace.db.reading():
            plan = self._plan(self._workspace.corpus(), entries)
        return plan, self._pool.submit([entry.whole for entry in plan.to_analyse])

    def _plan(self, corpus: Corpus, entries: list[Entry]) -> Plan:
        db = self._workspace.db
        stored = documents.versions(db, corpus.id, [entry.id for entry in entries])
        sources = documents.source_ids(db, corpus.id, _paths(entries))
        plan = Plan(corpus.revision, entries, stored)
        for entry in entries:
            old, record = stored.get(entry.id), entry.record
            if old is None:
                plan.to_analyse.append(entry)
            elif old.digest == entry.digest:
                plan.same_text.append(entry)
            elif self._update or (old.source and old.source == sources.get(record.source or "")):
                plan.to_analyse.append(entry)
            else:
                reason = _id_taken(entry.id, documents.source_path(db, old.source))
                plan.refused.append(Problem(reason, record.source, record.line))
        return plan

    def _commit(self, analysed_as: Corpus, plan: Plan, analysed: Analysed) -> None:
        with self._workspace.writing(analysed_as) as corpus:
            since = range(plan.revision + 1, corpus.revision + 1)
            if not self._own_revisions.issuperset(since):
                planned, plan = plan.to_analyse, self._plan(corpus, plan.entries)
                if plan.to_analyse != planned:
                    analysed = self._pool.analyse([entry.whole for entry in plan.to_analyse])
            keys = self._write(corpus, plan, analysed)
            accepted = chain(plan.to_analyse, plan.same_text)
            labels = {keys[e.id]: e.record.labels for e in accepted if e.record.labels is not None}
            if labels:
                self._labels.decide(labels, ADDED)
        self._report.left_out += plan.refused

    def _write(self, corpus: Corpus, plan: Plan, analysed: Analysed) -> dict[str, int]:
        """Store the batch's documents, and return their keys by id."""
        db, stored, report = self._workspace.db, plan.stored, self._report
        keys = {id: version.key for id, version in stored.items()}
        new_fields = [e for e in plan.same_text if e.fields != stored[e.id].fields]
        report.unchanged += len(plan.same_text) - len(new_fields)
        if not plan.to_analyse and not new_fields:
            return keys

        new = [entry for entry in plan.to_analyse if entry.id not in stored]
        replaced = [entry for entry in plan.to_analyse if entry.id in stored]
        keys.update((entry.id, key) for key, entry in enumerate(new, documents.next_key(db)))
        serials = corpora.take_serials(db, corpus.id, len(plan.to_analyse))
        serial_of = {entry.id: stored[entry.id].serial for entry in new_fields}
        serial_of.update(zip((entry.id for entry in plan.to_analyse), serials, strict=True))
        paths = _paths(plan.entries)
        documents.add_sources(db, corpus.id, paths)
        sources = documents.source_ids(db, corpus.id, paths)

        def rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
            for id, digest, _, fields, record in entries:
                source = sources.get(record.source or "")
                pages = as_json(record.pages) if record.pages else None
                yield (
                    keys[id],
                    id,
                    serial_of[id],
                    source,
                    digest,
                    fields,
                    pages,
                    record.title,
                    record.text,
                )

        documents.insert(db, corpus.id, rows(new))
        documents.update(db, rows(replaced + new_fields))
        if replaced:
            segments.drop(db, corpus.id, np.array([stored[entry.id].serial for entry in replaced]))
        self._indexer.append([keys[entry.id] for entry in plan.to_analyse], serials, analysed)
        corpora.note_documents_changed(db, corpus.id)
        self._own_revisions.add(corpus.revision + 1)

        report.added += len(new)
        report.updated += len(replaced) + len(new_fields)
        report.empty += int(np.count_nonzero(np.diff(analysed.tokens.offsets) == 0))
        return keys


def _paths(entries: list[Entry]) -> list[str]:
    return [path for path in dict.fromkeys(entry.record.source for entry in entries) if path]


def _digest(title: str, whole: str) -> int:
    hashed = hashlib.sha256(whole.encode())
    if title:
        hashed.update(b"\xff%d" % len(title))
    return int.from_bytes(hashed.digest()[:8], signed=True)


def _content_id(digest: int, copy: int) -> str:
    id = f"{digest & 0xFFFF_FFFF_FFFF_FFFF:016x}"
    return id if copy == 1 else f"{id}-{copy}"


def _id_used_twice(id: str, record: Record, source: str | None, line: int | None) -> str:
    if source == record.source:
        first = f"line {line}" if line else "an earlier record"
        return f"id '{id}' is also on {first}, with other text. Give each record its own id."
    return _id_taken(id, source)


def _id_taken(id: str, source: str | None) -> str:
    return (
        f"id '{id}' belongs to another text, from {source or 'an earlier add'}. "
        "Use --update to replace that one, or --id-prefix to keep both."
    )
