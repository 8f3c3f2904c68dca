"""Verbs that look after the whole file."""

from __future__ import annotations

import os
from contextlib import closing, suppress
from pathlib import Path

from evapp.api import NeedsConfirming, NotFound, StorageError, UsageError
from evapp.corpus.workspace import Workspace
from evapp.project.base import Verbs
from evapp.store import corpora, erasing


class Upkeep(Verbs):
    def backup(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Copy the whole project, even while it is in use.

        Replacing an earlier backup of it, or an ordinary file, needs `force`.
        """
        from evapp.corpus.outputs import check_output

        db, target = self._workspace.db, Path(path).expanduser()
        if target.exists() and not target.is_file():
            raise UsageError(f"{target} is a folder or a device. Name the file to write.")
        check_output(self._workspace, target, backup=True)
        if target.exists() and not force:
            raise NeedsConfirming(f"This would replace {target}.")
        db.copy_to(target, self._workspace.monitor)

    def restore(self, path: str | os.PathLike[str]) -> Path | None:
        """Put a backup in the project's place. Returns where the file that it replaces is kept."""
        from evapp.corpus.checks import check_file
        from evapp.store.backup import restore
        from evapp.store.database import Database

        source = Path(path).expanduser()
        if not source.is_file():
            raise NotFound(f"There is no backup called '{path}'. Check the path.")
        if self.path.exists() and source.samefile(self.path):
            raise UsageError(f"{source} is the project itself. Name its backup.")
        self._workspace.close()
        with closing(Database(source, read_only=True)) as backup:
            self._workspace.monitor.progress("Checking the backup", 0)
            check_file(backup)
            return restore(backup, self.path, self._workspace.monitor)

    def check(self) -> list[str]:
        """Verify every corpus, and rebuild damaged derived data. Returns what was mended."""
        from evapp.corpus.checks import check_file, mend_corpus

        db, monitor = self._workspace.db, self._workspace.monitor
        monitor.progress("Checking the file", 0)
        check_file(db)
        mended = []
        for corpus in corpora.every(db):
            with closing(Workspace(self.path, corpus.name, monitor)) as workspace:
                mended += [f"{corpus.name}: {repair}" for repair in mend_corpus(workspace)]
        if db.value("PRAGMA freelist_count") and not db.read_only:
            with suppress(StorageError):
                erasing.wipe(db)  # in case a removal was cut short
        self._workspace.close()  # it may hold what was damaged
        return mended
