"""JSON and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import orjson

from evapp.api import EvappError, InputFile, Problem, Row

# Python writes NaN for a missing value, though JSON has no such thing.
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


class JsonLines:
    def read(self, file: InputFile) -> Iterator[Row | Problem]:
        lines = file.lines()
        first = next(lines, "")
        if first.strip() in ("[", "{") or re.match(r"\s*\[\s*\{", first):
            yield from Json().parse(first + "".join(lines), file)
            return
        for number, line in enumerate(chain([first], lines), 1):
            if line.isspace():
                continue
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                if line := line.strip().lstrip("\ufeff"):
                    yield _read_leniently(line, number)
            else:
                yield (number, value) if type(value) is dict else _not_an_object(number)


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
                yield from (_row(value, None) for value in self._unwrap(item[1], file))
            else:
                yield _row({"text": item[1]} if isinstance(item[1], str) else item[1], item[0])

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
        if wrapper and all(isinstance(value, list) for value in wrapper.values()):
            rows = zip(*wrapper.values(), strict=True)
            return (dict(zip(wrapper, row, strict=True)) for row in rows)
        if not all(isinstance(value, dict) for value in wrapper.values()):
            return [wrapper]
        if not any(map(file.is_column, wrapper)):
            return ({"id": name, **record} for name, record in wrapper.items())
        # pandas writes a table column by column unless told otherwise.
        keys = dict.fromkeys(key for column in wrapper.values() for key in column)
        return ({name: column.get(key) for name, column in wrapper.items()} for key in keys)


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


def _read_leniently(line: str, number: int) -> Row | Problem:
    try:
        return _row(_LENIENT.decode(line.removesuffix(",")), number)
    except (ValueError, RecursionError) as error:
        return Problem(_invalid(error), line=number)


def _row(value: Any, line: int | None) -> Row | Problem:
    if not isinstance(value, dict):
        return _not_an_object(line)
    try:
        # Python's parser lets through what can't be stored, such as half of an emoji.
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        return Problem(f"It can't be stored: {error}.", line=line)
    return line, value


def _invalid(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"It isn't valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
    return "It is nested too deeply." if isinstance(error, RecursionError) else f"{error}."


def _not_an_object(line: int | None) -> Problem:
    return Problem('It isn\'t an object such as {"id": "1", "text": "..."}.', line=line)
