"""Plain text and Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from evapp.api import Content, InputFile, Row


class Text:
    def read(self, file: InputFile) -> Iterator[Content]:
        yield Content(_text(file))


class Lines:
    def read(self, file: InputFile) -> Iterator[Row]:
        for number, line in enumerate(file.lines(), 1):
            if line.strip():
                yield number, {"text": line.rstrip("\r\n")}


class Markdown:
    """The text stays as it was written: Markdown is meant to be read as it is."""

    def read(self, file: InputFile) -> Iterator[Content]:
        text = _text(file)
        front = re.match(r"---\n(.*?\n)---\n", text, re.DOTALL)
        title = front and re.search(r"^title:(.*)", front[1], re.MULTILINE)
        if title:
            yield Content(text, title[1].strip().strip("\"'"))
            return
        start = front.end() if front else 0
        tokens = _block_parser().parse(text[start : start + 2000])
        headed = tokens and tokens[0].type == "heading_open"
        yield Content(text, tokens[1].content if headed else "")


@cache
def _block_parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline")


def _text(file: InputFile) -> str:
    return file.text().replace("\r\n", "\n").replace("\r", "\n")
