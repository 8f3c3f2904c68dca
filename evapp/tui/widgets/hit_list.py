"""A list of documents that holds only the pages near the screen."""

from __future__ import annotations

from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region
from textual.message import Message

from evapp.tui.content import KEY, MUTED, decision, fitted, line, marked, spread
from evapp.tui.hit_sources import HitPage, HitRow
from evapp.tui.widgets.lines import Lines

PAGE = 20
_PAGES_KEPT = 20
_LINES_A_ROW = 2
_SHORT = 160
_LEAD_IN = 12
"""The characters to keep before a snippet's first match, when it wouldn't fit otherwise."""


class HitList(Lines, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "leap(-1)", show=False),
        Binding("pagedown", "leap(1)", show=False),
        Binding("home", "first", show=False),
        Binding("end", "last", show=False),
    ]

    class Wanting(Message):
        """Some of the rows on the screen aren't loaded."""

    class Moved(Message):
        """The cursor is on another row, or its row has arrived."""

    def __init__(self) -> None:
        super().__init__()
        self.cursor = self.total = 0
        self.open_ended = False
        self.selected: dict[str, str] = {}
        """The texts of the ticked documents, by id."""
        self._pages: dict[int, list[HitRow]] = {}

    @property
    def current(self) -> HitRow | None:
        return self.row(self.cursor)

    def row(self, index: int) -> HitRow | None:
        rows = self._pages.get(index // PAGE, [])
        return rows[index % PAGE] if index % PAGE < len(rows) else None

    def pages_in_view(self) -> list[int]:
        first = self.scroll_offset.y // _LINES_A_ROW
        last = min(first + self.size.height // _LINES_A_ROW, max(self.total - 1, 0))
        return sorted({self.cursor // PAGE, *range(first // PAGE, last // PAGE + 1)})

    def missing_page(self) -> int | None:
        return next((number for number in self.pages_in_view() if number not in self._pages), None)

    def restart(self, first: HitPage) -> None:
        self.cursor = self.total = 0
        self.selected.clear()
        self._pages.clear()
        self.scroll_to(y=0, animate=False, immediate=True)
        self.replace_pages({0: first})

    def replace_pages(self, pages: dict[int, HitPage]) -> None:
        """The same source, read again. The cursor stays on its document, if that is nearby."""
        before = self.current
        self._pages.clear()
        self.open_ended = True
        for number, rows in pages.items():
            self.add_page(number, rows)
        for number, rows in pages.items():
            for index, row in enumerate(rows.rows, number * PAGE):
                if before and row.document.id == before.document.id and index != self.cursor:
                    self.action_move(index - self.cursor)

    def add_page(self, number: int, page: HitPage) -> None:
        self._pages[number] = page.rows
        if len(self._pages) > _PAGES_KEPT:
            del self._pages[max(self._pages, key=lambda other: abs(other - number))]
        end = number * PAGE + len(page.rows)
        if page.total is not None:
            self.total, self.open_ended = page.total, False
        elif len(page.rows) < PAGE:
            self.total = end if page.rows else min(self.total, end)
            self.open_ended = False
        else:
            # One row more than is known, so that scrolling to it asks for the next page.
            self.total = max(self.total, end + self.open_ended)
        self.cursor = min(self.cursor, max(self.total - 1, 0))
        self.set_line_count(self.total * _LINES_A_ROW)
        self.post_message(self.Moved())
        self._want()

    def toggle_selected(self) -> None:
        if row := self.current:
            if row.document.id in self.selected:
                del self.selected[row.document.id]
            else:
                self.selected[row.document.id] = row.document.text
            self.action_move(1)

    def action_move(self, step: int) -> None:
        self.cursor = max(min(self.cursor + step, self.total - 1), 0)
        place = Region(0, self.cursor * _LINES_A_ROW, 1, _LINES_A_ROW)
        self.scroll_to_region(place, animate=False, immediate=True, force=True)
        self.refresh()
        self.post_message(self.Moved())
        self._want()

    def action_leap(self, direction: int) -> None:
        self.action_move(direction * max(self.size.height // _LINES_A_ROW - 1, 1))

    def action_first(self) -> None:
        self.action_move(-self.cursor)

    def action_last(self) -> None:
        self.action_move(self.total)

    def on_click(self, event: events.Click) -> None:
        if place := event.get_content_offset(self):
            self.action_move((self.scroll_offset.y + place.y) // _LINES_A_ROW - self.cursor)

    def on_resize(self) -> None:
        self._want()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._want()

    def _want(self) -> None:
        if self.total and self.missing_page() is not None:
            self.post_message(self.Wanting())

    def line_at(self, number: int, width: int) -> Content:
        index, second = divmod(number, _LINES_A_ROW)
        if index >= self.total:
            return Content()
        row, width = self.row(index), width - 2
        if row is None:
            return Content.styled("" if second else "  …", MUTED)
        if second:
            text = fitted(_detail(row, width), width).stylize_before(MUTED)
        else:
            text = spread(_heading(row, width), decision(row.document), width)
        here = index == self.cursor
        ticked = not second and row.document.id in self.selected
        text = Content.assemble(
            ("● ", KEY) if ticked else ("▎ " if here else "  ", "$primary"), text
        )
        if here:
            shade = (
                "block-cursor-background" if self.has_focus else "block-cursor-blurred-background"
            )
            return text.stylize_before(f"on ${shade}")
        return text


def _heading(row: HitRow, width: int) -> Content:
    """Without a title, a document goes by its opening words."""
    document = row.document
    if document.title.strip():
        return marked(document.title[:300].replace("\n", " "), row.title_spans).stylize_before(
            "bold"
        )
    return _passage(row, width) if len(document.text) < _SHORT else line(document.text)


def _detail(row: HitRow, width: int) -> Content:
    document = row.document
    more_to_show = len(document.text) >= _SHORT and row.snippet and row.snippet.highlights
    return _passage(row, width) if document.title.strip() or more_to_show else line(document.id)


def _passage(row: HitRow, width: int) -> Content:
    if row.snippet is None:
        return line(row.document.text)
    passage = marked(row.snippet.text, row.snippet.highlights)
    start, end = next(iter(row.snippet.highlights), (0, 0))
    if start <= _LEAD_IN or cell_len(row.snippet.text[:end]) < width:
        return passage
    space = row.snippet.text.find(" ", start - _LEAD_IN, start)
    return "…" + passage[space + 1 if space >= 0 else start - _LEAD_IN // 2 :]
