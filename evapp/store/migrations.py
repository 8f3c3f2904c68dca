"""The schema, as a history. Once released, a migration is never changed or renamed.

docs/file-format.md explains each table.
"""

from __future__ import annotations

import sqlite3

import sqlite_utils
from sqlite_utils.migrations import Migrations

migrations = Migrations("evapp")


def apply(connection: sqlite3.Connection) -> None:
    """Those that a file lacks. Call it in a transaction."""
    migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))


_TRUTH = """
CREATE TABLE corpora (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    label_revision INTEGER NOT NULL DEFAULT 0,
    last_serial INTEGER NOT NULL DEFAULT 0,
    last_model INTEGER NOT NULL DEFAULT 0,
    terms INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    path TEXT NOT NULL,
    stamp TEXT,
    records INTEGER,
    UNIQUE (corpus, path)
);
CREATE TABLE documents (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    id TEXT NOT NULL,
    serial INTEGER NOT NULL,
    source INTEGER,
    digest INTEGER NOT NULL,
    fields TEXT,
    pages TEXT,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (corpus, id)
);
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    time TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'done'
);
CREATE INDEX actions_by_state ON actions (corpus, state);
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    action INTEGER NOT NULL,
    name TEXT NOT NULL
);
CREATE TABLE label_changes (
    id INTEGER PRIMARY KEY,
    label INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
    action INTEGER NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    merged_into INTEGER,
    deleted INTEGER NOT NULL
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus INTEGER NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    action INTEGER NOT NULL,
    state TEXT NOT NULL,
    labels TEXT NOT NULL,
    origin TEXT NOT NULL,
    via TEXT,
    current INTEGER NOT NULL
);
CREATE INDEX decisions_by_document ON decisions (document);
CREATE INDEX decisions_by_action ON decisions (action);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    action INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX notes_by_document ON notes (document);
CREATE TABLE offers (
    number INTEGER PRIMARY KEY,
    document INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    queue TEXT NOT NULL
)
"""

_DERIVED = """
CREATE TABLE words (
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    stem TEXT NOT NULL,
    word TEXT NOT NULL,
    term INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    PRIMARY KEY (corpus, stem, word)
) WITHOUT ROWID;
CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    first_serial INTEGER NOT NULL,
    size INTEGER NOT NULL,
    UNIQUE (corpus, first_serial)
);
CREATE TABLE artifacts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    options TEXT NOT NULL,
    seed INTEGER NOT NULL,
    created TEXT NOT NULL,
    terms INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    last_serial INTEGER NOT NULL,
    chosen INTEGER NOT NULL DEFAULT 0,
    retired INTEGER NOT NULL DEFAULT 0,
    info TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE TABLE needs (
    artifact INTEGER NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    needed INTEGER NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    PRIMARY KEY (artifact, needed)
) WITHOUT ROWID;
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    artifact INTEGER NOT NULL REFERENCES artifacts ON DELETE CASCADE
);
CREATE TABLE arrays (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER REFERENCES segments ON DELETE CASCADE,
    artifact INTEGER REFERENCES artifacts ON DELETE CASCADE,
    block INTEGER REFERENCES blocks ON DELETE CASCADE,
    name TEXT NOT NULL,
    dtype TEXT NOT NULL,
    shape TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE INDEX arrays_by_segment ON arrays (segment);
CREATE INDEX arrays_by_artifact ON arrays (artifact);
CREATE INDEX arrays_by_block ON arrays (block);
CREATE TABLE chunks (
    array INTEGER NOT NULL REFERENCES arrays ON DELETE CASCADE,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (array, number)
)
"""


@migrations()
def format_1(db: sqlite_utils.Database) -> None:
    # One by one, since executescript would commit the open transaction.
    for statement in f"{_TRUTH};{_DERIVED}".split(";"):
        db.execute(statement)
