"""evapp show and evapp remove."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from evapp.cli.common import confirming, json_option, pass_project, yes_option
from evapp.cli.output import print_facts, print_json, say
from evapp.display import counted

if TYPE_CHECKING:
    from evapp.project import Project


@click.command("show")
@click.argument("id")
@json_option
@pass_project
def show_command(project: Project, id: str, as_json: bool) -> None:
    """Print a document, with its fields and labels.

    Example: evapp show T-1001
    """
    document = project.show(id)
    if as_json:
        print_json([document])
        return
    without = {"reviewed": "(none applies)", "skipped": "(skipped)", "unreviewed": "(unlabelled)"}
    facts = [
        ("id", document.id),
        ("title", document.title),
        ("labels", ", ".join(document.labels) or without[document.state]),
        ("note", document.note),
        *((name, str(value)) for name, value in document.fields.items()),
        ("source", document.source),
    ]
    print_facts((name, value) for name, value in facts if value)
    say()
    say(document.text)


@click.command("remove")
@click.argument("ids", nargs=-1, required=True)
@yes_option
@pass_project
def remove_command(project: Project, ids: tuple[str, ...], yes: bool) -> None:
    """Remove documents. Asks first if they have labels.

    Example: evapp remove T-1001 T-1002
    """
    removed = confirming(lambda force: project.remove(ids, force=force), yes)
    say(f"Removed {counted(removed, 'document')}.")
