"""Settles who the doubtful records are, and moves the ids to match before any text is stored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from evapp.api import Problem
from evapp.corpus import index
from evapp.corpus.resemblance import is_edit
from evapp.ingest.identity.doubts import Candidates, Doubts
from evapp.ingest.identity.entries import Entry, content_id, id_taken, problem_with, set_aside_id
from evapp.ingest.identity.pairs import Pairs
from evapp.ingest.identity.table_versions import TableVersion
from evapp.store import actions, corpora, decisions, documents, sources
from evapp.store.database import Database
from evapp.store.documents import Version


@dataclass
class Settlement:
    entries: list[Entry] = field(default_factory=list)
    """To be stored, each under its final id."""
    stored: dict[str, Version] = field(default_factory=dict)
    """For each entry that is a stored document, by id: that document once this is applied."""
    revised: dict[str, Version] = field(default_factory=dict)
    """Those of them whose id or fields change."""
    moved: int = 0
    repeated: int = 0
    set_aside: list[Version] = field(default_factory=list)
    """Documents whose id an unrelated record has taken, each under its new id."""
    replaced: dict[str, int] = field(default_factory=dict)
    """The keys of those that go instead, by id."""
    refused: list[Problem] = field(default_factory=list)

    def apply(self, db: Database, corpus: int) -> None:
        if self.replaced:
            index.remove(db, corpus, list(self.replaced.values()))
        if changed := [*self.revised.values(), *self.set_aside]:
            sources.add(db, corpus, {each.source for each in changed if each.source})
            was = documents.ids(db, [each.key for each in changed])
            ids = {new.key: (old, new.id) for old, new in zip(was, changed, strict=True)}
            actions.rename_subjects(db, corpus, ids)
            documents.reassign(db, corpus, changed)
            corpora.note_documents_changed(db, corpus)


class Settler:
    """Use it in one transaction."""

    def __init__(self, doubts: Doubts, update: bool) -> None:
        self._doubts, self._update = doubts, update
        self._stored, self._pairs = Candidates(doubts), Pairs(doubts.claimed)
        self._tables = {
            path: TableVersion(file, self._stored, self._pairs, update)
            for path, file in doubts.tables.items()
            if file.entries
        }
        self._given_ids: set[str] = set()
        self._tried: defaultdict[object, count[int]] = defaultdict(lambda: count(1))

    def settle(self) -> Settlement:
        # Step by step over all files, so that none takes for an edit what another has unchanged.
        for step in (
            TableVersion.pair_own_unchanged,
            TableVersion.pair_unchanged,
            TableVersion.pair_changed,
        ):
            for table in self._tables.values():
                step(table)
        self._pair_whole_files()
        settlement = Settlement()
        entries = self._refuse_taken_ids(self._doubts.entries, settlement)
        self._given_ids.update(entry.id for entry in entries if entry.record.id is not None)
        self._make_way(entries, settlement)
        for entry in entries:
            self._place(entry, settlement)
        return settlement

    def _pair_whole_files(self) -> None:
        entries, stored, join = self._doubts.whole_files, self._stored, self._pairs.join
        if not entries:
            return

        def has_left(_: Entry, document: Version) -> bool:
            return stored.may_lack(document.source) or sources.is_former(document)

        def edited(entry: Entry, document: Version) -> bool:
            return has_left(entry, document) and is_edit(stored.text(document), entry.whole)

        files = self._doubts.files.whole_files
        holders = [stored.by_id[entry.id] for entry in entries if entry.id in stored.by_id]
        join(entries, files, lambda each: (each.digest, _file_name(each)), has_left)
        join(entries, files, lambda each: each.digest, has_left)
        join(entries, holders, lambda each: each.id, edited)
        join(entries, files, _file_name, edited)

    def _refuse_taken_ids(self, entries: list[Entry], settlement: Settlement) -> list[Entry]:
        """Refusing one record leaves its document where it is, which may block another."""
        by_id, document_of = self._stored.by_id, self._pairs.document_of
        while True:
            leaving = {
                document_of[entry.id].key
                for entry in entries
                if entry.record.id is not None and entry.id in document_of
            }
            blocked = {
                entry.id: entry
                for entry in entries
                if entry.record.id is not None and (holder := by_id.get(entry.id))
                if holder.key not in leaving
                if holder.key in self._pairs.claimed or not self._owns(entry, holder)
            }
            if not blocked:
                return entries
            for id, entry in blocked.items():
                self._pairs.release(entry)
                settlement.refused.append(
                    problem_with(entry.record, id_taken(id, by_id[id].source))
                )
            entries = [entry for entry in entries if entry.id not in blocked]

    def _owns(self, entry: Entry, document: Version) -> bool:
        if entry.record.whole_file:
            return self._update or document.source == entry.record.source
        return self._tables[entry.record.source].owns(document)

    def _make_way(self, entries: list[Entry], settlement: Settlement) -> None:
        """For the records that take the id of an unrelated document."""
        displaced = [
            (entry, holder)
            for entry in entries
            if entry.record.id is not None and (holder := self._stored.by_id.get(entry.id))
            if holder.key not in self._pairs.claimed
        ]
        judged = decisions.judged(self._doubts.db, [holder.key for _, holder in displaced])
        for entry, holder in displaced:
            if (self._update or entry.record.whole_file) and holder.key not in judged:
                settlement.replaced[holder.id] = holder.key
            else:
                id = self._free_id(set_aside_id, holder.id)
                kept = sources.as_former(holder) if entry.record.whole_file else holder
                settlement.set_aside.append(kept._replace(id=id))

    def _place(self, entry: Entry, settlement: Settlement) -> None:
        old, record, id = self._pairs.document_of.get(entry.id), entry.record, entry.id
        same_text = old is not None and old.digest == entry.digest
        if record.id is None:
            id = old.id if old and same_text else self._free_id(content_id, entry.digest)
        if old is None:
            settlement.repeated += entry.digest in self._stored.by_digest
            settlement.entries.append(entry._replace(id=id))
            return
        # Of two files in a folder that have one record, the first that was read speaks for it.
        fields = old.fields if same_text and self._stored.is_skipped(old.source) else entry.fields
        settlement.entries.append(entry._replace(id=id, fields=fields, replaces=old.serial))
        if (id, fields) == (old.id, old.fields):
            settlement.stored[id] = old
        else:
            revised = old._replace(id=id, source=record.source, fields=fields)
            settlement.stored[id] = settlement.revised[id] = revised
            settlement.moved += id != old.id

    def _free_id(self, spell: Callable[[Any, int], str], stem: str | int) -> str:
        db, corpus = self._doubts.db, self._doubts.corpus
        ids = (spell(stem, number) for number in self._tried[stem])
        return next(
            id
            for id in ids
            if id not in self._given_ids and not documents.keys_of(db, corpus, [id])
        )


def _file_name(item: Entry | Version) -> str:
    return Path((item.record.source if isinstance(item, Entry) else item.source) or "").name
