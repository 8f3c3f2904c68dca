"""evapp backup, restore and check."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evapp.cli.common import PATH, confirming, json_option, pass_project, yes_option
from evapp.cli.output import notice, print_json, say

if TYPE_CHECKING:
    from evapp.project import Project


@click.command("backup")
@click.argument("file", type=PATH)
@yes_option
@pass_project
def backup_command(project: Project, file: Path, yes: bool) -> None:
    """Copy the project safely, even while it is in use.

    Example: evapp backup copy.db
    """
    confirming(lambda force: project.backup(file, force=force), yes)
    say(f"Copied {project.path} to {file}.")


@click.command("restore")
@click.argument("file", type=PATH)
@pass_project
def restore_command(project: Project, file: Path) -> None:
    """Put a backup in the project's place.

    The file that it replaces is kept beside it, under another name.

    Example: evapp restore copy.db
    """
    kept = project.restore(file)
    say(f"Restored {project.path} from {file}.")
    if kept:
        notice(f"The file that was there is now {kept}. Delete it once you are sure.")


@click.command("check")
@json_option
@pass_project
def check_command(project: Project, as_json: bool) -> None:
    """Verify the project, and rebuild any damaged derived data.

    Example: evapp check
    """
    mended = project.check()
    if as_json:
        print_json([{"mended": mended}])
    else:
        say("\n".join(mended) or "All is well.")
