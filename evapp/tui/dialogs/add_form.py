"""Shows how a file will be read, and lets a person choose its columns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Grid
from textual.content import Content
from textual.widgets import Checkbox, Input, Select, Static

from evapp.api import Record
from evapp.display import counted
from evapp.ingest.options import ReadOptions
from evapp.project import Project
from evapp.tui.background import latest
from evapp.tui.content import MUTED, cell, joined, line
from evapp.tui.dialogs.dialog import Form, Tick, buttons, field
from evapp.tui.executors import Executor
from evapp.tui.widgets.table import Table

if TYPE_CHECKING:
    from evapp.ingest.add import Preview

_ROLES = {"text": "Text", "more": "More text", "title": "Title", "id": "Id", "labels": "Labels"}
_ENCODINGS = ("utf-8", "gb18030", "big5", "shift_jis", "utf-16", "windows-1252")


@dataclass(frozen=True)
class Addition:
    corpus: str
    options: ReadOptions
    update: bool


class AddForm(Form[Addition]):
    AUTO_FOCUS = "#confirm"

    def __init__(self, path: Path, corpus: str, preview: Preview, reader: Executor) -> None:
        super().__init__(f"Add {path.resolve().name}")
        self._path, self.preview, self._reader = path, preview, reader
        self._options = ReadOptions()
        self._corpus = Input(corpus, compact=True, id="corpus")
        self._encoding = _select("encoding", _ENCODINGS, "found from the file")
        self._roles = {role: _select(f"role-{role}", (), "none") for role in _ROLES}
        self._folder_labels = Tick("are labels", id="folder-labels")
        self._header = Tick("names the columns", True, id="header")
        self._update = Tick("replaces its text")
        self._table: Table[Record] = Table("preview")
        self._table.can_focus = self._table.show_cursor = False
        self._remarks = Static(id="remarks")

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield self._remarks
        with Grid():
            if self.preview.columns:
                yield from (field(name, self._roles[role]) for role, name in _ROLES.items())
                yield field("First row", self._header)
                yield field("A known id", self._update)
            if self._path.is_dir():
                yield field("Subfolders", self._folder_labels)
            yield field("Encoding", self._encoding)
            yield field("To corpus", self._corpus)
        yield buttons("Add")

    def on_mount(self) -> None:
        self._offer_columns()
        self._draw()

    def _offer_columns(self) -> None:
        if not self._roles["text"].is_attached:
            return
        roles = self.preview.roles
        guessed = roles | {"more": roles.get("text", [])[1:]}
        with self.prevent(Select.Changed):
            for role, select in self._roles.items():
                select.set_options((line(name), name) for name in self.preview.columns)
                select.value = next(iter(guessed.get(role, ())), Select.NULL)

    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _changed(self, event: Select.Changed | Checkbox.Changed) -> None:
        before, chosen = self._options, {role: it.selection for role, it in self._roles.items()}
        # These change the columns' names, so the roles are guessed afresh.
        other_columns = event.control in (self._encoding, self._header)
        if event.control is self._folder_labels:
            self._options = replace(before, folder_labels=self._folder_labels.value)
        elif other_columns:
            self._options = ReadOptions(
                encoding=self._encoding.selection,
                header=self._header.value,
                folder_labels=before.folder_labels,
            )
        elif event.control is not self._update:
            self._options = replace(
                before,
                text_columns=list(filter(None, (chosen["text"], chosen["more"]))),
                title_column=chosen["title"] or "",
                id_column=chosen["id"] or "",
                label_columns=[chosen["labels"] or ""],
            )
        if self._options != before:
            self._read(other_columns)

    @latest
    async def _read(self, other_columns: bool) -> None:
        self.preview = await self._reader.run(Project.preview, self._path, self._options)
        if other_columns:
            self._offer_columns()
        self._draw()

    def _draw(self) -> None:
        preview = self.preview
        room = min(self.app.size.width, 120) - 14
        shares = {"id": 0.16, "title": 0.22, "labels": 0.16}
        columns = {
            name: int(share * room)
            for name, share in shares.items()
            if any(getattr(record, name) for record in preview.records)
        }
        columns["text"] = room - sum(columns.values())
        rows = [
            (record, [cell(_shown(record, name), width) for name, width in columns.items()])
            for record in preview.records
        ]
        self._table.fill(list(columns), rows)
        self._remarks.update(self._remark())
        self.query("#confirm").set(disabled=not preview.records)
        if not preview.records and preview.columns:
            self._roles["text"].focus()

    def _remark(self) -> Content:
        preview = self.preview
        if preview.columns and not preview.records and not preview.roles.get("text"):
            return line("Choose the column that holds the text.", "$text-warning")
        if preview.problems:
            return line(preview.problems[0].reason, "$text-warning")
        fields = dict.fromkeys(name for record in preview.records for name in record.fields)
        return joined(
            line(counted(preview.files, "file"), MUTED) if self._path.is_dir() else None,
            line(f"Kept as fields: {', '.join(fields)}", MUTED) if fields else None,
        )

    def submit(self) -> None:
        if self.preview.records:
            corpus = self._corpus.value.strip() or "default"
            self.answer(Addition(corpus, self._options, self._update.value))


def _select(id: str, names: Iterable[str], blank: str) -> Select[str]:
    return Select([(line(name), name) for name in names], prompt=blank, compact=True, id=id)


def _shown(record: Record, name: str) -> str:
    return ", ".join(record.labels or ()) if name == "labels" else getattr(record, name) or ""
