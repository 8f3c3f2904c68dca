"""Writes a file so that a failure leaves whatever was there before, and nothing else."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evapp.api import EvappError, Monitor, StorageError

_ABANDONED_SECONDS = 3600


@contextmanager
def drafting(path: Path, like: Path | None = None) -> Iterator[Path]:
    """An empty file, which takes the place of `path` only if the block succeeds.

    It is as private as `like`, and as the file that it replaces.
    """
    try:
        real, mode = path.resolve(), 0o666
        for model in filter(Path.exists, (real, like or real)):
            mode &= model.stat().st_mode | 0o600
        if real.exists() and not os.access(real, os.W_OK):
            raise PermissionError(0, "it is read-only")
        _sweep(real.parent)
        draft = real.with_name(f".evapp-{os.urandom(6).hex()}.part")
        try:
            draft.touch(mode, exist_ok=False)
            if real.exists():
                draft.chmod(mode)  # in full: the umask is for new files
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[BinaryIO]:
    """As `drafting`, for a stream of bytes."""
    if path.is_file() or not path.exists():
        with drafting(path, like) as draft, draft.open("wb") as stream:
            yield stream
        return
    try:
        with path.open("wb") as stream:  # a pipe or a device holds nothing to keep
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def database_copy(
    source: sqlite3.Connection, like: Path, path: Path, monitor: Monitor
) -> Iterator[None]:
    """As `drafting`. The block runs once the copy is made, just before it takes its place."""

    def report(_status: int, remaining: int, pages: int) -> None:
        monitor.progress("Copying", pages - remaining, pages)

    with drafting(path, like) as draft:
        try:
            with closing(sqlite3.connect(draft)) as copy:
                copy.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF")
                source.backup(copy, pages=2048, progress=report)
                # Out of WAL mode, so that no log that comes to lie beside it is taken for its own.
                copy.execute("PRAGMA journal_mode = OFF")
        except sqlite3.Error as error:
            raise StorageError(f"Can't write {path}: {error}. Choose another place.") from error
        yield


def _sweep(folder: Path) -> None:
    """Delete the drafts of processes that were killed."""
    for draft in folder.glob(".evapp-????????????.part"):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                draft.unlink()


def _unwritable(path: Path, error: OSError) -> EvappError:
    return EvappError(
        f"Can't write {path}: {error.strerror or error}. Mend that, or write elsewhere."
    )
