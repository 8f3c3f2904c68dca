"""Where to export, and what."""

from __future__ import annotations

from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Select

import evapp
from evapp import defaults
from evapp.tui.dialogs.simple import Form, Tick, buttons, field
from evapp.tui.text import MUTED, joined, line
from evapp.tui.verbs import Export


class ExportForm(Form[Export]):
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
            self.answer(Export(Path(name), format, self._where.value, self._predict.value))
