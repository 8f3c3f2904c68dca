"""Documents and their fields."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import orjson

from evapp.store.database import Database, as_json


class Row(NamedTuple):
    """A document as it is written. `fields` and `pages` are JSON, or None when empty."""

    key: int
    id: str
    serial: int
    source: int | None
    digest: int
    fields: str | None
    pages: str | None
    title: str
    text: str


class Version(NamedTuple):
    """Enough of a stored document to tell whether a record changes it."""

    key: int
    serial: int
    source: int | None
    digest: int
    fields: str | None


class Stored(NamedTuple):
    key: int
    id: str
    title: str
    text: str
    fields: dict[str, Any]
    pages: tuple[int, ...]
    source: str | None


def whole_text(title: str, text: str) -> str:
    """What is searched and learned from."""
    return f"{title}\n{text}" if title else text


def count(db: Database, corpus: int) -> int:
    return db.value("SELECT count(*) FROM documents WHERE corpus = ?", corpus)


def versions(db: Database, corpus: int, ids: Sequence[str]) -> dict[str, Version]:
    sql = """SELECT d.id, d.key, serial, source, digest, fields FROM json_each(?) wanted
             CROSS JOIN documents d ON corpus = ? AND d.id = wanted.value"""
    return {row[0]: Version._make(row[1:]) for row in db.rows(sql, as_json(ids), corpus)}


def keys_of(db: Database, corpus: int, ids: Sequence[str]) -> dict[str, int]:
    sql = """SELECT d.id, d.key FROM json_each(?) wanted
             CROSS JOIN documents d ON corpus = ? AND d.id = wanted.value"""
    return dict(db.rows(sql, as_json(ids), corpus))


def every_key(db: Database, corpus: int) -> list[int]:
    return db.column("SELECT key FROM documents WHERE corpus = ? ORDER BY key", corpus)


def columns(db: Database, names: str, keys: Sequence[int]) -> list[Any]:
    """Some columns of the documents `d` that have these keys, in the same order."""
    sql = f"SELECT {names} FROM json_each(?) wanted CROSS JOIN documents d ON d.key = wanted.value"
    return db.rows(sql, as_json(keys))


def ids(db: Database, keys: Sequence[int]) -> list[str]:
    return [id for (id,) in columns(db, "d.id", keys)]


def digests(db: Database, keys: Sequence[int]) -> list[int]:
    """Equal for documents with the same title and text."""
    return [digest for (digest,) in columns(db, "digest", keys)]


def texts(db: Database, keys: Sequence[int]) -> list[str]:
    return [whole_text(*row) for row in columns(db, "title, text", keys)]


def read(db: Database, keys: Sequence[int]) -> list[Stored]:
    names = "d.key, d.id, title, text, fields, pages, (SELECT path FROM sources WHERE id = source)"
    return [
        Stored(key, id, title, text, _loads(fields, {}), tuple(_loads(pages, ())), source)
        for key, id, title, text, fields, pages, source in columns(db, names, keys)
    ]


def field_names(db: Database, keys: Sequence[int]) -> list[str]:
    """The fields that any of these documents has, in the order that they first appear."""
    sql = """SELECT DISTINCT field.key FROM json_each(?) wanted
             CROSS JOIN documents d ON d.key = wanted.value CROSS JOIN json_each(fields) field"""
    return db.column(sql, as_json(keys))


def next_key(db: Database) -> int:
    """Keys are never used twice, so nothing derived can point at the wrong document."""
    return (db.value("SELECT seq FROM sqlite_sequence WHERE name = 'documents'") or 0) + 1


def insert(db: Database, corpus: int, rows: Iterable[Sequence[Any]]) -> None:
    """Each row has the values of a `Row`."""
    into = f"INSERT OR FAIL INTO documents (corpus, {', '.join(Row._fields)})"
    db.insert_rows(into, f"({corpus:d}{', ?' * len(Row._fields)})", rows)


def update(db: Database, rows: Iterable[Sequence[Any]]) -> None:
    """Each row has the values of a `Row`."""
    changes = ", ".join(f"{name} = ?{place}" for place, name in enumerate(Row._fields[1:], 2))
    db.execute_many(f"UPDATE documents SET {changes} WHERE key = ?1", rows)


def renumber(db: Database, keys: Sequence[int], serials: Sequence[int]) -> None:
    sql = "UPDATE documents SET serial = ? WHERE key = ?"
    db.execute_many(sql, zip(serials, keys, strict=True))


def delete(db: Database, keys: Sequence[int]) -> None:
    db.execute("DELETE FROM documents WHERE key IN (SELECT value FROM json_each(?))", as_json(keys))


def _loads(stored: str | None, empty: Any) -> Any:
    return orjson.loads(stored) if stored else empty
