"""evapp export and evapp open."""

from __future__ import annotations

import codecs
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evapp.cli.common import PATH, json_option, pass_project, where_option
from evapp.cli.output import notice, print_json, say
from evapp.cli.progress import command_monitor
from evapp.display import counted, printable

if TYPE_CHECKING:
    from evapp.project import Project


@click.command("export")
@click.option("--output", type=PATH, default="-", help="A file.  [default: standard output]")
@click.option(
    "--format",
    metavar="WRITER",
    help="jsonl, csv, tsv, xlsx or ris.  [default: by the file's ending, else jsonl]",
)
@where_option
@click.option(
    "--predictions/--no-predictions",
    default=True,
    help="Put the current model's beside unlabelled documents.",
)
@click.option("--decision-order", is_flag=True, help="Reviewed documents first, as decided.")
@pass_project
def export_command(
    project: Project,
    output: Path,
    format: str | None,
    where: str | None,
    predictions: bool,
    decision_order: bool,
) -> None:
    """Write out documents, with their labels and predictions.

    Example: evapp export --where label:billing --output billing.xlsx
    """
    to_file = str(output) != "-"
    if not to_file and format == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("A workbook can't be shown here. Name a file with --output.")
    report = project.export(
        output if to_file else _standard_output(),
        format=format,
        where=where,
        predictions=predictions,
        decision_order=decision_order,
    )
    if to_file:
        predicted = f", {report.predicted:,} with predictions" if report.predicted else ""
        documents = counted(report.documents, "document")
        notice(f"Wrote {documents} to {output} as {report.format}{predicted}.")
    if report.losses:
        notice("\n".join(f"Not whole: {loss}" for loss in report.losses))
        notice("Everything else was written. JSON Lines holds all of it.")
        raise click.exceptions.Exit(1)


class _Terminal(io.RawIOBase):
    """A table has no way to escape control codes, and a terminal would obey them."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")

    def write(self, data: Any) -> int:
        command_monitor().clear()
        click.echo(printable(self._decoder.decode(data)), nl=False)
        return len(data)


def _standard_output() -> Any:
    return _Terminal() if sys.stdout.isatty() else sys.stdout.buffer


@click.command("open")
@click.argument("id")
@click.argument("query", nargs=-1)
@click.option(
    "--viewer",
    metavar="COMMAND",
    help="Such as 'evince -i {page} {path}'.  [default: $EVAPP_VIEWER, else the system's]",
)
@click.option("--print", "only_print", is_flag=True, help="Only say which file and page.")
@json_option
@pass_project
def open_command(
    project: Project,
    id: str,
    query: tuple[str, ...],
    viewer: str | None,
    only_print: bool,
    as_json: bool,
) -> None:
    """Open a document's original file, at the page that matches a query.

    Example: evapp open reports/2025.pdf notice period
    """
    original = project.original(id, " ".join(query))
    if as_json:
        print_json([original])
    else:
        say(str(original))
    if not only_print and not as_json:
        original.open(viewer)
