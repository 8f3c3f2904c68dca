"""What people decided about documents, and their notes. Rows are appended, never rewritten."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import orjson

from evapp.store import corpora
from evapp.store.actions import DONE
from evapp.store.database import Database, as_json
from evapp.store.labels import Labels

UNREVIEWED = "unreviewed"
SKIPPED = "skipped"
REVIEWED = "reviewed"

# Where a decision came from, the weakest first. A weaker one never replaces a stronger.
ADDED = "add"
IMPORTED = "import"
PERSON = "person"
ORIGINS = (ADDED, IMPORTED, PERSON)


class Decision(NamedTuple):
    state: str = UNREVIEWED
    labels: tuple[int, ...] = ()
    origin: str = ADDED
    via: str | None = None
    """The queue or query that brought the document to a person, if one did."""


UNDECIDED = Decision()


class Decided(NamedTuple):
    """A corpus's current decisions, in the order that they were made, as columns."""

    ids: list[int]
    keys: list[int]
    decisions: list[Decision]


class _Reader:
    """Reads stored decisions in the light of later merges and deletions."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self.decision = lru_cache(maxsize=None)(self._decision)

    def _decision(self, state: str, stored: str, origin: str, via: str | None) -> Decision:
        given = orjson.loads(stored)
        labels = self._labels.resolve_all(given)
        # Losing its only label leaves a document unreviewed: nobody said that none applies.
        return Decision(UNREVIEWED if given and not labels else state, labels, origin, via)


def current(db: Database, labels: Labels, keys: Sequence[int]) -> dict[int, Decision]:
    read = _Reader(labels).decision
    sql = """SELECT document, state, labels, origin, via FROM json_each(?) wanted
             CROSS JOIN decisions ON document = wanted.value AND current"""
    return {row[0]: read(*row[1:]) for row in db.rows(sql, as_json(keys))}


def as_added(db: Database, labels: Labels, keys: Sequence[int]) -> dict[int, Decision]:
    """What their own records last said of documents, whatever was decided since."""
    read = _Reader(labels).decision
    sql = """SELECT document, state, labels, origin, via FROM json_each(?) wanted
             CROSS JOIN decisions ON document = wanted.value AND origin = ? AND state = ?
             ORDER BY decisions.id"""
    return {row[0]: read(*row[1:]) for row in db.rows(sql, as_json(keys), ADDED, REVIEWED)}


def judged(db: Database, keys: Sequence[int]) -> set[int]:
    """Those that ever had a note, or a decision other than their own record's."""
    sql = """SELECT value FROM json_each(?)
             WHERE EXISTS (SELECT 1 FROM notes WHERE document = value)
             OR EXISTS (SELECT 1 FROM decisions WHERE document = value AND origin != ?)"""
    return set(db.column(sql, as_json(keys), ADDED))


def every(db: Database, corpus: int, labels: Labels) -> Decided:
    read = _Reader(labels).decision
    sql = """SELECT id, document, state, labels, origin, via FROM decisions
             WHERE corpus = ? AND current ORDER BY id"""
    rows = db.rows(sql, corpus)
    return Decided(
        [row[0] for row in rows], [row[1] for row in rows], [read(*row[2:]) for row in rows]
    )


def tally(db: Database, corpus: int, labels: Labels) -> list[tuple[Decision, int]]:
    """Each distinct current decision, and how many documents have it."""
    read = _Reader(labels).decision
    sql = """SELECT state, labels, origin, via, count(*) FROM decisions
             WHERE corpus = ? AND current GROUP BY 1, 2, 3, 4"""
    return [(read(*row[:4]), row[4]) for row in db.rows(sql, corpus)]


def append(db: Database, corpus: int, action: int, decided: dict[int, Decision]) -> None:
    db.execute(
        "UPDATE decisions SET current = 0 WHERE document IN (SELECT value FROM json_each(?))",
        as_json(list(decided)),
    )
    db.execute_many(
        f"""INSERT INTO decisions (corpus, action, document, state, labels, origin, via, current)
            VALUES ({corpus:d}, {action:d}, ?1, ?2, ?3, ?4,
                    coalesce(?5, (SELECT queue FROM offers WHERE document = ?1)), 1)""",
        ((key, d.state, as_json(d.labels), d.origin, d.via) for key, d in decided.items()),
    )
    corpora.note_labels_changed(db, corpus)


def notes(db: Database, keys: Sequence[int]) -> dict[int, str]:
    sql = """SELECT document, text FROM notes JOIN actions ON actions.id = action AND state = ?
             WHERE document IN (SELECT value FROM json_each(?)) ORDER BY notes.id"""
    return dict(db.rows(sql, DONE, as_json(keys)))


def add_notes(db: Database, action: int, texts: dict[int, str]) -> None:
    sql = f"INSERT INTO notes (action, document, text) VALUES ({action:d}, ?, ?)"
    db.execute_many(sql, texts.items())


def noted_keys(db: Database, corpus: int) -> list[int]:
    sql = """SELECT DISTINCT document FROM notes JOIN actions ON actions.id = action
             WHERE corpus = ?"""
    return [key for key, text in notes(db, db.column(sql, corpus)).items() if text]
