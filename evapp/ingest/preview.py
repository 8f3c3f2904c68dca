"""A look at the start of a file or folder, for choosing how to read it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from itertools import islice

from evapp.api import Monitor, Problem, Record
from evapp.ingest import readings
from evapp.ingest.options import ReadOptions
from evapp.ingest.paths import Source, find_sources
from evapp.registry import Registry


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
