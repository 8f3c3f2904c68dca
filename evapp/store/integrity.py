"""The questions that `evapp check` asks of the file."""

from __future__ import annotations

from evapp.store.corpora import Corpus
from evapp.store.database import Database


def faults(db: Database) -> list[str]:
    """What SQLite itself finds wrong."""
    return [fault for fault in db.column("PRAGMA integrity_check(5)") if fault != "ok"]


def vocabulary_is_whole(db: Database, corpus: Corpus) -> bool:
    """Whether stems and term ids match one to one."""
    sql = """SELECT count(DISTINCT term) = count(DISTINCT stem) AND coalesce(max(term), -1) < ?
             FROM words WHERE corpus = ?"""
    return bool(db.value(sql, corpus.terms, corpus.id))


def terms(db: Database, corpus: Corpus) -> list[int]:
    return db.column("SELECT DISTINCT term FROM words WHERE corpus = ?", corpus.id)


def serials_and_keys(db: Database, corpus: Corpus) -> list[tuple[int, int]]:
    return db.rows("SELECT serial, key FROM documents WHERE +corpus = ? ORDER BY serial", corpus.id)


def name_of_artifact(db: Database, artifact: int) -> str | None:
    return db.value("SELECT kind || ' ' || name FROM artifacts WHERE id = ?", artifact)
