"""How values are spelled in a table's cells, so that what is written reads back the same."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import partial

# Leading apostrophes are part of the pattern so that guarding can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_LABEL_SEPARATORS = re.compile(r"[|;；]")


def guard(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def join_labels(labels: Sequence[str] | None) -> str:
    """Labels between bars, or as a JSON list where that wouldn't read back."""
    if labels is None:
        return ""
    plain = "|".join(labels)
    if split_labels(plain) == list(labels):
        return plain
    return json.dumps(list(labels), ensure_ascii=False)


def split_labels(cell: str, separator: str | None = None) -> list | None:
    """The labels in a cell: None if it is blank. An empty `separator` splits nothing."""
    cell = cell.strip()
    if cell.startswith("[") and (listed := _parse_list(cell)) is not None:
        return listed
    cell = cell.replace("\N{NO-BREAK SPACE}", " ")
    if separator is None:
        parts = _LABEL_SEPARATORS.split(cell)
    else:
        parts = cell.split(separator) if separator else [cell]
    return [label for part in parts if (label := part.strip())] or None


def _parse_list(cell: str) -> list | None:
    """A list as JSON spells it, or as Python does: pandas writes those."""
    from ast import literal_eval

    # The label 1.10 isn't 1.1, but pandas writes 1 as 1.0.
    as_json = partial(json.loads, parse_float=lambda written: written.removesuffix(".0"))
    for parse in (as_json, literal_eval):
        try:
            value = parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list) else None
    return None
