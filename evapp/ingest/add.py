"""One run of `add`: reads what needs reading, for the importer or for a preview."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evapp.api import Monitor, NotFound, Problem, Record
from evapp.corpus.workspace import Workspace
from evapp.ingest import as_paths, read_records, read_sources, readings
from evapp.ingest.columns import named_roles
from evapp.ingest.identity.entries import AddReport
from evapp.ingest.importer import Importer
from evapp.ingest.options import ReadOptions
from evapp.ingest.paths import Source, absolute, find_sources
from evapp.registry import Registry
from evapp.store import corpora

if TYPE_CHECKING:
    from evapp.ingest.file_records import FileReading
    from evapp.ingest.isolation import Finished

Roles = dict[str, list[str]]
_LAYOUTS_REMEMBERED = 8


def add(
    workspace: Workspace,
    inputs: Any,
    options: ReadOptions,
    index: bool,
    update: bool,
    dry_run: bool,
) -> AddReport:
    paths = as_paths(inputs)
    importer = Importer(workspace, update=update)
    columns_read = [named_roles(options)] if paths is None else []
    if paths is None:
        records = read_records(inputs, workspace.registry, options, workspace.monitor)
    else:
        sources = find_sources(paths, workspace.registry, options, workspace.monitor)
        records = _read_changed(workspace, importer, sources, options, update, columns_read)
    if dry_run:
        importer.rehearse(records)
    else:
        importer.run(records, "Labels of added documents")
        if importer.report.accepted:
            _remember_columns(workspace, columns_read)
    report = importer.report
    if paths is not None:
        report.unchanged += sum(importer.files.skipped.values())
        report.missing = importer.files.missing(list(filter(Path.is_dir, map(absolute, paths))))
        if not (report.accepted or report.left_out or report.missing):
            where = ", ".join("standard input" if str(p) == "-" else str(p) for p in paths[:3])
            raise NotFound(f"There are no documents in {where}. Check that it is the right one.")
    if index and report.accepted and not dry_run:
        from evapp.corpus.representations import representations_of

        with workspace.reading() as snapshot:
            representations_of(workspace).get().complete(snapshot)
    return report


def _read_changed(
    workspace: Workspace,
    importer: Importer,
    sources: list[Source | Problem],
    options: ReadOptions,
    reread: bool,
    columns_read: list[Roles],
) -> Iterator[Record | Problem]:
    """A file that is named by itself is always read: that is the way to insist."""
    bearing = replace(options, include=(), exclude=(), timeout=1)
    settings = hashlib.sha256(repr(bearing).encode()).hexdigest()[:8]

    def stamp(source: Source) -> str:
        return f"{source.size} {source.modified} {source.inode} {settings} {source.label or ''}"

    def is_current(source: Source | Problem) -> bool:
        if reread or isinstance(source, Problem) or not source.in_folder:
            return False
        return importer.files.skip(str(source.path), stamp(source))

    def finished(reading: FileReading | Finished, records: int, problems: int) -> None:
        source, columns = reading.source, reading.rows and reading.rows.columns
        if columns and records:
            named = named_roles(options)
            columns_read.append(
                {r: found for r, found in columns.roles.items() if found or r in named}
            )
        importer.files.note_read(str(source.path), None if problems else stamp(source), records)
        if records > 1:
            importer.report.records_by_file[source.name] = records

    changed = [source for source in sources if not is_current(source)]
    return read_sources(changed, workspace.registry, options, workspace.monitor, finished=finished)


def _remember_columns(workspace: Workspace, columns_read: list[Roles]) -> None:
    """So that a model reads new files as its examples were read."""

    def merged(earlier: list[Roles]) -> list[Roles]:
        distinct: list[Roles] = []
        for roles in [*reversed(columns_read), *earlier]:
            if roles.get("text") and roles not in distinct:
                distinct.append(roles)
        return distinct[:_LAYOUTS_REMEMBERED]

    if merged(earlier := workspace.corpus().settings.columns) != earlier:
        with workspace.writing() as corpus:
            settings = replace(corpus.settings, columns=merged(corpus.settings.columns))
            corpora.save_settings(workspace.db, corpus.id, settings)


@dataclass
class Preview:
    files: int
    records: list[Record] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    """Those of the first file that has any, even if their roles couldn't be found."""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """Which of them are the "text", "title", "id" and "labels"."""


def preview(
    path: str | os.PathLike[str],
    registry: Registry,
    options: ReadOptions,
    monitor: Monitor,
    limit: int,
) -> Preview:
    sources = find_sources([path], registry, options, monitor)
    files = [source for source in sources if isinstance(source, Source)]
    seen = Preview(len(files), problems=[each for each in sources if isinstance(each, Problem)])
    for reading in readings(files[:limit], registry, options, True, lambda: None):
        for item in islice(reading, limit):
            if isinstance(item, Problem):
                seen.problems.append(item)
            else:
                seen.records.append(item)
        if reading.rows and not seen.columns:
            seen.columns = list(reading.rows.names)
            seen.roles = reading.rows.columns.roles if reading.rows.columns else {}
    del seen.records[limit:]
    return seen
