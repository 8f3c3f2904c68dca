"""Settles who each record of an import is, before the project is asked what it changes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from evapp.api import Problem, Record
from evapp.engine.known_files import KnownFiles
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
    """Of those updated, how many are files found in a new place. Their labels came along."""
    empty: int = 0
    """Of those added or updated, how many have no words."""
    repeated: int = 0
    """Records with the same text as an earlier one of this import."""
    labelled: int = 0
    """Documents whose labels were set from their record."""
    labels_kept: int = 0
    """Documents whose record's labels gave way to a person's decision."""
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
    """A record with its identity settled."""

    id: str
    digest: int
    whole: str
    fields: str | None
    record: Record


def identify(
    records: Iterable[Record | Problem], files: KnownFiles, report: AddReport
) -> Iterator[Entry]:
    """An entry for the first record of each id. The others are accounted for in `report`."""
    first_seen: dict[str, tuple[int, tuple[str, ...] | None, str | None, int | None]] = {}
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
            id = _content_id(digest, copy)
            # A file that wasn't read this time keeps the ids of its copies of this text.
            while id in files.skipped_ids:
                copy = copies[digest] = copy + 1
                id = _content_id(digest, copy)
        earlier = first_seen.get(id)
        if earlier is None:
            first_seen[id] = digest, record.labels, record.source, record.line
            report.repeated += copy > 1
            yield Entry(id, digest, whole, fields, record)
        elif earlier[0] == digest and record.labels in (None, earlier[1]):
            report.unchanged += 1
        else:
            reason = _id_used_twice(id, record, earlier[0] == digest, *earlier[2:])
            report.left_out.append(problem_with(record, reason))


def problem_with(record: Record, reason: str) -> Problem:
    return Problem(reason, record.source, record.line)


def id_taken(id: str, source: str | None) -> str:
    return (
        f"The id '{id}' belongs to another text, from {source or 'an earlier add'}. "
        "Add this file again with --id-prefix '{file}-' to keep both, or --update to replace it."
    )


def _id_used_twice(
    id: str, record: Record, same_text: bool, source: str | None, line: int | None
) -> str:
    if source != record.source and not same_text:
        return id_taken(id, source)
    first = f"on line {line}" if line else "in an earlier record"
    if source != record.source:
        first += f" of {source or 'standard input'}"
    if same_text:
        return f"The id '{id}' is also {first}, with other labels. Give them all in one record."
    return f"The id '{id}' is also {first}, with other text. Mend it, or use --id-column ''."


def _digest(title: str, whole: str) -> int:
    hashed = hashlib.sha256(whole.encode())
    if title:
        hashed.update(b"\xff%d" % len(title))
    return int.from_bytes(hashed.digest()[:8], signed=True)


def _content_id(digest: int, copy: int) -> str:
    id = f"{digest & 0xFFFF_FFFF_FFFF_FFFF:016x}"
    return id if copy == 1 else f"{id}-{copy}"
