"""A connection to a project file: opening, transactions, and SQLite's errors in plain words."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson

from evapp.api import NotFound, StorageError

APPLICATION_ID = 0x45564150  # "EVAP"
FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 30.0
_ROWS_A_STATEMENT = 200

_ADVICE = {
    sqlite3.SQLITE_BUSY: "is busy: another program is writing to it. Try again when it is done.",
    sqlite3.SQLITE_READONLY: "is read-only. Make it writable, or work on a copy.",
    sqlite3.SQLITE_FULL: "can't grow: the disk is full. Free some space and run this again.",
    sqlite3.SQLITE_IOERR: "can't be read or written. Check the disk and its free space.",
    sqlite3.SQLITE_CORRUPT: "is damaged. Run `evapp check`, or go back to a backup.",
    sqlite3.SQLITE_NOTADB: "is not an evapp project. Choose another file with --db.",
    sqlite3.SQLITE_CANTOPEN: "can't be opened. Check that its folder exists and is writable.",
}


class Database:
    """For one thread at a time. Outside a transaction, each statement sees the latest commit."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if not create and not path.exists():
            raise no_project(path)
        self.read_only = path.exists() and not os.access(path, os.W_OK)
        with self._explaining():
            self.connection = sqlite3.connect(
                self._uri(), uri=True, timeout=1, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def _uri(self) -> str:
        uri = self.path.absolute().as_uri()
        if not self.read_only:
            return uri
        # Plain read-only access would leave read-only WAL files behind, and block later writes.
        return f"{uri}?mode=ro" if Path(f"{self.path}-wal").exists() else f"{uri}?immutable=1"

    def _prepare(self, create: bool) -> None:
        version = self._format_version()
        if version > FORMAT_VERSION:
            raise StorageError(
                f"{self.path} has format {version}, from a newer evapp; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade evapp to open it."
            )
        if version == 0 and not create:
            raise no_project(self.path)
        if version < FORMAT_VERSION:
            # sqlite-utils takes longer to import than a search takes to run.
            from evapp.store.migrations import migrate

            migrate(self, version)
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA synchronous = FULL")
        self.execute("PRAGMA trusted_schema = OFF")
        self.execute("PRAGMA cache_size = -65536")

    def _format_version(self) -> int:
        """0 for a file with nothing in it yet."""
        application, version, tables = self.patiently(
            """SELECT *, (SELECT count(*) FROM sqlite_master)
               FROM pragma_application_id, pragma_user_version"""
        ).fetchone()
        if application != APPLICATION_ID and tables:
            raise StorageError(f"{self.path} {_ADVICE[sqlite3.SQLITE_NOTADB]}")
        return version

    def data_version(self) -> int:
        """Changes when another connection commits."""
        return self.value("PRAGMA data_version")

    def close(self) -> None:
        self.connection.close()

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        with self._explaining():
            return self.connection.execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explaining():
            self.connection.executemany(sql, rows)

    def insert_rows(self, into: str, row: str, rows: Iterable[Sequence[Any]]) -> None:
        """`into` is a statement up to VALUES, and `row` one row's values, such as "(1, ?)"."""
        # Many rows to a statement: starting one costs as much as writing a short row.
        rest = iter(rows)
        while some := list(islice(rest, _ROWS_A_STATEMENT)):
            values = ", ".join([row] * len(some))
            self.execute_many(f"{into} VALUES {values}", [list(chain.from_iterable(some))])

    def insert(self, sql: str, *values: Any) -> int:
        """Returns the new row's id."""
        return self.execute(sql, *values).lastrowid or 0

    def rows(self, sql: str, *values: Any) -> list[Any]:
        with self._explaining():
            return self.connection.execute(sql, values).fetchall()

    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        with self._explaining():
            yield from self.connection.execute(sql, values)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        """The first cell of the result, or None."""
        return next(iter(self.column(sql, *values)), None)

    def patiently(self, sql: str) -> sqlite3.Cursor:
        """Wait for a lock in short spells: SQLite's own wait ignores Ctrl-C, or doesn't apply."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with self._explaining():
            while True:
                try:
                    return self.connection.execute(sql)
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read inside comes from one moment."""
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, and on disk when the outermost block ends."""
        # IMMEDIATE, since a reader that turns writer fails at once if another has written.
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def writing_at_once(self) -> Iterator[None]:
        """As `writing`, but fails rather than wait for another writer."""
        usual = self.value("PRAGMA busy_timeout")
        self.execute("PRAGMA busy_timeout = 0")
        try:
            with self._transaction("BEGIN IMMEDIATE", self.execute):
                yield
        finally:
            self.execute(f"PRAGMA busy_timeout = {usual}")

    @contextmanager
    def _transaction(self, begin: str, run: Callable[[str], Any] | None = None) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        try:
            (run or self.patiently)(begin)
            yield
            self.execute("COMMIT")
        except BaseException:
            self.connection.rollback()
            raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if advice := _ADVICE.get(_code(error)):
                raise StorageError(f"{self.path} {advice}") from error
            raise


def no_project(path: Path) -> NotFound:
    return NotFound(f"There is no project at {path}. Start one with `evapp add FILE`, or use --db.")


def as_json(value: Any) -> str:
    """For a JSON column, or to pass a list of any length to `json_each`."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
