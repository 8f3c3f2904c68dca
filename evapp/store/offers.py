"""Which queue last offered each document. A decision about it is recorded as coming from there."""

from __future__ import annotations

from collections.abc import Sequence

from evapp.store.database import Database

AUDIT = "audit"
"""A uniform sample of the documents that were unlabelled, and so a fair test of a model."""
_SCREENING = "find:"


def screening_queue(label_id: int) -> str:
    return f"{_SCREENING}{label_id}"


def screened_label(queue: str | None) -> int | None:
    """The id of the label that a queue was screening for, if it was."""
    number = queue.removeprefix(_SCREENING) if queue and queue.startswith(_SCREENING) else ""
    return int(number) if number.isdecimal() else None


def record(db: Database, keys: Sequence[int], queue: str) -> None:
    """What an audit drew stays in it: the other queues would take away just its hard cases."""
    db.execute_many(
        """INSERT OR REPLACE INTO offers (document, queue) SELECT key, ?2 FROM documents
           WHERE key = ?1 AND key NOT IN (SELECT document FROM offers
                                          WHERE document = ?1 AND queue = ?3)""",
        ((key, queue, AUDIT) for key in keys),
    )


def in_order(db: Database) -> list[int]:
    """The keys of the documents that were offered, the latest last."""
    return db.column("SELECT document FROM offers ORDER BY number")
