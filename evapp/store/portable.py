"""Copies one model into a project file of its own, with no documents in it."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from evapp.store.database import Database

_CORPUS = "(SELECT corpus FROM artifacts WHERE id = ?1)"
_ARTIFACTS = """(WITH RECURSIVE kept(id) AS (
                    SELECT ?1 UNION SELECT needed FROM needs JOIN kept ON artifact = kept.id
                ) SELECT id FROM kept)"""
_LABELS = f"(SELECT id FROM labels WHERE corpus = {_CORPUS})"
_ROWS = {
    "corpora": f"* FROM corpora WHERE id = {_CORPUS}",
    "words": f"* FROM words WHERE corpus = {_CORPUS}",
    # The log's steps decide what labels are called. Their summaries may name documents.
    "actions": f"id, corpus, kind, '', time, state FROM actions WHERE corpus = {_CORPUS}",
    "labels": f"* FROM labels WHERE id IN {_LABELS}",
    "label_changes": f"* FROM label_changes WHERE label IN {_LABELS}",
    "artifacts": f"* FROM artifacts WHERE id IN {_ARTIFACTS}",
    "needs": f"* FROM needs WHERE artifact IN {_ARTIFACTS}",
    "arrays": f"* FROM arrays WHERE artifact IN {_ARTIFACTS}",
    "chunks": f"chunks.* FROM chunks JOIN arrays ON id = array WHERE artifact IN {_ARTIFACTS}",
}


def copy_model(db: Database, model: int, path: Path) -> None:
    """`path` must not exist."""
    with closing(Database(path, create=True)) as copy:
        with db.reading(), copy.writing():
            for table, rows in _ROWS.items():
                width = copy.value("SELECT count(*) FROM pragma_table_info(?)", table)
                insert = f"INSERT INTO {table} VALUES ({', '.join('?' * width)})"
                copy.execute_many(insert, db.stream(f"SELECT {rows}", model))
            copy.execute("UPDATE corpora SET name = 'default'")
            copy.execute("UPDATE artifacts SET chosen = (id = ?)", model)
        # WAL needs a writable folder and a local disk, which a cluster's workers may not have.
        copy.execute("PRAGMA journal_mode = DELETE")
