"""Prints ranked documents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from evapp.cli.output import command_monitor, print_json
from evapp.display import one_line, printable

if TYPE_CHECKING:
    from evapp.project.searching import Hit
    from evapp.search.explanations import Explanation
    from evapp.search.snippets import Snippet

_TITLE_WIDTH = 100
_WORDS_SHOWN = 6


def print_hits(answers: Iterable[tuple[str, list[Hit]]], as_json: bool, headings: bool) -> int:
    """Each query's hits. Returns how many there were."""
    printed = 0

    def objects() -> Iterator[dict[str, Any]]:
        nonlocal printed
        for query, hits in answers:
            printed += len(hits)
            yield from (_as_object(query, hit) for hit in hits)

    if as_json:
        print_json(objects())
        return printed
    for query, hits in answers:
        printed += len(hits)
        lines = [_styled(f"== {one_line(query)}", bold=True)] if headings else []
        lines += [line for hit in hits for line in _lines(hit)]
        command_monitor().clear()
        click.echo("\n".join(lines), nl=bool(lines))
    return printed


def _as_object(query: str, hit: Hit) -> dict[str, Any]:
    shown: dict[str, Any] = {"query": query, "id": hit.id, "score": hit.score}
    if hit.document and hit.snippet:
        shown |= {
            "title": hit.document.title,
            "labels": hit.document.labels,
            "snippet": hit.snippet.text,
            "highlights": hit.snippet.highlights,
            "page": hit.snippet.page,
        }
    if hit.explanation:
        shown["explanation"] = hit.explanation
    return shown


def _lines(hit: Hit) -> Iterator[str]:
    heading = [f"{hit.score:.3f}", _styled(one_line(hit.id), fg="cyan", bold=True)]
    if hit.snippet and hit.snippet.page:
        heading.append(f"page {hit.snippet.page}")
    if hit.document and hit.document.title:
        heading.append(_styled(one_line(hit.document.title, _TITLE_WIDTH), bold=True))
    if hit.document and hit.document.labels:
        heading.append(_styled(one_line(f"[{', '.join(hit.document.labels)}]"), fg="green"))
    yield "  ".join(heading)
    if hit.snippet and hit.snippet.text:
        yield f"       {_highlighted(hit.snippet)}"
    if hit.explanation:
        yield from (f"       {_styled(line, dim=True)}" for line in _reasons(hit.explanation))


def _highlighted(snippet: Snippet) -> str:
    text, pieces, done = printable(snippet.text), [], 0
    for start, end in snippet.highlights:
        pieces += [text[done:start], _styled(text[start:end], fg="yellow", bold=True)]
        done = end
    return "".join([*pieces, text[done:]])


def _reasons(explanation: Explanation) -> Iterator[str]:
    if explanation.parts:
        yield "score: " + " + ".join(f"{n} {part:.3f}" for n, part in explanation.parts.items())
    if words := [f"{word} {part:.3f}" for word, part in explanation.words.items()]:
        more = f" and {len(words) - _WORDS_SHOWN} more" if len(words) > _WORDS_SHOWN else ""
        yield one_line(f"keywords: {', '.join(words[:_WORDS_SHOWN])}{more}")
    if explanation.related:
        yield one_line(f"related words: {', '.join(explanation.related)}")


def _styled(text: str, fg: str | None = None, **manner: Any) -> str:
    """Rich, which prints the tables, heeds NO_COLOR by itself. Click doesn't."""
    return click.style(text, fg=None if os.environ.get("NO_COLOR") else fg, **manner)
