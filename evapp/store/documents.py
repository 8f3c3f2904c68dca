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
    id: str
    serial: int
    source: str | None
    digest: int
    fields: str | None


VERSION = "d.key, d.id, serial, (SELECT path FROM sources WHERE id = source), digest, fields"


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
    sql = f"""SELECT {VERSION} FROM json_each(?) wanted
              CROSS JOIN documents d ON corpus = ? AND d.id = wanted.value"""
    return {row[1]: Version._make(row) for row in db.rows(sql, as_json(ids), corpus)}


def versions_like(
    db: Database, corpus: int, paths: Sequence[str | None], digests: Sequence[int]
) -> list[Version]:
    """Those from these files (None for no file) or with these texts, the oldest first."""
    sql = f"""SELECT {VERSION} FROM documents d WHERE +corpus = ?1 AND (
                  source IN (SELECT id FROM sources WHERE path IN (SELECT value FROM json_each(?2)))
                  OR (source IS NULL AND ?3) OR digest IN (SELECT value FROM json_each(?4)))
              ORDER BY key"""
    rows = db.stream(sql, corpus, as_json(paths), None in paths, as_json(digests))
    return list(map(Version._make, rows))


def every_digest(db: Database, corpus: int) -> list[int]:
    sql = "SELECT json_group_array(digest) FROM documents WHERE +corpus = ?"
    return orjson.loads(db.value(sql, corpus))


def keys_of(db: Database, corpus: int, ids: Sequence[str]) -> dict[str, int]:
    sql = """SELECT d.id, d.key FROM json_each(?) wanted
             CROSS JOIN documents d ON corpus = ? AND d.id = wanted.value"""
    return dict(db.rows(sql, as_json(ids), corpus))


def keys_by_text(db: Database, corpus: int, texts: Sequence[str]) -> dict[str, list[int]]:
    sql = """SELECT text, json_group_array(key) FROM documents
             WHERE +corpus = ? AND text IN (SELECT value FROM json_each(?)) GROUP BY text"""
    return {text: orjson.loads(keys) for text, keys in db.rows(sql, corpus, as_json(texts))}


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


def reassign(db: Database, corpus: int, changed: Sequence[Version]) -> None:
    """Give documents these ids, sources and fields. They may trade ids among themselves."""
    # A blob equals no text, so it keeps the ids unique on the way.
    sql = "UPDATE documents SET id = CAST(key AS BLOB) WHERE key = ? AND id != ?"
    db.execute_many(sql, ((each.key, each.id) for each in changed))
    db.execute_many(
        f"""UPDATE documents SET id = ?, fields = ?,
                source = (SELECT id FROM sources WHERE corpus = {corpus:d} AND path = ?)
            WHERE key = ?""",
        ((each.id, each.fields, each.source, each.key) for each in changed),
    )


def renumber(db: Database, keys: Sequence[int], serials: Sequence[int]) -> None:
    sql = "UPDATE documents SET serial = ? WHERE key = ?"
    db.execute_many(sql, zip(serials, keys, strict=True))


def delete(db: Database, keys: Sequence[int]) -> None:
    db.execute("DELETE FROM documents WHERE key IN (SELECT value FROM json_each(?))", as_json(keys))


def _loads(stored: str | None, empty: Any) -> Any:
    return orjson.loads(stored) if stored else empty
