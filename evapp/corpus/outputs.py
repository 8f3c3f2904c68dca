"""Keeps every command's output off projects, backups and the files that documents came from."""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path

from evapp.api import EvappError, Monitor, NeedsConfirming, UsageError
from evapp.store import project_files, sources
from evapp.store.copies import holds_nothing_else
from evapp.store.database import Database


def check_output(db: Database | None, path: Path, *, may_be_database: bool = False) -> None:
    """Raises `UsageError` unless `path` may be written."""
    if (project_files.is_database(path) and not may_be_database) or project_files.is_companion(
        path
    ):
        raise UsageError(f"{path} is a project or a backup, or part of one. Choose another name.")
    target = project_files.identity(path)
    if db and target and target in map(project_files.identity, sources.every_path(db)):
        raise UsageError(f"Documents were added from {path}. Choose another name.")


def back_up(db: Database, target: Path, force: bool, monitor: Monitor) -> None:
    if target.exists() and not target.is_file():
        raise UsageError(f"{target} is a folder or a device. Name the file to write.")
    check_output(db, target, may_be_database=_is_backup(db, target))
    if target.exists() and not force:
        raise NeedsConfirming(f"This would replace {target}.")
    db.copy_to(target, monitor)


def _is_backup(db: Database, path: Path) -> bool:
    in_use = project_files.identity(path) in project_files.in_use()
    if (
        in_use
        or not project_files.is_database(path)
        or project_files.companion(path, "-wal").exists()
    ):
        return False
    with suppress(EvappError), closing(Database(path, read_only=True)) as copy:
        return holds_nothing_else(copy, db)
    return False
