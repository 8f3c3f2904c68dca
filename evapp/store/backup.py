"""Puts a backup in a project's place, and tells a backup from another project."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from evapp.api import Monitor, StorageError
from evapp.store import project_files
from evapp.store.database import Database
from evapp.store.drafts import database_copy


def restore(backup: Database, path: Path, monitor: Monitor) -> Path | None:
    """Returns the name under which the file that was at `path` is kept, if there was one."""
    path, kept = path.resolve(), project_files.unused_name(path.resolve(), "before-restore")
    with database_copy(backup.connection, backup.path, path, monitor):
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


def _require_idle(path: Path) -> None:
    """A program that has it open would go on writing to the old file. A damaged one may pass."""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as alone:
            alone.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise StorageError(f"{path} is open in another program. Close that first.") from error
