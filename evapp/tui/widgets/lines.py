"""A scrolling view that draws only the lines on the screen, however many there are."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache

from rich.segment import Segment
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.markup import parse_style
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

_LINES_KEPT = 300


class Lines(ScrollView):
    """Drawing is most of what a key costs, so lines and styles are worked out only once."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.auto_links = False
        self._drawn: LRUCache[Hashable, Strip] = LRUCache(_LINES_KEPT)
        self._parsed = cache(self._parse)
        self._width, self._base, self._theme = 1, Style(), ""

    @property
    def text_width(self) -> int:
        return max(self.scrollable_content_region.width, 1)

    def line_at(self, number: int, width: int) -> Content:
        """No wider than `width`."""
        raise NotImplementedError

    def set_line_count(self, count: int) -> None:
        self.virtual_size = Size(1, count)
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        look = self.text_width, self.visual_style, self.app.theme
        if look != (self._width, self._base, self._theme):
            self._width, self._base, self._theme = look
            self._drawn.clear()
            self._parsed.cache_clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        content = self.line_at(self.scroll_offset.y + y, self._width)
        key = content.plain, *content.spans
        if (strip := self._drawn.get(key)) is None:
            pieces = content.render(self._base, end="", parse_style=self._parsed)
            strip = Strip([Segment(text, style.rich_style) for text, style in pieces if text])
            strip = self._drawn[key] = strip.adjust_cell_length(self._width, self._base.rich_style)
        return strip

    def _parse(self, style: str | Style) -> Style:
        return parse_style(style, self.app.theme_variables) if isinstance(style, str) else style
