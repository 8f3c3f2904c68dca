"""CSV, TSV and their relatives."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from evapp.api import EvappError, InputFile, Problem, Row

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE_LINES = 50
_SAMPLE_WIDTH = 100_000
_MOST_LINES_READ_AGAIN = 2_000_000
_LONGEST_CELL = 50_000_000


@dataclass
class Delimited:
    delimiter: str = ""
    quotes: bool = True

    def read(self, file: InputFile) -> Iterator[Row | Problem]:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        lines = file.lines()
        sample = list(islice(lines, _SAMPLE_LINES))
        delimiter = "\t" if self.delimiter in ("tab", r"\t") else self.delimiter
        if sample and (hint := re.fullmatch(r'"?sep=(.)"?\s*', sample[0])):  # Excel's own.
            delimiter, sample[0] = delimiter or hint[1], "\n"
        if len(delimiter) > 1:
            raise EvappError(f"The delimiter must be one character or 'tab', not '{delimiter}'.")
        if not delimiter:
            delimiter = max(_DELIMITERS, key=lambda guess: _fit(sample, guess, file))
            if delimiter != ",":
                file.report(f"separated by {_DELIMITERS[delimiter]}")
        # In "id, text", the spaces are layout.
        first = "".join(sample[:1])
        padded = 0 < first.count(delimiter) == first.count(f"{delimiter} ")
        return self._rows(_Lines(chain(sample, lines)), delimiter, padded)

    def _rows(self, lines: _Lines, delimiter: str, padded: bool) -> Iterator[Row | Problem]:
        rows = csv.reader(
            lines,
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=padded,
            strict=True,
        )
        while True:
            number = lines.begin_row()
            try:
                yield number, next(rows)
            except StopIteration:
                return
            except csv.Error as error:
                yield Problem(_explain(error), line=number)
                lines.retry_after_first()


class _Lines:
    """Lines that can be read again, so that a stray quote costs one row and not the rest."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self._row: list[str] = []
        self._number = 1
        self._read_again = 0

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> str:
        self._row.append(self._again.popleft() if self._again else next(self._lines))
        if len(self._row[-1]) > _LONGEST_CELL:  # Its cells would take many times its memory.
            raise EvappError(
                f"It has a line of more than {_LONGEST_CELL:,} characters, "
                "and was read no further. Split that line."
            )
        return self._row[-1]

    def begin_row(self) -> int:
        self._number += len(self._row)
        self._row.clear()
        return self._number

    def retry_after_first(self) -> None:
        self._read_again += len(self._row) - 1
        if self._read_again > _MOST_LINES_READ_AGAIN:
            raise EvappError(
                f"It has too many stray quotes, and was read only to line {self._number}. "
                "If quote marks are just text in this file, use --reader-option quotes=false."
            )
        self._again.extendleft(reversed(self._row[1:]))
        del self._row[1:]


def _fit(sample: list[str], delimiter: str, file: InputFile) -> tuple[int, int]:
    """How well a delimiter fits: by the usual names that it uncovers, then by even rows."""
    beginnings = (line[:_SAMPLE_WIDTH] for line in sample)
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(beginnings, delimiter=delimiter, skipinitialspace=True))
    named = [count for row in rows if (count := sum(map(file.is_column, row)))]
    if named and rows[0] and len(rows[0]) == 1 and file.is_column(rows[0][0]) and max(named) == 1:
        return 1, 0  # A single column: whatever is in its cells, no delimiter is better.
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(named, default=0), max(widths.values(), default=0)


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"A cell has more than {_LONGEST_CELL:,} characters, or its quote is never closed."
    return (
        "A quote opens in this row and doesn't close at the end of a cell. "
        "Close it, or use --reader-option quotes=false if quote marks are just text in this file."
    )
