"""Excel workbooks."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice, starmap
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from evapp.api import EvappError, InputFile, Row
from evapp.api.files import parsing

_ROWS_TO_JUDGE_A_SHEET = 30


@dataclass
class Xlsx:
    sheet: str = ""

    def read(self, file: InputFile) -> Iterator[Row]:
        # openpyxl warns of each feature that it would drop on saving, and nothing is saved here.
        warnings.filterwarnings("ignore", module="openpyxl")
        with parsing():
            book = openpyxl.load_workbook(file.binary(), read_only=True, data_only=True)
        with closing(book):
            sheet = self._choose(book.worksheets, file)
            if len(book.worksheets) > 1:
                file.report(f"sheet '{sheet.title}', one of {len(book.worksheets)}")
            yield from enumerate(_rows(sheet), 1)

    def _choose(self, sheets: list[Any], file: InputFile) -> Any:
        if self.sheet:
            fitting = [sheet for sheet in sheets if sheet.title == self.sheet]
        else:
            visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
            fits = [_fit(sheet, file) for sheet in visible]
            fitting = [sheet for sheet, fit in zip(visible, fits, strict=True) if fit == max(fits)]
            if visible and max(fits) < 0:
                return visible[0]
        if len(fitting) != 1:
            names = ", ".join(repr(sheet.title) for sheet in sheets)
            raise EvappError(
                f"Choose a sheet with --reader-option sheet=NAME. Its sheets are: {names}."
            )
        return fitting[0]


def _fit(sheet: Any, file: InputFile) -> int:
    """How many usual names its header has, up to two; -1 if it is empty."""
    rows = (row for row in islice(_rows(sheet), _ROWS_TO_JUDGE_A_SHEET) if any(row))
    return min(2, max((sum(map(file.is_column, row)) for row in rows), default=-1))


def _rows(sheet: Any) -> Iterator[list[str]]:
    width = 0
    for row in _cells(sheet):
        width = max(width, len(row))
        yield [*starmap(_shown, row), *[""] * (width - len(row))] if row else []


def _cells(sheet: Any) -> Iterator[list[tuple[Any, str]]]:
    """Each cell's value and number format. openpyxl parses a sheet only as it is read."""
    with parsing():
        sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
        for row in sheet.iter_rows():
            yield [
                (cell.value, cell.number_format if cell.data_type == "n" else "") for cell in row
            ]


def _shown(value: Any, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float):
        # An id that shows as 007 may be the number 7 with the format 000.
        width = len(number_format) if re.fullmatch("0+", number_format) else 0
        return (str(value) if isinstance(value, int) else f"{value:.15g}").zfill(width)
    return str(value)
