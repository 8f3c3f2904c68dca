"""Keeps every command's output off projects, backups and the files that documents came from."""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path

from evapp.api import EvappError, NeedsConfirming, NotFound, UsageError
from evapp.corpus.workspace import Workspace
from evapp.store import project_files, sources
from evapp.store.copies import holds_nothing_else
from evapp.store.database import Database


def check_output(workspace: Workspace, path: Path, *, backup: bool = False) -> None:
    """Raises `UsageError` unless `path` may be written. A `backup` may replace an earlier one."""
    is_project = project_files.is_database(path) and not (backup and _is_backup(workspace, path))
    if is_project or project_files.is_companion(path):
        what = "a project" if backup else "a project or a backup"
        raise UsageError(f"{path} is {what}, or part of one. Choose another name.")
    if target := project_files.identity(path):
        with suppress(NotFound):
            if target in map(project_files.identity, sources.every_path(workspace.db)):
                raise UsageError(f"Documents were added from {path}. Choose another name.")


def back_up(workspace: Workspace, target: Path, force: bool) -> None:
    db = workspace.db
    if target.exists() and not target.is_file():
        raise UsageError(f"{target} is a folder or a device. Name the file to write.")
    check_output(workspace, target, backup=True)
    if target.exists() and not force:
        raise NeedsConfirming(f"This would replace {target}.")
    db.copy_to(target, workspace.monitor)


def _is_backup(workspace: Workspace, path: Path) -> bool:
    in_use = project_files.identity(path) in project_files.in_use()
    if in_use or project_files.companion(path, "-wal").exists():
        return False
    with suppress(EvappError), closing(Database(path, read_only=True)) as copy:
        return holds_nothing_else(copy, workspace.db)
    return False
