"""Lets a long run of large transactions go on without waiting for the disk."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from evapp.api import EvappError
from evapp.store.database import Database

_CHECKPOINT_SECONDS = 0.1


@contextmanager
def bulk_writing(db: Database) -> Iterator[None]:
    """A thread syncs the log and copies it into the file. All is on disk once the block succeeds.

    Until then a power cut can lose the last transactions, whole. A crash or a kill can't.
    """
    finished = threading.Event()
    helper = threading.Thread(target=_checkpoint_until, args=(db.path, finished))
    usual = db.value("PRAGMA wal_autocheckpoint")
    # Still bounded, in case the thread falls behind or another process holds it back.
    db.execute(f"PRAGMA wal_autocheckpoint = {10 * usual}")
    db.execute("PRAGMA synchronous = NORMAL")
    helper.start()
    try:
        yield
    finally:
        finished.set()
        helper.join()
        db.execute("PRAGMA synchronous = FULL")
        db.execute(f"PRAGMA wal_autocheckpoint = {usual}")
    with db.writing():  # any synced commit takes those before it to the disk
        db.execute(f"PRAGMA user_version = {db.value('PRAGMA user_version'):d}")


def _checkpoint_until(path: Path, finished: threading.Event) -> None:
    # The writer meets any trouble with the disk too, and reports it.
    with suppress(EvappError), closing(Database(path)) as db:
        while not finished.wait(_CHECKPOINT_SECONDS):
            db.rows("PRAGMA wal_checkpoint(PASSIVE)")
