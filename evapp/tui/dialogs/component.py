"""Chooses a representation or a classifier. The form is made from its plugin's options."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Select, Static

import evapp
from evapp.api import Option, Spec, Trait, UsageError
from evapp.engine.representations import DEFAULT as DEFAULT_REPRESENTATION
from evapp.tui.dialogs.simple import Form, buttons, field
from evapp.tui.text import MUTED, line
from evapp.tui.verbs import Choice

Control = Input | Checkbox | Select[str]


class ComponentForm(Form[Choice]):
    AUTO_FOCUS = "#component"

    def __init__(
        self, action: str, kind: str, first: str, stored: Mapping[str, Mapping[str, Any]]
    ) -> None:
        """`stored` has the options that each component was last used with."""
        super().__init__(f"{action} a {kind}")
        self._action, self._kind, self._stored = action, kind, stored
        self._components = {each.spec.name: each for each in evapp.plugins().components(kind)}
        self._chooser = _select(self._components, first, id="component")
        self._using: Select[str] | None = None
        self._controls: dict[Option, Control] = {}
        self._about, self._help = Static(id="about"), Static(id="help")

    def compose_body(self) -> ComposeResult:
        yield field(self._kind.title(), self._chooser)
        yield self._about
        yield VerticalScroll(id="options", can_focus=False)
        yield self._help
        yield buttons(self._action)

    @on(Select.Changed, "#component")
    async def _show_options(self) -> None:
        component = self._components[str(self._chooser.value)]
        self._about.update(line(component.unavailable or component.spec.summary))
        self.query_one("#confirm").disabled = bool(component.unavailable)
        options = self.query_one("#options")
        await options.remove_children()
        await options.mount_all(self._fields(component.spec))

    def _fields(self, spec: Spec) -> Iterator[Widget]:
        stored = self._stored.get(spec.name, {})
        # A project keeps the text of a file option, not its path.
        self._controls = {
            option: _control(option, "" if option.file else stored.get(option.name, option.default))
            for option in spec.options
        }
        self._using = None
        if self._kind == "classifier" and Trait.DOCUMENTS not in spec.traits:
            names = [each.name for each in evapp.plugins().specs("representation")]
            self._using = _select(names, DEFAULT_REPRESENTATION)
            yield field("Representation", self._using)
        for option, control in self._controls.items():
            yield field(option.name, control)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        helps = (option.help for option, it in self._controls.items() if it is event.widget)
        self._help.update(line(next(helps, ""), MUTED))

    def submit(self) -> None:
        options = {}
        for option, control in self._controls.items():
            if option.file and not control.value:
                continue
            try:
                options[option.name] = option.parse(control.value)
            except UsageError as error:
                self._help.update(line(str(error), "$text-error"))
                return
        using = str(self._using.value) if self._using else None
        self.answer(Choice(str(self._chooser.value), options, using))


def _select(names: Iterable[str], value: str, id: str | None = None) -> Select[str]:
    choices = [(line(name), name) for name in names]
    return Select(choices, value=value, allow_blank=False, compact=True, id=id)


def _control(option: Option, value: Any) -> Control:
    id = f"option-{option.name}" if option.name.isascii() and option.name.isidentifier() else None
    if isinstance(option.default, bool):
        return Checkbox("", value, compact=True, id=id)
    if option.choices:
        return _select(dict.fromkeys([*option.choices, value]), value, id)
    return Input(str(value), "A file's path" * option.file, compact=True, id=id)
