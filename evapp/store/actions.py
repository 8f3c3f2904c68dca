"""The steps of the label log. Undoing one only marks it: what it wrote stays in the file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from evapp.store import corpora
from evapp.store.database import Database, as_json, now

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


def rename_subjects(db: Database, corpus: int, ids: Mapping[int, tuple[str, str]]) -> None:
    """In the summaries that begin with a document's id. `ids` has the old and new ones, by key."""
    sql = """WITH wanted AS (SELECT value FROM json_each(?))
             SELECT id, document, summary FROM actions JOIN (
                 SELECT action, document FROM decisions WHERE document IN wanted
                 UNION SELECT action, document FROM notes WHERE document IN wanted
             ) ON id = action"""
    steps, renamed = {}, {}
    for action, key, summary in db.rows(sql, as_json(list(ids))):
        old, new = ids[key]
        if summary.startswith(f"{old}: "):
            steps[action] = renamed[summary] = new + summary.removeprefix(old)
    sql = "SELECT id, summary FROM actions WHERE corpus = ? AND state = ?"
    steps |= {id: renamed[old] for id, old in db.rows(sql, corpus, REMARK) if old in renamed}
    db.execute_many("UPDATE actions SET summary = ?2 WHERE id = ?1", steps.items())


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
