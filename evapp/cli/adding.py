"""evapp add."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evapp.cli.common import PATH, json_option, pass_project
from evapp.cli.output import print_json, report_left_out, say

if TYPE_CHECKING:
    from evapp.project import Project


@click.command("add")
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--index/--no-index", default=True, help="Update the default representation.")
@click.option("--update", is_flag=True, help="Replace texts that came from other files.")
@click.option("--id-prefix", default="", help="Put this before every id.")
@json_option
@pass_project
def add_command(
    project: Project,
    paths: tuple[Path, ...],
    index: bool,
    update: bool,
    id_prefix: str,
    as_json: bool,
) -> None:
    """Store files, folders or standard input (-), and make them searchable.

    Example: evapp add tickets.csv
    """
    report = project.add(list(paths), index=index, update=update, id_prefix=id_prefix)
    if as_json:
        print_json([report])
    else:
        say(
            f"{report.added:,} added, {report.updated:,} updated, "
            f"{report.unchanged:,} unchanged, {len(report.left_out):,} left out."
        )
    report_left_out(report.left_out)
