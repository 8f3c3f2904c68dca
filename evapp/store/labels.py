"""Label names. A label's id never changes, whatever it is renamed to or merged into."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from evapp.store.actions import DONE
from evapp.store.database import Database, as_json


class Label(NamedTuple):
    id: int
    name: str
    description: str = ""
    merged_into: int | None = None
    deleted: bool = False
    dormant: bool = False
    """The step that made it was undone. Using its name again wakes it."""


class Labels:
    """A corpus's labels as they stand."""

    def __init__(self, db: Database, corpus: int) -> None:
        self._db, self._corpus = db, corpus
        rows = db.rows(
            """SELECT l.id, coalesce(c.name, l.name), coalesce(c.description, ''), c.merged_into,
                      coalesce(c.deleted, 0), made.state != ?1
               FROM labels l JOIN actions made ON made.id = l.action
               LEFT JOIN (SELECT max(c.id), c.* FROM label_changes c
                          JOIN actions a ON a.id = c.action AND a.state = ?1
                          GROUP BY label) c ON c.label = l.id
               WHERE l.corpus = ?2 ORDER BY l.id""",
            *(DONE, corpus),
        )
        self._all = {row[0]: Label._make(row) for row in rows}
        self.by_name = {
            label.name: label for label in self._all.values() if self.resolve(label.id) == label.id
        }
        """Those in use, the oldest first."""

    def resolve(self, label_id: int) -> int | None:
        """The label that an id stands for now, after merges; None if it is gone."""
        label = self._all.get(label_id)
        while label and label.merged_into:
            label = self._all.get(label.merged_into)
        return None if label is None or label.deleted or label.dormant else label.id

    def resolve_all(self, label_ids: Iterable[int]) -> tuple[int, ...]:
        return tuple(label for label in dict.fromkeys(map(self.resolve, label_ids)) if label)

    def name(self, label_id: int) -> str:
        return self._all[label_id].name

    def ensure(self, names: Iterable[str], action: int) -> None:
        """Make labels of the names that have none."""
        dormant = {label.name: label.id for label in self._all.values() if label.dormant}
        used = []
        for name in names:
            if name not in self.by_name:
                label = Label(dormant.get(name) or self._insert(name, action), name)
                self._all[label.id] = self.by_name[name] = label
            used.append(self.by_name[name].id)
        # A label lives as long as the earliest standing step that uses it.
        self._db.execute(
            """UPDATE labels SET action = ?1 WHERE id IN (SELECT value FROM json_each(?2))
               AND (action > ?1 OR (SELECT state FROM actions WHERE id = action) != ?3)""",
            *(action, as_json(used), DONE),
        )

    def _insert(self, name: str, action: int) -> int:
        sql = "INSERT INTO labels (corpus, action, name) VALUES (?, ?, ?)"
        return self._db.insert(sql, self._corpus, action, name)

    def change(self, label: Label, action: int) -> None:
        self._db.execute(
            """INSERT INTO label_changes (label, action, name, description, merged_into, deleted)
               VALUES (?, ?, ?, ?, ?, ?)""",
            *(label.id, action, label.name, label.description, label.merged_into, label.deleted),
        )
