"""JSON and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import orjson

from evapp.api import EvappError, InputFile, Problem, Row
from evapp.api.files import rows_of
from evapp_readers import numbers

# Python writes NaN for a missing value, though JSON has no such thing.
_LENIENT = json.JSONDecoder(
    parse_float=numbers.parse_float,
    parse_int=numbers.parse_int,
    parse_constant=lambda written: None if written == "NaN" else written,
    strict=False,
)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


class JsonLines:
    def read(self, file: InputFile) -> Iterator[Row | Problem]:
        lines = file.lines()
        start = _first_two(lines)
        if start and _is_whole_json(start[0], alone=not "".join(start[1:]).strip(), file=file):
            yield from Json().parse("".join(chain(start, lines)), file)
            return
        for number, line in enumerate(chain(start, lines), 1):
            try:
                value = orjson.loads(line)
                # orjson is the fast way, but makes floats of 1.10 and of long whole numbers.
                if type(value) is dict and numbers.are_as_written(value, line):
                    yield number, value
                    continue
            except (orjson.JSONDecodeError, RecursionError):
                pass
            if line := line.strip().lstrip("\ufeff"):
                yield _read_leniently(line, number, file)


@dataclass
class Json:
    key: str = ""

    def read(self, file: InputFile) -> Iterator[Row | Problem]:
        return self.parse(file.text(), file)

    def parse(self, text: str, file: InputFile) -> Iterator[Row | Problem]:
        """A list of records, records one after another, or an object that holds them."""
        listed = text.lstrip().startswith("[")
        values = _values(text, text.index("[") + 1 if listed else 0, listed)
        for place, item in enumerate(values):
            if isinstance(item, Problem):
                yield item
            elif not listed and not place and self._is_wrapper(item[1], file):
                yield from (_row(value, None, file) for value in self._unwrap(item[1], file))
            else:
                line, value = item
                yield _row({"text": value} if isinstance(value, str) else value, line, file)

    def _is_wrapper(self, value: Any, file: InputFile) -> bool:
        if not isinstance(value, dict):
            return False
        named = [name for name in value if file.is_column(name) and isinstance(value[name], str)]
        return bool(self.key) or (len(named) < 2 and "text" not in named)

    def _unwrap(self, wrapper: dict[str, Any], file: InputFile) -> Iterable[Any]:
        lists = [
            name
            for name, value in wrapper.items()
            if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        if self.key in lists or (len(lists) == 1 and not self.key):
            file.report(f"records from '{self.key or lists[0]}'")
            return wrapper[self.key or lists[0]]
        if lists or self.key:
            listed = ", ".join(map(repr, lists)) or "none"
            raise EvappError(
                f"Choose its list of records with --reader-option key=NAME. It has: {listed}."
            )
        return rows_of(wrapper, file.is_column)


def _first_two(lines: Iterator[str]) -> list[str]:
    """The first line, and the rest as far as one that isn't blank."""
    start = list(islice(lines, 1))
    for line in lines:
        start.append(line)
        if not line.isspace():
            break
    return start


def _is_whole_json(first: str, alone: bool, file: InputFile) -> bool:
    """Whether a file that begins with this line is JSON, and not a record on each line."""
    if re.match(r"\s*(\[\s*\{|[\[{]\s*$)", first):
        return True
    if not alone:
        return False
    try:
        value = _LENIENT.decode(first)
    except (ValueError, RecursionError):
        return True
    return not isinstance(value, dict) or all(
        isinstance(value[name], list | dict) for name in value if file.is_column(name)
    )


def _values(text: str, start: int, listed: bool) -> Iterator[tuple[int, Any] | Problem]:
    """Each value with its line, which parsing the text whole wouldn't tell."""
    line, counted = 1, 0
    while (start := _BETWEEN_VALUES.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        if listed and text[start] == "]":
            if text[start + 1 :].strip():
                yield Problem("More follows the end of the list. Put it in the list.", line=line)
            return
        try:
            value, start = _LENIENT.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = f"{_invalid(error)} Nothing after it was read."
            yield Problem(reason, line=getattr(error, "lineno", line))
            return
        yield line, value
    if listed:
        yield Problem("The list is never closed: the file may have been cut short.", line=line)


def _read_leniently(line: str, number: int, file: InputFile) -> Row | Problem:
    try:
        return _row(_LENIENT.decode(line.removesuffix(",")), number, file)
    except (ValueError, RecursionError) as error:
        return Problem(_invalid(error), line=number)


def _row(value: Any, line: int | None, file: InputFile) -> Row | Problem:
    if not isinstance(value, dict):
        return Problem('It isn\'t an object such as {"id": "1", "text": "..."}.', line=line)
    try:
        # Python's parser lets through what can't be stored, such as half of an emoji.
        return line, numbers.settle(value, file.is_column)
    except orjson.JSONEncodeError as error:
        return Problem(f"It can't be stored: {error}.", line=line)


def _invalid(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"It isn't valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
    return "It is nested too deeply." if isinstance(error, RecursionError) else f"{error}."
