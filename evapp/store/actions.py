"""The steps of the label log. Undoing one only marks it: what it wrote stays in the file."""

from __future__ import annotations

from typing import NamedTuple

from evapp.store import corpora
from evapp.store.database import Database, now

DONE = "done"
UNDONE = "undone"
ABANDONED = "abandoned"  # undone, and then something else was done, so it can't be redone
REMARK = "remark"  # the record of an undo or a redo, which isn't a step itself


class Action(NamedTuple):
    id: int
    kind: str
    summary: str
    time: str
    state: str
    documents: int


_SELECT = """SELECT id, kind, summary, time, state,
                    (SELECT count(*) FROM decisions WHERE action = actions.id) FROM actions"""


def begin(db: Database, corpus: int, kind: str, summary: str) -> int:
    sql = "UPDATE actions SET state = ? WHERE corpus = ? AND state = ?"
    db.execute(sql, ABANDONED, corpus, UNDONE)
    return _append(db, corpus, kind, summary, DONE)


def is_done(db: Database, action: int) -> bool:
    return db.value("SELECT state FROM actions WHERE id = ?", action) == DONE


def undo(db: Database, corpus: int) -> Action | None:
    return _turn(db, corpus, "undo", DONE, UNDONE, "DESC")


def redo(db: Database, corpus: int) -> Action | None:
    return _turn(db, corpus, "redo", UNDONE, DONE, "ASC")


def history(db: Database, corpus: int, limit: int, document: int | None = None) -> list[Action]:
    """The newest first."""
    sql = f"""{_SELECT} WHERE corpus = ?1 AND (?2 IS NULL OR id IN (
                  SELECT action FROM decisions WHERE document = ?2
                  UNION SELECT action FROM notes WHERE document = ?2))
              ORDER BY id DESC LIMIT ?3"""
    return list(map(Action._make, db.rows(sql, corpus, document, limit)))


def _turn(db: Database, corpus: int, kind: str, old: str, new: str, order: str) -> Action | None:
    sql = f"{_SELECT} WHERE corpus = ? AND state = ? ORDER BY id {order} LIMIT 1"
    action = next(map(Action._make, db.rows(sql, corpus, old)), None)
    if action is None:
        return None
    db.execute("UPDATE actions SET state = ? WHERE id = ?", new, action.id)
    db.execute(
        """UPDATE decisions SET current = id IS (
               SELECT max(d.id) FROM decisions d JOIN actions a ON a.id = d.action
               WHERE d.document = decisions.document AND a.state = ?)
           WHERE document IN (SELECT document FROM decisions WHERE action = ?)""",
        *(DONE, action.id),
    )
    _append(db, corpus, kind, action.summary, REMARK)
    return action._replace(state=new)


def _append(db: Database, corpus: int, kind: str, summary: str, state: str) -> int:
    corpora.note_labels_changed(db, corpus)
    sql = "INSERT INTO actions (corpus, kind, summary, time, state) VALUES (?, ?, ?, ?, ?)"
    return db.insert(sql, corpus, kind, summary, now(), state)
