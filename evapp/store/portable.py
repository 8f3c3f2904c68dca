"""Copies one model or representation into a project file of its own, with no documents in it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from evapp.store.database import Database, now
from evapp.store.labels import Labels

_CORPUS = "(SELECT corpus FROM artifacts WHERE id = ?1)"
_ARTIFACTS = """(WITH RECURSIVE kept(id) AS (
                    SELECT ?1 UNION SELECT needed FROM needs JOIN kept ON artifact = kept.id
                ) SELECT id FROM kept)"""
# A state's arrays are numbered. Any with a name are the project's own bookkeeping.
_ARRAYS = f"artifact IN {_ARTIFACTS} AND name GLOB '[0-9]*'"
_ROWS = {
    "corpora": f"* FROM corpora WHERE id = {_CORPUS}",
    "artifacts": f"* FROM artifacts WHERE id IN {_ARTIFACTS}",
    "needs": f"* FROM needs WHERE artifact IN {_ARTIFACTS}",
    "arrays": f"* FROM arrays WHERE {_ARRAYS}",
    "chunks": f"chunks.* FROM chunks JOIN arrays ON id = array WHERE {_ARRAYS}",
}


def copy_artifact(
    db: Database,
    artifact: int,
    words: Iterable[tuple[str, str, int]],
    label_ids: Iterable[int],
    path: Path,
) -> None:
    """With only these words (each a stem, a word and a term) and labels. `path` must not exist."""
    with closing(Database(path, create=True)) as copy:
        with db.reading(), copy.writing():
            for table, rows in _ROWS.items():
                width = copy.value("SELECT count(*) FROM pragma_table_info(?)", table)
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * width)})"
                copy.execute_many(insert, db.stream(f"SELECT {rows}", artifact))
            copy.execute("UPDATE corpora SET name = 'default'")
            copy.execute("UPDATE artifacts SET chosen = (id = ?)", artifact)
            corpus = copy.value("SELECT id FROM corpora")
            copy.insert_rows("INSERT INTO words", f"({corpus:d}, ?, ?, ?, 0)", words)
            _copy_labels(Labels(db, corpus), label_ids, copy, corpus)
        copy.execute("VACUUM")  # the corpus's own name lingers in its page
        # WAL needs a writable folder and a local disk, which a cluster's workers may not have.
        copy.execute("PRAGMA journal_mode = DELETE")


def _copy_labels(labels: Labels, wanted: Iterable[int], copy: Database, corpus: int) -> None:
    """As they are now: no earlier name, and nothing of a deleted one."""
    targets = {label: target for label in wanted if (target := labels.resolve(label))}
    targets |= {target: target for target in targets.values()}
    sql = "INSERT INTO actions (corpus, kind, summary, time) VALUES (?, 'export', '', ?)"
    action = copy.insert(sql, corpus, now())
    copied = Labels(copy, corpus)
    for id, target in targets.items():
        label = labels.by_name[labels.name(target)]
        if id != target:
            label = label._replace(id=id, name="", description="", merged_into=target)
        copy.execute("INSERT INTO labels VALUES (?, ?, ?, ?)", id, corpus, action, label.name)
        copied.change(label, action)
