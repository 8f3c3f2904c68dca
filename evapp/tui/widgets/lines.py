"""A scrolling view that draws only the lines on the screen, however many there are."""

from __future__ import annotations

from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual


class Lines(ScrollView):
    ALLOW_SELECT = False

    @property
    def text_width(self) -> int:
        return max(self.scrollable_content_region.width, 1)

    def line_at(self, number: int) -> Content:
        raise NotImplementedError

    def set_line_count(self, count: int) -> None:
        self.virtual_size = Size(1, count)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width = self.text_width
        content = self.line_at(self.scroll_offset.y + y)
        if not content:
            return Strip.blank(width, self.rich_style)
        return Visual.to_strips(self, content, width, 1, self.visual_style, pad=True)[0]
