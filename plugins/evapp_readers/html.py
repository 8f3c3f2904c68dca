"""The text that a web page shows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from evapp.api import Content, InputFile

_UNSEEN = {"script", "style", "template", "noscript", "svg", "title"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt"),
    *("figcaption", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li"),
    *("main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_CELLS = {"td", "th", "button"}


class Html:
    def read(self, file: InputFile) -> Iterator[Content]:
        yield read_html(file.text())


def read_html(markup: str) -> Content:
    parser = etree.HTMLParser(target=_Page(), encoding="utf-8", huge_tree=True)
    parser.feed(markup.encode(errors="replace") or b" ")
    return parser.close()


class _Page:
    """Collects text as the parser meets it. With no tree built, no depth is too great."""

    def __init__(self) -> None:
        self._open: list[tuple[bool, bool]] = [(False, False)]
        """For each open element, whether it is unseen and whether it keeps its line breaks."""
        self._parts: list[str] = []
        self._title: list[str] = []
        self._in_title = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        unseen, verbatim = self._open[-1]
        self._in_title = tag == "title" and not unseen and not self._title
        unseen = unseen or tag in _UNSEEN or "hidden" in attributes
        self._open.append((unseen, verbatim or tag == "pre"))
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._in_title = False
        self._open.pop()
        self._separate(tag)

    def data(self, text: str) -> None:
        unseen, verbatim = self._open[-1]
        if self._in_title:
            self._title.append(text)
        elif not unseen:
            self._parts.append(text if verbatim else re.sub(r"[\r\n]", " ", text))

    def close(self) -> Content:
        lines = (" ".join(line.split()) for line in "".join(self._parts).split("\n"))
        return Content("\n".join(filter(None, lines)), " ".join("".join(self._title).split()))

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS or tag in _CELLS:
            self._parts.append("\n" if tag in _BLOCKS else " ")
