from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from evapp.project import Project


@click.command()
@click.pass_obj
def rarest(project: "Project") -> None:
    """Name the label with the fewest documents."""
    for label in sorted(project.labels(), key=lambda label: label.documents)[:1]:
        click.echo(f"{label.name!r}: {label.documents}")
