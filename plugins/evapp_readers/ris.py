"""RIS, as bibliographic databases and reference managers export it."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import rispy

from evapp.api import EvappError, InputFile, Row
from evapp.api.files import parsing

# Vendors differ in the spaces around the hyphen.
_TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9]) {1,2}-(?: |$)")
_ITEM_ON_EACH_LINE = ("AU", "A1", "A2", "A3", "A4", "KW", "UR", "L1")
_NOTE = "evapp: "
_LONGEST_RECORD = 50_000_000
# rispy gathers unknown tags under the tag UK, and fails on a file that has one of that name.
_NAMES = {"?" if tag == "UK" else tag: name for tag, name in rispy.TAG_KEY_MAPPING.items()}


class _Parser(rispy.RisParser):
    UNKNOWN_TAG = "?"


class Ris:
    def read(self, file: InputFile) -> Iterator[Row]:
        parser = _Parser(mapping=_NAMES, enforce_list_tags=False, delimiter_tags_mapping={})
        found = False
        for number, lines in _records(file.lines()):
            found = True
            with parsing():
                (entry,) = parser.parse_lines(iter([*lines, "ER  - "]))
            yield number, _row(entry)
        if not found:
            raise EvappError("It has no line that begins 'TY  - ', so it isn't RIS.")


def _records(lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Each record's line, and its values one to a line: rispy drops a record that has no end."""
    start, size = 0, 0
    values: list[list[str]] = []
    for number, line in enumerate(lines, 1):
        match = _TAG.match(line.rstrip("\r\n"))
        tag, content = (match[1], line[match.end() :].strip()) if match else (None, line.strip())
        if tag in ("TY", "ER") and values:
            yield start, _joined(values)
            values = []
        if tag and tag != "ER":
            if not values:
                start, size = number, 0
                values = [] if tag == "TY" else [["TY", "GEN"]]
            values.append([tag, content])
        elif values and content and values[-1][0] in _ITEM_ON_EACH_LINE:
            values.append([values[-1][0], content])
        elif values and content:
            values[-1].append(content)
        if (size := size + len(line)) > _LONGEST_RECORD:
            raise EvappError(f"The record on line {start} is over {_LONGEST_RECORD:,} characters.")
    if values:
        yield start, _joined(values)


def _joined(values: list[list[str]]) -> list[str]:
    return [f"{tag}  - " + "\n".join(parts) for tag, *parts in values]


def _row(entry: dict[str, Any]) -> dict[str, Any]:
    entry |= entry.pop("unknown_tag", {})
    row = {
        "id": _take(entry, "id") or None,
        "title": _take(entry, "title", "primary_title"),
        "text": _take(entry, "abstract", "notes_abstract"),
        "labels": None,
    }
    noted = _take_note(entry)
    number = row["id"]
    if number and number.isdigit() and number != noted.get("id"):
        # Every library numbers its records from 1, so the number alone would clash.
        row["id"] = f"{number}-{zlib.crc32(str(row['title']).encode()):08x}"
        entry["record_number"] = number
    for name in ("title", "text"):
        # The note has the exact spacing, but a person may have edited the record since.
        if str(noted.get(name, "")).split() != str(row[name]).split():
            noted.pop(name, None)
    return row | entry | noted


def _take(entry: dict[str, Any], *names: str) -> str:
    value = next((entry.pop(name) for name in names if entry.get(name)), "")
    return "\n".join(value) if isinstance(value, list) else value


def _take_note(entry: dict[str, Any]) -> dict[str, Any]:
    """What an export put in notes because RIS has no tag for it."""
    noted: dict[str, Any] = {}
    for note in list(entry.get("notes", ())):
        with suppress(ValueError, TypeError, RecursionError):
            if note.startswith(_NOTE):
                noted |= json.loads(note.removeprefix(_NOTE))
                entry["notes"].remove(note)
    if entry.get("notes") == []:
        del entry["notes"]
    return noted
