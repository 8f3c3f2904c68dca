"""Copies a project file safely while it is in use."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from evapp.api import Monitor, StorageError
from evapp.store.database import Database


def write_backup(db: Database, target: Path, monitor: Monitor) -> None:
    """The target appears whole or not at all."""

    def report(_status: int, remaining: int, pages: int) -> None:
        monitor.progress("Copying", pages - remaining, pages)

    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".evapp-") as folder:
            partial = Path(folder, target.name)
            # Inside a read, or the copy would start again whenever someone wrote.
            with closing(sqlite3.connect(partial)) as copy, db.reading():
                db.value("SELECT count(*) FROM sqlite_master")
                db.connection.backup(copy, pages=2048, progress=report)
            partial.chmod(db.path.stat().st_mode | 0o200)  # as private as the original
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"Can't write the backup {target}: {cause}. Choose another place for it."
        raise StorageError(message) from error
