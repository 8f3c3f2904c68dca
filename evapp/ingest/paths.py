"""Finds the files that paths and folders stand for, and the reader of each."""

from __future__ import annotations

import glob
import os
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from evapp import defaults
from evapp.api import Monitor, NotFound, Problem, UsageError
from evapp.ingest.options import ReadOptions
from evapp.registry import Registry
from evapp.store import project_files

_CLUTTER = (".", "~$", "__MACOSX")


@dataclass(frozen=True)
class Source:
    """A file to read."""

    path: Path | None
    """Absolute. None is standard input."""
    format: str | None
    """Its reader's name, or None if only its content can tell."""
    in_folder: bool = False
    label: str | None = None
    size: int = 0
    modified: int | None = None
    """In nanoseconds. None for a pipe, which is never the same twice."""
    inode: int = 0
    """Tells apart two files of one size and time that have swapped names."""

    @property
    def location(self) -> str | None:
        return str(self.path) if self.path and self.modified is not None else None

    @property
    def stem(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem if self.path else ""

    @property
    def fields(self) -> dict[str, str]:
        """What a search can filter by, when the file is one document."""
        if self.path is None or self.modified is None:
            return {}
        ending = _ending(self.path)[1:]
        return {
            "path": str(self.path),
            "type": ending if ending[:1].isalpha() else "txt",
            "date": time.strftime("%Y-%m-%d", time.localtime(max(0, self.modified) / 1e9)),
        }

    @property
    def name(self) -> str:
        """Its path as a person would type it from here."""
        if self.path is None:
            return "standard input"
        here = Path.cwd()
        return (
            self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        ).as_posix()


def find_sources(
    paths: Sequence[str | os.PathLike], registry: Registry, options: ReadOptions, monitor: Monitor
) -> list[Source | Problem]:
    """Every file to read, once each. Raises `NotFound` if a path isn't there."""
    _check(options, registry)
    finder = _Finder(registry, options)
    found: dict[object, Source | Problem] = {}
    for given in paths:
        for item in finder.expand(given):
            found.setdefault(item.path if isinstance(item, Source) else item, item)
            monitor.progress("Finding files", len(found))
    if passed := finder.passed_over:
        kinds = ", ".join(f"{count:,} {ending}" for ending, count in passed.most_common(8))
        monitor.notice(
            f"Passed over files that no reader takes ({kinds}). "
            "To read a kind as text, name it, as in --include '*.log'."
        )
    return list(found.values())


def _check(options: ReadOptions, registry: Registry) -> None:
    specs = (
        [registry.spec("reader", options.format)] if options.format else registry.specs("reader")
    )
    declared = {option.name: option for spec in specs for option in spec.options}
    for name, value in options.reader_options.items():
        if name not in declared:
            known = ", ".join(declared) or "none"
            raise UsageError(f"There is no reader's option '{name}'. There are: {known}.")
        declared[name].parse(value)


class _Finder:
    def __init__(self, registry: Registry, options: ReadOptions) -> None:
        self.passed_over: Counter[str] = Counter()
        self._options = options
        self._in_use = project_files.in_use()
        self._formats = {
            ending: spec.name for spec in registry.specs("reader") for ending in spec.extensions
        }
        self._included = _matcher(options.include)
        self._excluded = _matcher(options.exclude)

    def expand(self, given: str | os.PathLike) -> Iterator[Source | Problem]:
        if str(given) == "-":
            yield Source(None, self._options.format)
            return
        if given and os.path.exists(path := absolute(given)):  # noqa: PTH110
            paths = [path]
        else:  # Windows' shells leave patterns to the program.
            paths = sorted(map(absolute, glob.glob(os.path.expanduser(given))))  # noqa: PTH111, PTH207
        if not paths:
            raise NotFound(f"There is no file or folder called '{given}'. Check the path.")
        for path in paths:
            if path.is_dir():
                yield from self._walk(path)
            elif self._is_own(path):
                yield Problem("It is part of an open project, not a document.", str(path))
            elif path.exists():
                # Databases export RIS, and Excel exports tables, under the name .txt.
                by_ending = None if _ending(path) == ".txt" else self._formats.get(_ending(path))
                yield _source(path, self._options.format or by_ending)

    def _is_own(self, path: Path) -> bool:
        """Just opening and closing one of these would drop SQLite's locks."""
        return project_files.identity(path) in self._in_use

    def _walk(self, root: Path) -> Iterator[Source | Problem]:
        errors: list[OSError] = []
        for folder, subfolders, files in os.walk(root, onerror=errors.append):
            within = Path(folder).relative_to(root).as_posix()
            prefix = "" if within == "." else f"{within}/"
            subfolders[:] = sorted(
                name for name in subfolders if self._wanted(name, f"{prefix}{name}/")
            )
            self.passed_over.update(
                "linked folder" for name in subfolders if Path(folder, name).is_symlink()
            )
            label = within if prefix and self._options.folder_labels else None
            for name in sorted(files):
                path = Path(folder, name)
                if self._wanted(name, prefix + name) and (kind := self._kind(path, prefix + name)):
                    yield _source(path, kind, True, label) if path.is_file() else _irregular(path)
        yield from (Problem(f"{error.strerror}.", error.filename) for error in errors)

    def _wanted(self, name: str, relative: str) -> bool:
        return not name.startswith(_CLUTTER) and not self._excluded(relative)

    def _kind(self, path: Path, relative: str) -> str | None:
        if (self._options.include and not self._included(relative)) or self._is_own(path):
            return None
        ending = _ending(path)
        if kind := self._options.format or self._formats.get(ending):
            return kind
        if self._options.include or not ending or ending[1:].isdigit():
            return defaults.TEXT_READER
        if ending not in (".db", ".db-wal", ".db-shm"):  # Other projects.
            self.passed_over[ending] += 1
        return None


def absolute(given: str | os.PathLike) -> Path:
    """One spelling for each folder. A link to a file keeps its name, which tells its format."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111
    real = Path(os.path.realpath(path))
    return real if os.path.isdir(real) else Path(os.path.realpath(path.parent), path.name)  # noqa: PTH112


def _ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _source(
    path: Path, kind: str | None, in_folder: bool = False, label: str | None = None
) -> Source | Problem:
    shown = os.fsencode(path).decode(errors="replace")
    if shown != str(path):
        return Problem("Its name isn't valid Unicode. Rename it.", shown)
    status = path.stat()
    modified = status.st_mtime_ns if stat.S_ISREG(status.st_mode) else None
    return Source(path, kind, in_folder, label, status.st_size, modified, status.st_ino)


def _irregular(path: Path) -> Problem:
    return Problem("It is a broken link, a pipe or a device, not a file.", str(path))


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file
