"""Reads a field's text as a number or a date. A date is the integer YYYYMMDDhhmmss."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

NO_DATE = -1

# A float can't tell longer whole numbers apart, so those stay text.
_NUMBER = re.compile(
    r"[-+]?(?:(?:\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(?:\.\d*)?|\.\d+)(?:e[-+]\d\d?)?", re.IGNORECASE
)
_TIME = r"(?:[T ] ?(\d\d?):(\d\d)(?::(\d\d))?(?: ?([AP])M)?|\s*$)"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/年](\d\d?)(?:[-/月](\d\d?))?[月日]?{_TIME}", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}),?{_TIME}", re.IGNORECASE)
_PERIOD = re.compile(r"\d{4}(?:[-/年月日T :]\d\d?){0,5}[-/年月日T :]?")


def number(text: str) -> float:
    """NaN unless the text is a number."""
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else math.nan


def dates(texts: Sequence[str]) -> np.ndarray:
    """Each text's date as it is written, whatever its time zone, or NO_DATE."""
    stamps = np.fromiter(map(_year_first, texts), np.int64, len(texts))
    rest = np.flatnonzero(stamps == NO_DATE).tolist()
    found = {place: match for place in rest if (match := _YEAR_LAST.match(texts[place]))}
    # 3/4/2026 is read only if the field's other dates show which part is the day.
    day_first, month_first = (
        any(int(each[part]) > 12 for each in found.values()) for part in (1, 2)
    )
    if day_first != month_first:
        for place, match in found.items():
            month, day = match.group(2, 1) if day_first else match.group(1, 2)
            stamps[place] = _stamp(match[3], month, day, *match.groups()[3:])
    return stamps


def period(text: str) -> tuple[int, int] | None:
    """The first and last moments of a year, month, day or time, as a query gives it."""
    if not _PERIOD.fullmatch(text):
        return None
    digits = "".join(part.zfill(2) for part in re.findall(r"\d+", text))
    return int(digits.ljust(14, "0")), int(digits.ljust(14, "9"))


def _year_first(text: str) -> int:
    match = _YEAR_FIRST.match(text)
    return _stamp(*match.groups()) if match else NO_DATE


def _stamp(year: str, month: str, day: str | None, *time: str | None) -> int:
    months, days = int(month), int(day or 1)
    if not (1 <= months <= 12 and 1 <= days <= 31):
        return NO_DATE
    hour, minute, second, half = time
    hours = int(hour or 0)
    if half:
        hours = hours % 12 + 12 * (half in "Pp")
    date = int(year) * 10_000 + months * 100 + days
    return date * 1_000_000 + hours * 10_000 + int(minute or 0) * 100 + int(second or 0)
