"""evapp search and evapp similar."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evapp.cli.common import (
    PATH,
    json_option,
    k_option,
    note_unknown_fields,
    pass_project,
    using_option,
    where_option,
)
from evapp.cli.hits import print_hits
from evapp.cli.output import notice

if TYPE_CHECKING:
    from evapp.project import Project

_EXCLUSION = re.compile(r"-(?!-|$|h$|k\d*$)")

explain_option = click.option("--explain", is_flag=True, help="Show what each score is made of.")
snippets_option = click.option(
    "--snippets", is_flag=True, help="Give each hit's title, labels and passage in a batch too."
)


class _TakesExclusions(click.Command):
    """Reads -spam as a word of the query, where click would see the options -s, -p, -a and -m."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {a}" if _EXCLUSION.match(a) else a for a in args])


@click.command("search", cls=_TakesExclusions)
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--queries", type=PATH, metavar="FILE", help="Many plain texts: lines, or records with ids."
)
@k_option(10, "hits")
@click.option(
    "--mode",
    type=click.Choice(["hybrid", "keyword", "semantic"]),
    default="hybrid",
    show_default=True,
    help="Rank by words, by meaning, or by both.",
)
@using_option
@where_option
@explain_option
@snippets_option
@json_option
@pass_project
def search_command(
    project: Project,
    words: tuple[str, ...],
    queries: Path | None,
    where: str | None,
    snippets: bool,
    as_json: bool,
    **ranking: Any,
) -> None:
    """Find documents, best first.

    A query holds words, "phrases", prefix*, -exclusions, OR, and filters such as label:billing
    or date>2024-06.

    Example: evapp search 'late refund -"gift card"'
    """
    if bool(words) == bool(queries):
        raise click.UsageError("Give either a query or --queries FILE.")
    if queries:
        named = project.read_queries(queries)
        texts = (text for _, text in named)
        found = project.search_many(texts, where=where, snippets=snippets, **ranking)
        print_hits(zip((name for name, _ in named), found, strict=True), as_json, headings=True)
        return
    query = " ".join(word.removeprefix(" ") for word in words)
    hits = project.search(query, where=where, **ranking)
    print_hits([(query, hits)], as_json, headings=False)
    if not hits:
        notice("Nothing found.")
    if suggestion := project.suggest(query):
        notice(f"Did you mean: {suggestion}")
    note_unknown_fields(project, query)


@click.command("similar")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@k_option(10, "documents for each")
@using_option
@where_option
@explain_option
@snippets_option
@json_option
@pass_project
def similar_command(
    project: Project, ids: tuple[str, ...], snippets: bool, as_json: bool, **ranking: Any
) -> None:
    """Find the documents most like some others.

    Example: evapp similar T-1042 --where is:unlabelled
    """
    found = project.similar_many(ids, snippets=snippets or not as_json, **ranking)
    if not print_hits(zip(ids, found, strict=True), as_json, headings=len(ids) > 1):
        notice("Nothing found.")
