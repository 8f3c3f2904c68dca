"""Gives each record of an import its id, before the project is asked what it changes."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from evapp.api import Problem, Record
from evapp.corpus.resemblance import Comparison, facts_of
from evapp.ingest.identity.known_files import KnownFiles
from evapp.labels.log import Difference
from evapp.store.database import as_json
from evapp.store.documents import whole_text


@dataclass
class AddReport:
    """Every record is added, updated, unchanged or left out."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    left_out: list[Problem] = field(default_factory=list)
    moved: int = 0
    """Of those updated, how many have a new id or path. Their labels came along."""
    set_aside: list[str] = field(default_factory=list)
    """The new ids of documents whose old one an unrelated record took. They keep their labels."""
    empty: int = 0
    """Of those added or updated, how many have no words."""
    repeated: int = 0
    """Records with the same text as an earlier one, which are documents of their own."""
    labelled: int = 0
    """Documents whose labels were set from their record."""
    labels_kept: int = 0
    """Documents whose record's labels gave way to a person's decision."""
    relabelled: list[Difference] = field(default_factory=list)
    """Where a record's labels replaced those that its document was added with."""
    missing: list[str] = field(default_factory=list)
    """The ids of documents whose file has gone from a folder. They stay, with their labels."""
    records_by_file: dict[str, int] = field(default_factory=dict)
    """How many records were read from each file that holds several."""
    preview: list[Record] = field(default_factory=list)
    """In a dry run, the first records."""

    @property
    def accepted(self) -> int:
        return self.added + self.updated + self.unchanged


class Entry(NamedTuple):
    """A record with its id, which no other entry of the import has."""

    id: str
    digest: int
    whole: str
    fields: str | None
    record: Record
    replaces: int | None = None
    """The serial of the stored document that it is a new version of."""


class _First(NamedTuple):
    digest: int
    fields: str | None
    labels: tuple[str, ...] | None
    source: str | None
    line: int | None


def identify(
    records: Iterable[Record | Problem], files: KnownFiles, report: AddReport
) -> Iterator[Entry]:
    """An entry for the first record of each id. The others are accounted for in `report`."""
    # Plain tuples of a `_First`'s values, which are quicker to make.
    first_seen: dict[str, tuple] = {}
    copies: dict[int, int] = {}
    for record in records:
        if isinstance(record, Problem):
            report.left_out.append(record)
            continue
        whole = whole_text(record.title, record.text)
        try:
            digest = _digest(record.title, whole)
            fields = as_json(record.fields) if record.fields else None
        except (UnicodeEncodeError, TypeError) as error:
            report.left_out.append(problem_with(record, f"It can't be stored: {error}."))
            continue
        copy = copies[digest] = copies.get(digest, 0) + 1
        id = files.id_for(record, digest) if record.whole_file else record.id
        if id is None:
            id = content_id(digest, copy)
            while id in first_seen:  # an export among the files may have it
                copy = copies[digest] = copy + 1
                id = content_id(digest, copy)
        entry = Entry(id, digest, whole, fields, record)
        if id not in first_seen:
            first_seen[id] = digest, fields, record.labels, record.source, record.line
            report.repeated += copy > 1
            yield entry
        elif reason := _clash(entry, _First._make(first_seen[id])):
            report.left_out.append(problem_with(record, reason))
        else:
            report.unchanged += 1


def problem_with(record: Record, reason: str) -> Problem:
    return Problem(reason, record.source, record.line)


def id_taken(id: str, source: str | None) -> str:
    return (
        f"The id '{id}' belongs to another record, from {source or 'an earlier add'}. "
        "Add this file again with --id-prefix '{file}-' to keep both, or --update to replace it."
    )


def _clash(entry: Entry, first: _First) -> str | None:
    """Why a record can't pass for a repeat of the first one with its id, if it can't."""
    id, record = entry.id, entry.record
    where = f"on line {first.line}" if first.line else "in an earlier record"
    if first.source != record.source:
        where += f" of {first.source or 'standard input'}"
    if first.digest != entry.digest:
        other = "text"
    elif Comparison.of(facts_of(first.fields), facts_of(entry.fields)).mostly_differ:
        other = "fields"
    elif record.labels not in (None, first.labels):
        return f"The id '{id}' is also {where}, with other labels. Give them all in one record."
    else:
        return None
    if first.source != record.source:
        return id_taken(id, first.source)
    return f"The id '{id}' is also {where}, with other {other}. Mend it, or use --id-column ''."


def _digest(title: str, whole: str) -> int:
    hashed = hashlib.sha256(whole.encode())
    if title:
        hashed.update(b"\xff%d" % len(title))
    return int.from_bytes(hashed.digest()[:8], signed=True)


def content_id(digest: int, copy: int) -> str:
    id = f"{digest & 0xFFFF_FFFF_FFFF_FFFF:016x}"
    return id if copy == 1 else f"{id}-{copy}"


def is_content_id(id: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{16}(-\d+)?", id) is not None


def set_aside_id(id: str, number: int) -> str:
    return f"{id}~{number}"


def is_set_aside_id(id: str) -> bool:
    return "~" in id and id.rpartition("~")[2].isdecimal()
