"""Turns what people hold (files, folders, standard input, Python objects) into records."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evapp.api import Monitor, Problem, Record, UsageError
from evapp.intake.objects import read_objects
from evapp.intake.options import ReadOptions
from evapp.intake.reading import FileReading
from evapp.intake.sources import Source, find_sources
from evapp.registry import Registry

__all__ = ["ReadOptions", "read_records"]

_DEFAULTS = ReadOptions()
_SILENT = Monitor()
_RECORDS_BETWEEN_PROGRESS = 1024
_FILES_REPORTED_SINGLY = 20


def read_records(
    inputs: Any,
    registry: Registry,
    options: ReadOptions = _DEFAULTS,
    monitor: Monitor = _SILENT,
    *,
    need_text: bool = True,
) -> Iterator[Record | Problem]:
    """Stream the records of a path, "-", a list of `Path`s, or of texts, dicts or a data frame.

    A missing path raises `NotFound` at once. A bad record or file becomes a `Problem`.
    """
    paths = as_paths(inputs)
    if paths is None:
        single = isinstance(inputs, Mapping | Record)
        return read_objects([inputs] if single else inputs, options, need_text)
    sources = find_sources(paths, registry, options, monitor)
    return read_sources(sources, registry, options, monitor, need_text)


def as_paths(inputs: Any) -> list[str | os.PathLike] | None:
    """The paths in `inputs`, or None if it holds documents. A string in a list is a text."""
    if isinstance(inputs, str | os.PathLike):
        return [inputs]
    if isinstance(inputs, list | tuple) and inputs and isinstance(inputs[0], os.PathLike):
        return list(inputs)
    if not hasattr(inputs, "__iter__") and not isinstance(inputs, Record):
        raise UsageError(f"Can't read {type(inputs).__name__}. Give a path, or texts or dicts.")
    return None


def read_sources(
    sources: Sequence[Source | Problem],
    registry: Registry,
    options: ReadOptions,
    monitor: Monitor,
    need_text: bool = True,
) -> Iterator[Record | Problem]:
    yield from (source for source in sources if isinstance(source, Problem))
    files = [source for source in sources if isinstance(source, Source)]
    total = sum(source.size for source in files) or None
    done = 0
    findings: Counter[str] = Counter()
    for source in files:
        reading = FileReading(source, registry, options, need_text)
        for count, item in enumerate(reading):
            if not count % _RECORDS_BETWEEN_PROGRESS:
                monitor.progress("Reading", done + reading.position(), total)
            yield item
        done += source.size
        for doubt in reading.doubts:
            monitor.notice(f"{source.name}: {doubt}")
        if len(files) > _FILES_REPORTED_SINGLY:
            findings.update(reading.findings)
        elif reading.findings:
            monitor.notice(f"{source.name}: {'; '.join(reading.findings)}.")
    for finding, count in findings.most_common(_FILES_REPORTED_SINGLY):
        monitor.notice(f"{count:,} of the files: {finding}.")
    if total:
        monitor.progress("Reading", total, total)
