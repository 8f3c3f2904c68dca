"""Verbs that look after the whole file."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path

from evapp.api import NeedsConfirming, UsageError
from evapp.engine.workspace import Workspace
from evapp.project.base import Verbs
from evapp.store import corpora


class Upkeep(Verbs):
    def backup(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Copy the whole project, even while it is in use. Replacing a file needs `force`."""
        from evapp.store.backup import write_backup

        db, target = self._workspace.db, Path(path).expanduser()
        if target.is_dir():
            raise UsageError(f"{target} is a folder. Name the file to write.")
        if target.exists() and (target.samefile(self.path) or Path(f"{target}-wal").exists()):
            raise UsageError(f"{target} is a project in use. Choose another name for the backup.")
        if target.exists() and not force:
            raise NeedsConfirming(f"This would replace {target}.")
        write_backup(db, target, self._workspace.monitor)

    def check(self) -> list[str]:
        """Verify every corpus, and rebuild damaged derived data. Returns what was mended."""
        from evapp.engine.checking import check_file, mend_corpus

        db, monitor = self._workspace.db, self._workspace.monitor
        monitor.progress("Checking the file", 0)
        check_file(db)
        mended = []
        for corpus in corpora.every(db):
            with closing(Workspace(self.path, corpus.name, monitor)) as workspace:
                mended += [f"{corpus.name}: {repair}" for repair in mend_corpus(workspace)]
        self._workspace.close()  # it may hold what was damaged
        return mended
