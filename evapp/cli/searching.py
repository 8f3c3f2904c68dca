"""evapp search."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from evapp.cli.common import json_option, k_option, pass_project
from evapp.cli.output import print_json, print_table

if TYPE_CHECKING:
    from evapp.project import Project


@click.command("search")
@click.argument("query")
@k_option(10, "hits")
@json_option
@pass_project
def search_command(project: Project, query: str, k: int, as_json: bool) -> None:
    """Find documents, best first.

    Example: evapp search "late refund"
    """
    hits = project.search(query, k)
    if as_json:
        print_json({"query": query, "id": hit.id, "score": hit.score} for hit in hits)
    else:
        print_table(["id", "score"], [(hit.id, hit.score) for hit in hits])
