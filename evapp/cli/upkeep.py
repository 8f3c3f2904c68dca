"""evapp backup and evapp check."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evapp.cli.common import PATH, confirming, json_option, pass_project, yes_option
from evapp.cli.output import print_json, say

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
