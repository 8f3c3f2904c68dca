"""Reads JSON's numbers without altering them. One that can't be kept as a number is a string."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import orjson

from evapp.api.files import STORED_INTEGERS


class _Respelled:
    """A number such as 1.10, whose value a float keeps, but not its spelling."""

    def __init__(self, written: str) -> None:
        self.written = written


def parse_int(written: str) -> int | str:
    return number if len(written) <= 20 and (number := int(written)) in STORED_INTEGERS else written


def parse_float(written: str) -> float | str | _Respelled:
    number = float(written)
    if repr(number) == written:
        return number
    with suppress(InvalidOperation):
        if Decimal(repr(number)) == Decimal(written):
            return _Respelled(written)
    return written


def settle(row: dict[str, Any], is_column: Callable[[str], bool]) -> dict[str, Any]:
    """An id, a label or a text keeps its spelling, and a field stays a number."""
    with suppress(orjson.JSONEncodeError):
        orjson.dumps(row)
        return row
    named = {k: value for k, value in row.items() if is_column(k) and type(value) is not dict}
    as_numbers = orjson.dumps(row, lambda number: float(number.written))
    as_written = orjson.dumps(named, lambda number: number.written)
    return orjson.loads(as_numbers) | orjson.loads(as_written)


def are_as_written(values: dict[str, Any], line: str) -> bool:
    """Whether each float that was parsed from the line is surely spelled as it is there."""
    # This runs for every line, so strings are passed over first.
    for name, value in values.items():
        kind = type(value)
        if kind is str:
            continue
        if kind is float:
            parts, spelled = line.split(f'"{name}":'), repr(value)
            if len(parts) != 2 or not parts[1].lstrip().startswith((spelled + ",", spelled + "}")):
                return False
        elif kind is dict and not are_as_written(value, line):
            return False
        elif kind is list:
            for item in value:
                if type(item) is not str and not are_as_written({name: item}, line):
                    return False
    return True
