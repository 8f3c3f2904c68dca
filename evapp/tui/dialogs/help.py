"""What the screen is for, and its keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from evapp.tui.dialogs.simple import Dialog
from evapp.tui.screens.page import Page
from evapp.tui.text import KEY, MUTED

_PALETTE = Binding("ctrl+p", "command_palette", "Commands", tooltip="Find any of these by name")


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q,enter", "cancel", show=False)]
    HINT = "↑↓ scroll · esc close"

    def __init__(self, page: Page, own: Sequence[Binding], shared: Sequence[Binding]) -> None:
        super().__init__("Help")
        self._about = page.ABOUT
        self._sections = {"On this screen": own, "Everywhere": [*shared, _PALETTE]}

    def compose_body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self._about)
            for heading, bindings in self._sections.items():
                yield Static(heading, classes="heading")
                yield Static(Content("\n").join(map(self._row, bindings)))

    def _row(self, binding: Binding) -> Content:
        key = self.app.get_key_display(binding)
        return Content.assemble(
            (f"{key:<7}", KEY), f"{binding.description:<16}", (binding.tooltip, MUTED)
        )
