"""Copies a project file safely while it is in use, and puts such a copy back."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from evapp.api import Monitor, StorageError
from evapp.store import project_files
from evapp.store.database import Database
from evapp.store.drafts import drafting


def write_backup(db: Database, target: Path, monitor: Monitor) -> None:
    """The target appears whole or not at all."""
    with drafting(target, like=db.path) as draft:
        _copy(db, draft, target, monitor)


def restore(backup: Database, path: Path, monitor: Monitor) -> Path | None:
    """Returns the name under which the file that was at `path` is kept, if there was one."""
    path, kept = path.resolve(), project_files.unused_name(path.resolve(), "before-restore")
    with drafting(path, like=backup.path) as draft:
        _copy(backup, draft, path, monitor)
        if existed := path.exists():
            _require_idle(path)
        project_files.move_companions(path, kept)
        if existed:
            path.rename(kept)
    return kept if existed else None


def holds_nothing_else(copy: Database, db: Database) -> bool:
    """Whether a file is an earlier state of this project, with no step of labelling of its own."""
    steps, texts = "SELECT id, kind, time FROM actions", "SELECT key, digest FROM documents"
    if not set(copy.rows(steps)) <= set(db.rows(steps)):
        return False
    theirs = set(copy.rows(texts))
    return not theirs or 2 * sum(row in theirs for row in db.stream(texts)) >= len(theirs)


def _copy(db: Database, draft: Path, target: Path, monitor: Monitor) -> None:
    def report(_status: int, remaining: int, pages: int) -> None:
        monitor.progress("Copying", pages - remaining, pages)

    try:
        # Inside a read, or the copy would start again whenever someone wrote.
        with closing(sqlite3.connect(draft)) as copy, db.reading():
            db.value("SELECT count(*) FROM sqlite_master")
            copy.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF")
            db.connection.backup(copy, pages=2048, progress=report)
            # Out of WAL mode, so that no log that it may come to lie beside is taken for its own.
            copy.execute("PRAGMA journal_mode = OFF")
    except sqlite3.Error as error:
        raise StorageError(f"Can't write {target}: {error}. Choose another place.") from error


def _require_idle(path: Path) -> None:
    """A program that has it open would go on writing to the old file. A damaged one may pass."""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as alone:
            alone.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise StorageError(f"{path} is open in another program. Close that first.") from error
