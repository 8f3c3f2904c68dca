"""Type-ahead lists: of labels, and of files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList

from evapp.tui.content import KEY, MUTED, joined, line, spread
from evapp.tui.dialogs.dialog import Answer, Dialog

if TYPE_CHECKING:
    from evapp.labels.taxonomy import LabelInfo

_MOST_SHOWN = 200
_ROW_WIDTH = 62


class Chooser(Dialog[Answer]):
    """The box keeps the focus, and the arrow keys move in the list below it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move('cursor_down')", show=False),
        Binding("up", "move('cursor_up')", show=False),
        Binding("pagedown", "move('page_down')", show=False),
        Binding("pageup", "move('page_up')", show=False),
    ]
    HINT = "↑↓ move · enter choose · esc cancel"

    def __init__(self, heading: str, placeholder: str, value: str = "") -> None:
        super().__init__(heading)
        self.box = Input(value, placeholder, compact=True, select_on_focus=False)
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._values: list[Answer] = []
        self._listed_for: str | None = None

    def compose_body(self) -> ComposeResult:
        yield self.box
        yield self._list

    def options(self, typed: str) -> Iterator[tuple[Content, Answer]]:
        raise NotImplementedError

    def chosen(self, value: Answer) -> None:
        self.answer(value)

    def on_mount(self) -> None:
        self.fill()

    @on(Input.Changed)
    def _typed(self) -> None:
        if self.box.value != self._listed_for:
            self.fill()

    def fill(self) -> None:
        self._listed_for = self.box.value
        options = list(islice(self.options(self.box.value), _MOST_SHOWN))
        self._values = [value for _, value in options]
        self._list.set_options([prompt for prompt, _ in options])
        self._list.highlighted = 0

    @property
    def highlighted(self) -> Answer | None:
        self._typed()
        place = self._list.highlighted
        return self._values[place] if self._values and place is not None else None

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _choose(self) -> None:
        if (value := self.highlighted) is not None:
            self.chosen(value)

    async def action_move(self, how: str) -> None:
        await self._list.run_action(how)


class ChooseLabel(Chooser[str]):
    def __init__(self, heading: str, labels: Sequence[LabelInfo], *, new: bool = True) -> None:
        super().__init__(heading, "Type to find a label" + ", or to make a new one" * new)
        self.labels, self._new = labels, new

    def options(self, typed: str) -> Iterator[tuple[Content, str]]:
        typed = typed.strip()
        found = _ranked(self.labels, typed)
        offer_new = self._new and typed and all(label.name != typed for label in found)
        for label in found[: _MOST_SHOWN - 1]:
            name = joined(line(label.name), line(label.description, MUTED))
            yield spread(name, line(f"{label.documents:,}", MUTED), _ROW_WIDTH), label.name
        if offer_new:
            yield Content.assemble(("+ New label ", KEY), line(typed)), typed


def _ranked(labels: Sequence[LabelInfo], typed: str) -> list[LabelInfo]:
    """Those that hold every word: the name itself, then names that start so, then the most used."""
    wanted = typed.casefold()
    words = wanted.split()

    def holds(label: LabelInfo) -> bool:
        text = f"{label.name} {label.description}".casefold()
        return all(word in text for word in words)

    def distance(label: LabelInfo) -> tuple[int, ...]:
        name = label.name.casefold()
        return label.name != typed, name != wanted, not name.startswith(wanted), -label.documents

    return sorted(filter(holds, labels), key=distance)


class ChoosePath(Chooser[Path]):
    """Choosing a folder opens it. Its first row then stands for the whole of it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", show=False, priority=True)]
    HINT = "↑↓ move · tab complete · enter choose · esc cancel"

    def __init__(self) -> None:
        super().__init__("Add a file or a folder", "Type or paste a path, or choose below")
        self._folder = Path()

    def options(self, typed: str) -> Iterator[tuple[Content, Path]]:
        # Dropping a file on a terminal pastes its path in quotes.
        folder, start = os.path.split(typed.strip().strip("'\""))
        try:
            self._folder = Path(folder).expanduser()
            with os.scandir(self._folder) as scan:
                entries = [entry for entry in scan if _is_offered(entry.name, start)]
        except (OSError, RuntimeError, ValueError):
            return
        entries.sort(key=lambda it: (it.name != start, not os.path.isdir(it), it.name.casefold()))  # noqa: PTH112
        if not start:
            whole = f"Everything in {self._folder.resolve().name}{os.sep}"
            yield line(whole, KEY), self._folder
            yield line(f"..{os.sep}", "$text-primary"), self._folder.resolve().parent
        for entry in entries:
            yield _entry_row(entry), self._folder / entry.name

    def chosen(self, value: Path) -> None:
        if value.is_dir() and value != self._folder:
            self._type(value)
        else:
            self.answer(value)

    def action_complete(self) -> None:
        if path := self.highlighted:
            self._type(path)

    def _type(self, path: Path) -> None:
        self.box.value = str(path).rstrip(os.sep) + os.sep * path.is_dir()
        self.box.cursor_position = len(self.box.value)


def _is_offered(name: str, typed: str) -> bool:
    hidden = name.startswith(".") and not typed.startswith(".")
    return not hidden and typed.casefold() in name.casefold()


def _entry_row(entry: os.DirEntry[str]) -> Content:
    from rich.filesize import decimal

    try:
        if entry.is_dir():
            return line(entry.name + os.sep, "$text-primary")
        return spread(line(entry.name), line(decimal(entry.stat().st_size), MUTED), _ROW_WIDTH)
    except OSError:
        return line(entry.name, MUTED)
