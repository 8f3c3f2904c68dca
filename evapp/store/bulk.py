"""Lets a long run of large transactions go on without waiting for the disk."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from evapp.store.database import Database


@contextmanager
def bulk_writing(db: Database) -> Iterator[None]:
    """Checkpoints do the syncing, in their thread. All is on disk once the block succeeds.

    Until then a power cut can lose the last transactions, whole. A crash or a kill can't.
    """
    db.execute("PRAGMA synchronous = NORMAL")
    changes = db.connection.total_changes
    try:
        yield
    finally:
        db.execute("PRAGMA synchronous = FULL")
    if db.connection.total_changes > changes:
        with db.writing():  # any synced commit takes those before it to the disk
            db.execute(f"PRAGMA user_version = {db.value('PRAGMA user_version'):d}")
