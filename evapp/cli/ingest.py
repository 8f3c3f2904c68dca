"""evapp add and evapp fetch."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evapp.cli.common import PATH, json_option, pass_project, plugin_options, read_options
from evapp.cli.output import (
    notice,
    print_json,
    print_table,
    report_differences,
    report_left_out,
    say,
)
from evapp.display import counted, one_line

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions
    from evapp.ingest.identity.entries import AddReport
    from evapp.project import Project

_FILES_LISTED = 20


@click.command("add")
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--dry-run", is_flag=True, help="Show what would be added, and change nothing.")
@click.option("--index/--no-index", default=True, help="Update the default representation.")
@click.option("--update", is_flag=True, help="Let a record replace the document of its id.")
@read_options
@click.option("--include", multiple=True, metavar="PATTERN", help="In folders, only these files.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="In folders, not these.")
@click.option("--folder-labels", is_flag=True, help="Label files by the subfolder they are in.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="For each PDF or Word file.",
)
@plugin_options
@json_option
@pass_project
def add_command(
    project: Project,
    paths: tuple[Path, ...],
    dry_run: bool,
    index: bool,
    update: bool,
    reading: ReadOptions,
    options: dict[str, str],
    as_json: bool,
) -> None:
    """Store files, folders or standard input (-), and make them searchable.

    Reads CSV, TSV, XLSX, JSON, JSON Lines, RIS, text, Markdown, HTML, PDF, DOCX, EML and mbox,
    gzipped or not. Columns are found by their usual names. Adding a file again is safe.

    Example: evapp add tickets.csv
    """
    reading = replace(reading, reader_options={**reading.reader_options, **options})
    report = project.add(list(paths), reading=reading, index=index, update=update, dry_run=dry_run)
    if as_json:
        print_json([report])
    else:
        _print_report(report, dry_run)
    for remark in _remarks(report):
        notice(remark)
    report_differences(report.relabelled)
    report_left_out(report.left_out)


def _print_report(report: AddReport, dry_run: bool) -> None:
    if report.preview:
        rows = [
            (r.id, one_line(r.title, 30), one_line(r.text[:500], 60), " | ".join(r.labels or ()))
            for r in report.preview
        ]
        print_table(("id", "title", "text", "labels"), rows)
        if names := dict.fromkeys(name for record in report.preview for name in record.fields):
            say(f"Fields: {', '.join(names)}")
    if 1 < len(report.records_by_file) <= _FILES_LISTED:
        print_table(("file", "records"), report.records_by_file.items())
    counts = (
        f"{report.added:,} added, {report.updated:,} updated, "
        f"{report.unchanged:,} unchanged, {len(report.left_out):,} left out."
    )
    say(f"Dry run, so nothing was stored. It would be: {counts}" if dry_run else counts)


def _remarks(report: AddReport) -> list[str]:
    counts = {
        "Labelled": report.labelled,
        "Under a new id or path, with any labels": report.moved,
        "Without words": report.empty,
        "Same text as another": report.repeated,
        "Kept your labels over the file's": report.labels_kept,
    }
    remarks = [" ".join(f"{what}: {count:,}." for what, count in counts.items() if count)]
    if aside := report.set_aside:
        remarks.append(
            f"Other records have taken the ids of {counted(len(aside), 'document')}. They stay, "
            f"with any labels, under new ids such as {aside[0]}. --json lists them all."
        )
    if missing := report.missing:
        remarks.append(
            f"The file has gone for {counted(len(missing), 'document')}, such as {missing[0]}. "
            "Nothing was removed: --json lists the ids, for `evapp remove`."
        )
    return list(filter(None, remarks))


@click.command("fetch")
@click.argument("name")
@click.option("--output", type=PATH, default="corpora", show_default=True, help="The folder.")
@click.option("--url", metavar="URL", help="Another copy of the archive.")
@click.option("--sha256", metavar="HEX", help="That copy's checksum, if it differs.")
@json_option
@pass_project
def fetch_command(
    project: Project, name: str, output: Path, url: str | None, sha256: str | None, as_json: bool
) -> None:
    """Download a public corpus: 20newsgroups or reuters.

    It is saved as train.jsonl.gz and test.jsonl.gz, in a folder of its name.

    Example: evapp fetch 20newsgroups
    """
    splits = project.fetch(name, output, url=url, sha256=sha256)
    if as_json:
        print_json(splits)
    else:
        print_table(("file", "documents"), [(str(each.path), each.documents) for each in splits])
        notice(f"Next: evapp add {splits[0].path}")
