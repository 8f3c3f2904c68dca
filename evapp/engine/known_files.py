"""What a corpus remembers of files: which are unchanged, which have moved and which are gone."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from evapp.api import Record
from evapp.engine.workspace import Workspace
from evapp.store import documents, sources
from evapp.store.sources import WholeFile


class KnownFiles:
    """For one import. Each part is loaded only if the import needs it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._corpus = workspace.find_corpus()
        self.skipped: dict[str, int] = {}
        """The files that needn't be read, each with its number of documents."""
        self.moves: dict[str, str] = {}
        """For each moved file, the id that its document had, by the id that it gets."""
        self._moved_from: set[str] = set()
        self._gone: dict[int | None, bool] = {}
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

    def note_stored(self, corpus: int, paths: Iterable[str | None]) -> None:
        """Call in the transaction that stores records, so that a rerun resumes after them."""
        batch = Counter(paths)
        self._stored.update(batch)
        stamps = {
            path: self._read[path] if self._is_stored(path) else (None, 0) for path in batch if path
        }
        sources.set_stamps(self._workspace.db, corpus, stamps)

    def _is_stored(self, path: str) -> bool:
        return path in self._read and self._read[path][1] == self._stored[path]

    def id_for(self, record: Record, digest: int) -> str:
        """A whole file's id. The path as it was typed depends on where evapp was run."""
        assert record.source and record.id
        if known := self._by_path.get(record.source):
            return known.id
        old = self._moved_here(record.source, digest)
        taken = self._is_taken(record.id, digest) and not (old and old.id == record.id)
        id = record.source if taken else record.id
        if old:
            self.moves[id] = old.id
        return id

    def has_gone(self, source: int | None) -> bool:
        if source not in self._gone:
            path = sources.path_of(self._workspace.db, source)
            self._gone[source] = path is None or _is_gone(path)
        return self._gone[source]

    def missing(self, folders: Sequence[Path]) -> list[str]:
        """The ids of documents whose file was in one of these folders, and no longer is."""
        if not folders:
            return []
        within = tuple(os.path.join(folder, "") for folder in folders)  # noqa: PTH118
        return self._ids_from(
            [
                path
                for path in self._in_use.keys() - self._moved_from - self.skipped.keys()
                if path.startswith(within) and _is_gone(path)
            ]
        )

    @cached_property
    def skipped_ids(self) -> set[str]:
        return set(self._ids_from(list(self.skipped)))

    def _ids_from(self, paths: list[str]) -> list[str]:
        if not paths or not self._corpus:
            return []
        return sources.document_ids(self._workspace.db, self._corpus.id, paths)

    def _is_taken(self, id: str, digest: int) -> bool:
        """Not if its holder is this same text, brought in from an export."""
        if not self._corpus:
            return False
        holder = documents.versions(self._workspace.db, self._corpus.id, [id]).get(id)
        if holder is None:
            return False
        path = sources.path_of(self._workspace.db, holder.source)
        return holder.digest != digest or path in self._by_path

    def _moved_here(self, path: str, digest: int) -> WholeFile | None:
        """A document with this text whose own file has gone: best, one of the same name."""
        for key in ((digest, Path(path).name), (digest, None)):
            candidates = self._by_content.get(key, [])
            while candidates:
                old = candidates.pop()
                if old.path not in self._moved_from and _is_gone(old.path):
                    self._moved_from.add(old.path)
                    return old
        return None

    @cached_property
    def _in_use(self) -> dict[str, tuple[str | None, int]]:
        return sources.in_use(self._workspace.db, self._corpus.id) if self._corpus else {}

    @cached_property
    def _by_path(self) -> dict[str, WholeFile]:
        files = sources.whole_files(self._workspace.db, self._corpus.id) if self._corpus else []
        return {file.path: file for file in files}

    @cached_property
    def _by_content(self) -> dict[tuple[int, str | None], list[WholeFile]]:
        found: defaultdict[tuple[int, str | None], list[WholeFile]] = defaultdict(list)
        # In reverse, so that copies which moved together pair off in order.
        for file in reversed(self._by_path.values()):
            found[file.digest, Path(file.path).name].append(file)
            found[file.digest, None].append(file)
        return found


def _is_gone(path: str) -> bool:
    try:
        Path(path).stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False
