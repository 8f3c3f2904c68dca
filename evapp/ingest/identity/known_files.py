"""What a corpus remembers of files: which are unchanged, and which are gone."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from evapp.api import Record
from evapp.store import documents, sources
from evapp.store.database import Database
from evapp.store.documents import Version


class KnownFiles:
    """For one import. Each part is loaded only if the import needs it."""

    def __init__(self, db: Database | None, corpus: int) -> None:
        """Without a `db`, the corpus is yet to be made."""
        self._db, self._corpus = db, corpus
        self.skipped: dict[str, int] = {}
        """The files that needn't be read, each with its number of documents."""
        self._gone: dict[str, bool] = {}
        self._read: dict[str, tuple[str | None, int]] = {}
        self._stored: Counter[str | None] = Counter()

    def skip(self, path: str, stamp: str) -> bool:
        """Whether a file is as it was when all of it was stored."""
        known, count = self._in_use.get(path, (None, 0))
        if known == stamp:
            self.skipped[path] = count
        return known == stamp

    def note_read(self, path: str, stamp: str | None, records: int) -> None:
        """A file has been read to its end. Give no stamp if some of it was left out."""
        self._read[path] = stamp, records

    def note_stored(self, db: Database, corpus: int, paths: Iterable[str | None]) -> None:
        """Call in the transaction that stores records, so that a rerun resumes after them."""
        batch = Counter(paths)
        self._stored.update(batch)
        stamps = {
            path: self._read[path] if self._is_stored(path) else (None, 0) for path in batch if path
        }
        sources.set_stamps(db, corpus, stamps)

    def _is_stored(self, path: str) -> bool:
        return path in self._read and self._read[path][1] == self._stored[path]

    def id_for(self, record: Record, digest: int) -> str:
        """A whole file's id. The path as it was typed depends on where evapp was run."""
        assert record.source and record.id
        if known := self._by_path.get(record.source):
            return known.id
        return record.source if self._is_taken(record.id, digest) else record.id

    def has_gone(self, path: str) -> bool:
        if path not in self._gone:
            self._gone[path] = _is_gone(path)
        return self._gone[path]

    def missing(self, folders: Sequence[Path]) -> list[str]:
        """The ids of documents whose file was in one of these folders, and no longer is."""
        if not folders or not self._db:
            return []
        within = tuple(os.path.join(folder, "") for folder in folders)  # noqa: PTH118
        unread = self._in_use.keys() - self.skipped.keys()
        gone = [path for path in unread if path.startswith(within) and self.has_gone(path)]
        return sources.document_ids(self._db, self._corpus, gone) if gone else []

    @cached_property
    def whole_files(self) -> list[Version]:
        return sources.whole_files(self._db, self._corpus) if self._db else []

    def _is_taken(self, id: str, digest: int) -> bool:
        """Not if its holder is this same text, from an export or from a file that has gone."""
        if not self._db:
            return False
        holder = documents.versions(self._db, self._corpus, [id]).get(id)
        if holder is None:
            return False
        path = holder.source or ""
        return holder.digest != digest or (path in self._by_path and not self.has_gone(path))

    @cached_property
    def _in_use(self) -> dict[str, tuple[str | None, int]]:
        return sources.in_use(self._db, self._corpus) if self._db else {}

    @cached_property
    def _by_path(self) -> dict[str | None, Version]:
        return {file.source: file for file in self.whole_files if not sources.is_former(file)}


def _is_gone(path: str) -> bool:
    try:
        Path(path).stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False
