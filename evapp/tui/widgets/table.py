"""A table that is filled all at once, and never reads its cells as markup."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual.widgets import DataTable

from evapp.tui.content import cell

Item = TypeVar("Item")
Cell = str | float | Text

_WIDEST_CELL = 70


class Table(DataTable[Text], Generic[Item]):
    """Each row stands for an item."""

    def __init__(self, id: str, title: str = "") -> None:
        classes = "panel" if title else ""
        super().__init__(id=id, classes=classes, cursor_type="row")
        self.cursor_foreground_priority = "renderable"
        self.border_title = title
        self._items: list[Item] = []

    @property
    def current(self) -> Item | None:
        return self._items[self.cursor_row] if self._items else None

    def place_of(self, item: Item) -> int:
        return self._items.index(item) if item in self._items else 0

    def fill(self, columns: Sequence[Cell], rows: Iterable[tuple[Item, Sequence[Cell]]]) -> None:
        """The cursor stays where it was."""
        pairs, cursor = list(rows), self.cursor_coordinate
        self._items = [item for item, _ in pairs]
        self.clear(columns=True)
        body = [list(map(_as_text, cells)) for _, cells in pairs]
        # DataTable measures cells only once it is idle, and keeps whatever it drew before that.
        for heading, *cells in zip(map(_as_text, columns), *body, strict=True):
            self.add_column(heading, width=max(text.cell_len for text in (heading, *cells)))
        self.add_rows(body)
        self.move_cursor(row=cursor.row, column=cursor.column)


def _as_text(value: Cell) -> Text:
    return value if isinstance(value, Text) else cell(value, _WIDEST_CELL)
