"""Turns what people hold (files, folders, standard input, Python objects) into records."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from evapp.api import EvappError, Monitor, Problem, Record, Trait, UsageError
from evapp.ingest.file_records import FileReading
from evapp.ingest.objects import read_objects
from evapp.ingest.options import ReadOptions
from evapp.ingest.paths import Source, find_sources
from evapp.registry import Registry

if TYPE_CHECKING:
    from evapp.ingest.isolation import Finished

__all__ = ["ReadOptions", "read_records"]

_DEFAULTS = ReadOptions()
_SILENT = Monitor()
_RECORDS_BETWEEN_PROGRESS = 1024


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
        return read_objects(inputs, options, need_text)
    sources = find_sources(paths, registry, options, monitor)
    return read_sources(sources, registry, options, monitor, need_text)


def as_paths(inputs: Any) -> list[str | os.PathLike] | None:
    """The paths in `inputs`, or None if it holds documents. A string in a list is a text."""
    if isinstance(inputs, str | os.PathLike):
        return [inputs]
    if isinstance(inputs, list | tuple) and inputs:
        if isinstance(inputs[0], os.PathLike):
            return list(inputs)
        if all(map(_names_a_file, inputs)):
            raise UsageError(
                f"'{inputs[0]}' names a file, but strings in a list are taken for texts. "
                "Give pathlib.Path objects for files, or {'text': ...} dicts for texts."
            )
    if not hasattr(inputs, "__iter__") and not isinstance(inputs, Record):
        raise UsageError(f"Can't read {type(inputs).__name__}. Give a path, or texts or dicts.")
    return None


def _names_a_file(item: Any) -> bool:
    # Unlike pathlib, os.path says no to a string that is too long to be a path.
    return isinstance(item, str) and "." in item and os.path.isfile(item)  # noqa: PTH113


def read_sources(
    sources: Sequence[Source | Problem],
    registry: Registry,
    options: ReadOptions,
    monitor: Monitor,
    need_text: bool = True,
    finished: Callable[[FileReading | Finished, int, int], None] = lambda *_: None,
) -> Iterator[Record | Problem]:
    """Each file's records, and then notices of what was guessed about the files.

    After each file, `finished` is told how many records and problems it had.
    """
    yield from (source for source in sources if isinstance(source, Problem))
    files = [source for source in sources if isinstance(source, Source)]
    total = sum(source.size for source in files) or None
    done = 0
    notices: defaultdict[str, list[Source]] = defaultdict(list)

    def tick(within: int = 0) -> None:
        monitor.progress("Reading", done + within, total)

    for reading in readings(files, registry, options, need_text, tick):
        count = problems = 0
        for count, item in enumerate(reading, 1):
            if count % _RECORDS_BETWEEN_PROGRESS == 1:
                tick(reading.position())
            problems += type(item) is Problem
            yield item
        finished(reading, count - problems, problems)
        done += reading.source.size
        for notice in filter(None, ["; ".join(reading.findings), *reading.doubts]):
            notices[notice].append(reading.source)
    tick()
    for notice, alike in notices.items():
        others = f" and {len(alike) - 1:,} more" if len(alike) > 1 else ""
        monitor.notice(f"{alike[0].name}{others}: {notice.removesuffix('.')}.")


def readings(
    files: list[Source],
    registry: Registry,
    options: ReadOptions,
    need_text: bool,
    tick: Callable[[], None],
) -> Iterator[FileReading | Finished]:
    """A reading of each file: last, those that have to be read in other processes."""
    risky = {spec.name for spec in registry.specs("reader") if Trait.ISOLATED in spec.traits}
    apart = []
    for source in files:
        if source.format in risky and source.location:
            apart.append(source)
        else:
            yield FileReading(source, registry, options, need_text)
    if apart:
        from evapp.ingest.isolation import read_isolated

        yield from read_isolated(apart, options, need_text, tick)


def good_records(
    items: Iterable[Record | Problem], left_out: list[Problem] | None
) -> Iterator[Record]:
    """A problem raises an error, unless `left_out` collects them."""
    for item in items:
        if isinstance(item, Record):
            yield item
        elif left_out is None:
            raise EvappError(str(item))
        else:
            left_out.append(item)
