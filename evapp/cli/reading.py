"""The options of commands that read files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from evapp.cli.common import as_pairs

Command = Callable[..., Any]

_COLUMN_OPTIONS = [
    click.option("--format", metavar="READER", help="How to read: jsonl, csv, lines and so on."),
    click.option("--encoding", metavar="NAME", help="Such as gb18030.  [default: detected]"),
    click.option(
        "--replace-undecodable", is_flag=True, help="Keep records that have broken bytes."
    ),
    click.option(
        "--text-column", "text_columns", multiple=True, metavar="NAME", help="Repeat to join."
    ),
    click.option("--title-column", metavar="NAME", help="'' for none."),
    click.option("--id-column", metavar="NAME", help="'' for none."),
    click.option(
        "--label-column",
        "label_columns",
        multiple=True,
        metavar="NAME",
        help="Repeat to join; '' for none.",
    ),
    click.option(
        "--label-separator", metavar="TEXT", help="Between labels in a cell.  [default: | or ;]"
    ),
    click.option(
        "--no-header",
        "header",
        flag_value=False,
        default=True,
        help="The first row is data. Columns are called 1, 2, 3...",
    ),
    click.option("--id-prefix", default="", help="Put before each id. {file} is the file's name."),
    click.option(
        "--reader-option",
        "reader_options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=as_pairs,
        help="Such as delimiter=';' or sheet=June.",
    ),
]


def read_options(command: Command) -> Command:
    """Adds the options above. The command gets `reading`, the `ReadOptions` that they make.

    Any option of the command's own that is named after one of its fields goes there too.
    """

    @wraps(command)
    def with_reading(*arguments: Any, **parameters: Any) -> Any:
        from evapp.ingest import ReadOptions

        names = {field.name for field in fields(ReadOptions)} & parameters.keys()
        reading = ReadOptions(**{name: parameters.pop(name) for name in names})
        return command(*arguments, reading=reading, **parameters)

    decorated: Command = with_reading
    for option in reversed(_COLUMN_OPTIONS):
        decorated = option(decorated)
    return decorated
