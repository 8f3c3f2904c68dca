"""The frame of every dialog, and the small ones: confirm, ask, menu, report and help."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, OptionList, Static

from evapp.tui.content import KEY, MUTED, line, prose

Answer = TypeVar("Answer")
_PALETTE = Binding("ctrl+p", "command_palette", "Commands", tooltip="Find any of these by name")


class Dialog(ModalScreen[Answer | None]):
    """Escape answers None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Cancel")]
    AUTO_FOCUS = "*"
    HINT = "esc cancel"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title, frame.border_subtitle = line(self._heading), line(self.HINT)
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def answer(self, answer: Answer | None) -> None:
        # A second Enter may already be on its way when the first one closes the dialog.
        if self.is_active:
            self.dismiss(answer)

    @on(Button.Pressed, "#cancel")
    def action_cancel(self) -> None:
        self.answer(None)


class Form(Dialog[Answer]):
    """Enter in any box presses the main button."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]
    HINT = "tab next · enter confirm · esc cancel"

    @on(Input.Submitted)
    @on(Button.Pressed, "#confirm")
    def _confirmed(self) -> None:
        self.submit()

    def submit(self) -> None:
        raise NotImplementedError


class Tick(Checkbox):
    """Textual's own always draws its mark, and tells on from off only by colour."""

    def __init__(self, label: str, value: bool = False, id: str | None = None) -> None:
        super().__init__(label, value, id=id, compact=True)

    def render(self) -> Content:
        self.BUTTON_INNER = "✓" if self.value else " "
        return super().render()


def buttons(action: str) -> Horizontal:
    confirm = Button(action, "primary", id="confirm", compact=True)
    return Horizontal(confirm, Button("Cancel", id="cancel", compact=True), classes="buttons")


def field(name: str, widget: Widget) -> Horizontal:
    return Horizontal(Static(line(name), classes="name"), widget, classes="field")


class Confirm(Form[bool]):
    """Cancel has the focus, so that a stray Enter does no harm."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "press", show=False),
        Binding("n", "cancel", show=False),
        Binding("left,right", "app.focus_next", show=False),
    ]
    AUTO_FOCUS = "#cancel"
    HINT = "y yes · n no"

    def __init__(self, action: str, question: str) -> None:
        super().__init__(action)
        self._question = question

    def compose_body(self) -> ComposeResult:
        yield Static(prose(self._question))
        yield buttons(self._heading)

    def action_press(self) -> None:
        self.submit()

    def submit(self) -> None:
        self.answer(True)


class AskText(Form[str]):
    HINT = "enter confirm · esc cancel"

    def __init__(self, heading: str, value: str = "", placeholder: str = "") -> None:
        super().__init__(heading)
        self._box = Input(value, placeholder, compact=True)

    def compose_body(self) -> ComposeResult:
        yield self._box

    def submit(self) -> None:
        self.answer(self._box.value)


class Menu(Dialog[str]):
    """A few choices, each with a name and an explanation. Digits choose at once."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(str(number), f"pick({number - 1})", show=False) for number in range(1, 10)
    ]
    HINT = "↑↓ move · enter choose · esc cancel"

    def __init__(self, heading: str, choices: dict[str, tuple[str, str]], first: str = "") -> None:
        super().__init__(heading)
        self._choices, self._first = choices, first

    def compose_body(self) -> ComposeResult:
        width = max(cell_len(name) for name, _ in self._choices.values()) + 2
        rows = (
            Content.assemble(
                (f"{number} ", KEY),
                line(name).extend_right(width - cell_len(name)),
                line(about, MUTED),
            )
            for number, (name, about) in enumerate(self._choices.values(), 1)
        )
        menu = OptionList(*rows, compact=True)
        menu.highlighted = (
            list(self._choices).index(self._first) if self._first in self._choices else 0
        )
        yield menu

    @on(OptionList.OptionSelected)
    def _selected(self, event: OptionList.OptionSelected) -> None:
        self.action_pick(event.option_index)

    def action_pick(self, place: int) -> None:
        if place < len(self._choices):
            self.answer(list(self._choices)[place])


class Report(Dialog[None]):
    """More than a passing message can hold."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "cancel", show=False)]
    HINT = "esc close"

    def __init__(self, heading: str, text: str) -> None:
        super().__init__(heading)
        self._text = text

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(prose(self._text)))


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q,enter", "cancel", show=False)]
    HINT = "↑↓ scroll · esc close"

    def __init__(self, about: str, own: Sequence[Binding], shared: Sequence[Binding]) -> None:
        super().__init__("Help")
        self._about = about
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
