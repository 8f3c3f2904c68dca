"""Forms made from what plugins declare: a component's options, and the formats to export in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Checkbox, Input, Select, Static

import evapp
from evapp import defaults
from evapp.api import Option, Trait, UsageError
from evapp.tui.backend import ComponentChoice, ExportRequest
from evapp.tui.content import MUTED, joined, line
from evapp.tui.dialogs.dialog import Form, Menu, Tick, buttons, field

Control = Input | Checkbox | Select[str]


def component_menu(kind: str, first: str) -> Menu:
    specs = evapp.plugins().specs(kind)
    return Menu(f"Which {kind}?", {spec.name: (spec.name, spec.summary) for spec in specs}, first)


class ComponentForm(Form[ComponentChoice]):
    AUTO_FOCUS = "#confirm"

    def __init__(self, action: str, kind: str, name: str, stored: Mapping[str, Any]) -> None:
        """`stored` has the options that the component was last used with."""
        super().__init__(f"{action} {name}")
        self._action, self._component = action, evapp.plugins().component(kind, name)
        spec = self._component.spec
        # A project keeps the text of a file option, not its path.
        self._controls = {
            option: _control(option, "" if option.file else stored.get(option.name, option.default))
            for option in spec.options
        }
        self._using: Select[str] | None = None
        if kind == "classifier" and Trait.DOCUMENTS not in spec.traits:
            names = [each.name for each in evapp.plugins().specs("representation")]
            self._using = _select(names, defaults.REPRESENTATION)
        self._help = Static(id="help")

    def compose_body(self) -> ComposeResult:
        yield Static(line(self._component.unavailable or self._component.spec.summary), id="about")
        with VerticalScroll(id="options", can_focus=False):
            if self._using:
                yield field("representation", self._using)
            for option, control in self._controls.items():
                yield field(option.name, control)
        yield self._help
        yield buttons(self._action)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        helps = (option.help for option, it in self._controls.items() if it is event.widget)
        self._help.update(line(next(helps, ""), MUTED))

    def submit(self) -> None:
        try:
            options = {
                option.name: option.parse(control.value)
                for option, control in self._controls.items()
                if control.value or not option.file
            }
        except UsageError as error:
            self._help.update(line(str(error), "$text-error"))
            return
        using = self._using.selection if self._using else None
        self.answer(ComponentChoice(self._component.spec.name, options, using))


def _select(names: Iterable[str], value: str) -> Select[str]:
    choices = [(line(name), name) for name in names]
    return Select(choices, value=value, allow_blank=False, compact=True)


def _control(option: Option, value: Any) -> Control:
    if isinstance(option.default, bool):
        return Tick("", value)
    if option.choices:
        return _select(dict.fromkeys([*option.choices, value]), value)
    return Input(str(value), "A file's path" * option.file, name=option.name, compact=True)


class ExportForm(Form[ExportRequest]):
    def __init__(self, corpus: str, where: str, can_predict: bool) -> None:
        super().__init__("Export")
        writers = evapp.plugins().specs("writer")
        self._endings = {spec.name: next(iter(spec.extensions), "") for spec in writers}
        choices = [(joined(line(s.name), line(s.summary, MUTED)), s.name) for s in writers]
        self._path = Input(f"{Path(corpus).name}-export.csv", compact=True)
        self._format = Select(choices, value=defaults.TABLE_WRITER, allow_blank=False, compact=True)
        self._where = Input(where, "All documents, or a query", compact=True)
        about = "For the unlabelled; trains first if need be" if can_predict else "Too few labels"
        self._predict = Tick(about, can_predict)
        self._predict.disabled = not can_predict

    def compose_body(self) -> ComposeResult:
        yield field("File", self._path)
        yield field("Format", self._format)
        yield field("Only", self._where)
        yield field("Predictions", self._predict)
        yield buttons("Export")

    @on(Input.Changed)
    def _follow_ending(self) -> None:
        self._format.value = self._format_of(self._path.value) or self._format.value

    @on(Select.Changed)
    def _follow_format(self) -> None:
        if (typed := self._format_of(self._path.value)) not in (None, self._format.value):
            stem = self._path.value.removesuffix(".gz").removesuffix(self._endings[typed or ""])
            self._path.value = stem + self._endings[str(self._format.value)]

    def _format_of(self, name: str) -> str | None:
        ending = Path(name.lower().removesuffix(".gz")).suffix
        return next((each for each, its in self._endings.items() if its and its == ending), None)

    def submit(self) -> None:
        if name := self._path.value.strip():
            format = self._format_of(name) or str(self._format.value)
            self.answer(ExportRequest(Path(name), format, self._where.value, self._predict.value))
