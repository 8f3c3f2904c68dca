"""Reads one file, with its reader, into records. A failure ends that file alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from evapp import defaults
from evapp.api import Cancelled, EvappError, Problem, Record
from evapp.api.files import Content
from evapp.ingest import limits
from evapp.ingest.headers import name_cells
from evapp.ingest.input_file import OpenFile
from evapp.ingest.options import ReadOptions
from evapp.ingest.paths import Source
from evapp.ingest.rows import RowReader, too_long
from evapp.registry import Registry


class FileReading:
    """Iterate to read. Afterwards, `findings` has the guesses that were made."""

    def __init__(
        self, source: Source, registry: Registry, options: ReadOptions, need_text: bool
    ) -> None:
        self.source = source
        self.findings: list[str] = []
        self.doubts: list[str] = []
        self.rows: RowReader | None = None
        self.position: Callable[[], int] = lambda: 0
        self._registry = registry
        self._options = options
        self._need_text = need_text

    def __iter__(self) -> Iterator[Record | Problem]:
        try:
            with OpenFile(self.source.path, self._options) as file:
                self.findings = file.findings
                self.position = lambda: file.bytes_read
                for item in self._read(file):
                    yield self._check_decoding(item, file) if file.damaged else item
                if file.encoding and not file.encoding.lower().startswith(("utf-8", "ascii")):
                    file.findings.insert(0, f"decoded as {file.encoding}")
        except Cancelled:
            raise
        except (EvappError, MemoryError) as error:
            yield Problem(_explain(error), self.source.location)

    def _read(self, file: OpenFile) -> Iterator[Record | Problem]:
        name = self.source.format or self._recognise(file)
        # Besides raising, a reader may yield what can't be taken apart.
        with self._registry.blame("reader", name):
            yield from self._interpret(self._items(name, file), file)

    def _items(self, name: str, file: OpenFile) -> Iterator[Any]:
        """The rows before a failure are good, even those still held back to find the columns."""
        try:
            with self._registry.blame("reader", name):
                yield from self._create(name).read(file)
        except (EvappError, MemoryError) as error:
            yield Problem(_explain(error))

    def _interpret(self, items: Iterator[Any], file: OpenFile) -> Iterator[Record | Problem]:
        # What kind of reader this is shows in the first thing that isn't a problem.
        for first in items:
            if not isinstance(first, Problem):
                break
            yield Problem(first.reason, self.source.location, first.line)
        else:
            return
        if isinstance(first, Content):
            yield self._document(first)
        elif isinstance(first, tuple) and isinstance(first[-1], dict | list):
            yield from self._rows(chain([first], items), file, table=isinstance(first[1], list))
        else:
            raise TypeError(f"it yielded {first!r:.60}, not a Row, a Content or a Problem")

    def _rows(self, items: Iterator, file: OpenFile, table: bool) -> Iterator[Record | Problem]:
        header, items = name_cells(items, file) if table else ([], items)
        rows = self.rows = RowReader(self.source.location, self._options, self._need_text, header)
        yield from self._mark(rows.read(items))
        if rows.columns:
            self.doubts += rows.columns.doubts
            if any(found not in ([], [role]) for role, found in rows.columns.roles.items()):
                file.report(rows.columns.describe())
        if rows.declined:
            self.doubts.append("Records that were rejected or ignored in Prodigy have no label")
        if rows.empty:
            lines = ", ".join(map(str, rows.empty[:10])) + ", ..." * (len(rows.empty) > 10)
            self.doubts.append(f"Rows with no text count as empty documents. See line {lines}")

    def _create(self, name: str) -> Any:
        declared = {option.name for option in self._registry.spec("reader", name).options}
        given = {k: v for k, v in self._options.reader_options.items() if k in declared}
        return self._registry.create("reader", name, self._registry.options("reader", name, given))

    def _recognise(self, file: OpenFile) -> str:
        beginning = file.beginning()
        name = next(
            (n for n, sign in defaults.READER_SIGNATURES.items() if re.match(sign, beginning)), None
        )
        if name is None:
            cells = re.split(r"[,;\t|]", beginning.partition("\n")[0][:10_000])
            known = sum(file.is_column(cell.strip().strip('"')) for cell in cells)
            plain = defaults.TEXT_READER if self.source.location else defaults.LINE_READER
            is_table = known > 1 or (known and cells[0].strip() == "id")
            name = defaults.TABLE_READER if is_table else plain
        if self.source.location and name != defaults.TEXT_READER:
            file.report(f"read as {name}")
        return name

    def _document(self, content: Content) -> Record | Problem:
        source = self.source
        if not isinstance(content.text, str) or not isinstance(content.title, str):
            raise TypeError("it yielded a Content whose text or title isn't a string")
        if len(content.text) > limits.DOCUMENT_CHARACTERS:
            return Problem(too_long(), source.location)
        if source.location is None:
            return Record(content.text, None, content.title, None, content.fields, content.pages)
        return Record(
            content.text,
            self._options.id_prefix.replace("{file}", "") + source.name,
            content.title,
            (source.label,) if source.label else None,
            source.fields | content.fields,
            content.pages,
            source.location,
            whole_file=True,
        )

    def _mark(self, items: Iterator[Record | Problem]) -> Iterator[Record | Problem]:
        if not self._options.id_prefix and not self.source.label:
            return items
        prefix = self._options.id_prefix.replace("{file}", self.source.stem)
        return mark(items, prefix, self.source.label)

    def _check_decoding(self, item: Record | Problem, file: OpenFile) -> Record | Problem:
        if isinstance(item, Problem) or self._options.replace_undecodable:
            return item
        if "\ufffd" not in f"{item.id}{item.title}{item.text}{item.labels}{item.fields}":
            return item
        reason = (
            f"It has bytes that aren't {file.encoding}. Name the right --encoding, "
            "or keep the rest of it with --replace-undecodable."
        )
        return Problem(reason, item.source, item.line)


def mark(
    items: Iterator[Record | Problem], prefix: str, label: str | None = None
) -> Iterator[Record | Problem]:
    """Put a prefix before each id, and a label on each record that has none."""
    for item in items:
        if isinstance(item, Record):
            item.id = item.id and prefix + item.id
            if label and item.labels is None:
                item.labels = (label,)
        yield item


def _explain(error: EvappError | MemoryError) -> str:
    if isinstance(error, MemoryError):
        return "It needs too much memory to read. Split it."
    return str(error)
