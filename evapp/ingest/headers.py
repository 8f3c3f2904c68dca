"""Turns a table's cells into values by name: finds the header, and checks each row against it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from evapp.api import EvappError, Problem
from evapp.api.cells import unguard
from evapp.ingest import limits
from evapp.ingest.input_file import OpenFile

_HEADER_WITHIN = 30


def name_cells(items: Iterator[Any], file: OpenFile) -> tuple[list[str], Iterator[Any]]:
    """The columns' names, and the rows below them as named values. Problems pass through."""
    items = _filled(items)
    start = list(islice(items, _HEADER_WITHIN))
    rows = [item for item in start if not isinstance(item, Problem)]
    header_line, header = 0, []
    if not file.options.header:
        width = max((len(cells) for _, cells in rows), default=0)
        header = [str(number + 1) for number in range(width)]
    elif rows:
        header_line, header = _find_header(rows, file)
    names = _names(header)
    return names, (
        item if isinstance(item, Problem) else _name(item[0], item[1], names)
        for item in chain(start, items)
        # Files that were joined end to end repeat their header.
        if isinstance(item, Problem) or (item[0] > header_line and item[1] != header)
    )


def _filled(items: Iterator[Any]) -> Iterator[Any]:
    for item in items:
        if not isinstance(item, Problem) and len(item[1]) > limits.COLUMNS:
            yield Problem(f"It has more than {limits.COLUMNS:,} cells.", line=item[0])
        elif isinstance(item, Problem) or any(map(str.strip, item[1])):
            yield item


def _find_header(rows: list[tuple[int, list[str]]], file: OpenFile) -> tuple[int, list[str]]:
    """The row with the most usual names, among those that could only be a title or a header."""
    widths = [sum(1 for cell in cells if cell.strip()) for _, cells in rows]
    known = [sum(map(file.is_column, cells)) for _, cells in rows]
    usual = Counter(widths).most_common(1)[0][0]
    wide = next(place for place, width in enumerate(widths) if width >= usual)
    named = [
        place
        for place, count in enumerate(known)
        if count and (place <= wide or count == widths[place] > 1)
    ]
    place = max(named, key=lambda place: min(known[place], 2), default=wide)
    line, header = rows[place]
    if place:
        file.report(f"header on line {line}, and the lines above it passed over")
    if not known[place] and len(rows) == 1:
        raise EvappError("It has one row, with no usual column name. If that is data: --no-header.")
    return line, header


def _names(header: list[str]) -> list[str]:
    names: list[str] = []
    seen: Counter[str] = Counter()
    for number, cell in enumerate(header, 1):
        # A broken byte in a name would count against every row.
        name = unguard(cell).replace("\ufffd", "").strip() or f"column_{number}"
        # Spaces keep a repeated name distinct, yet as usual a name as the first: so, ambiguous.
        names.append(name + " " * seen[name])
        seen[name] += 1
    return names


def _name(line: int, cells: list[str], names: list[str]) -> tuple[int, dict[str, str]] | Problem:
    if len(cells) > len(names) and any(map(str.strip, cells[len(names) :])):
        reason = (
            f"It has {len(cells)} cells, but the header has {len(names)}. "
            "Put quotes around a cell that holds the separator."
        )
        return Problem(reason, line=line)
    return line, dict(zip(names, map(unguard, cells), strict=False))
