"""Copies the write-ahead log into the project file, in a thread, while no one can write.

Left to itself, SQLite does this beside other writers. Before 3.51.3 that can, rarely, corrupt the
file (the WAL-reset bug), and most Pythons have an older SQLite.
"""

from __future__ import annotations

import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

from evapp.store.project_files import companion

LOG_BYTES = 16_000_000


class Checkpoints:
    def __init__(self, path: Path) -> None:
        self._uri, self._log = f"{path.as_uri()}?mode=rw", companion(path, "-wal")
        self._thread: threading.Thread | None = None

    def start_if_due(self) -> None:
        with suppress(OSError):
            if self._log.stat().st_size > LOG_BYTES:
                self._thread = threading.Thread(target=self._run)
                self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        # If another writer is at work, its commit does this. It meets any disk trouble too.
        with suppress(sqlite3.Error), self._connect() as guard, self._connect() as copier:
            guard.execute("BEGIN IMMEDIATE")
            copier.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._uri, uri=True, timeout=0, isolation_level=None))
