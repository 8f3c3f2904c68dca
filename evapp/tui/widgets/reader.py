"""The reading pane. A document is wrapped only as far as it is read, so a book opens at once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells
from textual.content import Content

from evapp.tui.content import MUTED, decision, joined, line, marked, prose
from evapp.tui.widgets.lines import Lines

if TYPE_CHECKING:
    from evapp.labels.document import Document

Span = tuple[int, int]

_LINES_AHEAD = 200
_MOST_FIELDS = 12
_MOST_HIGHLIGHTS = 2000
_WIDEST = 100
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
# Chinese may break after any character, except just before closing punctuation.
_UNBREAKABLE = re.compile(
    rf"\n|(?:[“‘（《「]?[{_WIDE}][，。、；：！？）》」”’]*|[^\s{_WIDE}]{{1,400}})[^\S\n]*|[^\S\n]+"
)
# Mail is wrapped near 72 columns already, and wrapping that again leaves every other line a stub.
_SOFT_BREAK = re.compile(r"\n(?<=[^\n]{55}\n)(?=[a-z])")
_MAIL_WIDTH = 80
_SOFT_CHINESE_BREAK = re.compile(rf"\n(?<=[^\n]{{35}}[^\n。！？：”]\n)(?=[{_WIDE}])(?![\s【])")
_NOTHING = "\u200b"


class Reader(Lines, can_focus=True):
    def __init__(self) -> None:
        super().__init__()
        self.document: Document | None = None
        self._content, self._flowed = Content(), ""
        self._wanted_offset = self._wrapped_for = 0
        self._lines: list[Span] = []
        self._rest: Iterator[Span] = iter(())

    def show(
        self,
        document: Document,
        title_spans: Sequence[Span] = (),
        text_spans: Sequence[Span] = (),
        start: int = 0,
    ) -> None:
        """Opens at an offset into the text, unless it is the document already being read."""
        same = self.document is not None and self.document.id == document.id
        head = _head(document, title_spans)
        content = head + marked(document.text, text_spans[:_MOST_HIGHLIGHTS])
        wanted = start and len(head) + start
        place = self.scroll_offset.y if same and wanted == self._wanted_offset else None
        self.document, self._wanted_offset = document, wanted
        self.border_title = line(document.id)
        self.border_subtitle = decision(document)
        self._lay_out(content, place)

    def say(self, message: Content) -> None:
        """In place of a document."""
        self.document, self._wanted_offset = None, 0
        self.border_title = self.border_subtitle = ""
        self._lay_out(message, None)

    def on_resize(self) -> None:
        if self._wrapped_for != self.text_width:
            self._lay_out(self._content, None)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._wrap_to(round(new_value))
        super().watch_scroll_y(old_value, new_value)

    def action_scroll_end(self) -> None:
        self._lines += self._rest
        self.set_line_count(len(self._lines))
        super().action_scroll_end()

    def line_at(self, number: int, width: int) -> Content:
        if number >= len(self._lines):
            return Content()
        start, end = self._lines[number]
        glue = Content("" if _NOTHING in self._flowed[start:end] else " ")
        return glue.join(self._content[start:end].split("\n")).rstrip()

    def _lay_out(self, content: Content, place: int | None) -> None:
        self._content, self._wrapped_for = content, self.text_width
        text, width = content.plain, min(self.text_width, _WIDEST)
        if self.document:
            head = len(text) - len(self.document.text)
            body = _SOFT_CHINESE_BREAK.sub(_NOTHING, text[head:])
            text = text[:head] + (_SOFT_BREAK.sub(" ", body) if width < _MAIL_WIDTH else body)
        self._flowed = text
        self._lines, self._rest = [], wrap(text, width) if self.size else iter(())
        if place is None:
            place = self._line_of(self._wanted_offset)
        self._wrap_to(place)
        self.scroll_to(y=place, animate=False, immediate=True, force=True)

    def _line_of(self, offset: int) -> int:
        """The line to put at the top so that an offset shows, with a little before it."""
        for span in self._rest:
            self._lines.append(span)
            if span[1] > offset:
                break
        return max(len(self._lines) - 3, 0) if len(self._lines) > self.size.height - 3 else 0

    def _wrap_to(self, number: int) -> None:
        self._lines += islice(self._rest, max(number + _LINES_AHEAD - len(self._lines), 0))
        # Any count that fits is as good as another, and an unchanged one saves a new layout.
        self.set_line_count(len(self._lines) if len(self._lines) > self.size.height else 1)


def wrap(text: str, width: int) -> Iterator[Span]:
    """The start and end of each line. Spaces at its end may overhang."""
    start = used = 0
    for match in _UNBREAKABLE.finditer(text):
        piece, place = match[0], match.start()
        if piece == "\n":
            yield start, place
            start, used = match.end(), 0
            continue
        needed = cell_len(piece.rstrip())
        if used and needed and used + needed > width:
            yield start, place
            start, used = place, 0
        if needed > width:
            *full, piece = chop_cells(piece, width)
            for part in full:
                yield start, start + len(part)
                start += len(part)
        used += cell_len(piece)
    if start < len(text):
        yield start, len(text)


def _head(document: Document, title_spans: Sequence[Span]) -> Content:
    fields = islice(document.fields.items(), _MOST_FIELDS)
    parts = [
        marked(document.title, title_spans).stylize_before("bold $text-primary"),
        joined(*(line(f"{name}: {_plainly(value)}", MUTED) for name, value in fields)),
        prose(f"Note: {document.note}".replace("\t", " "), "italic $text-secondary")
        if document.note
        else None,
    ]
    head = joined(*parts, by="\n")
    return head + "\n\n" if head else head


def _plainly(value: object) -> str:
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value)
