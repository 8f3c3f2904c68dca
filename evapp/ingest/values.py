"""Reads one value as text, an id, labels or a field. A bad one raises ValueError."""

from __future__ import annotations

from typing import Any

from evapp.api.cells import split_labels
from evapp.ingest import limits

_EXACT_FLOATS = 2**53
_SCALARS = frozenset((str, int, float, bool, type(None)))


def as_text(value: Any, role: str) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    return as_name(value, role)


def as_name(value: Any, role: str) -> str:
    """An id or a label, which is a string however it was written."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):
        if abs(value) >= _EXACT_FLOATS:
            raise ValueError(f"Its {role} is a number too long to keep exactly. Put it in quotes.")
        # A column of whole numbers with a gap in it comes out of pandas as floats.
        return str(value).removesuffix(".0")
    kind = "null" if value is None else "a list" if isinstance(value, list) else "an object"
    raise ValueError(f"Its {role} is {kind}. It should be a string.")


def as_labels(value: Any, separator: str | None) -> tuple[str, ...] | None:
    if isinstance(value, str):
        value = split_labels(value, separator)
    if value is None:
        return None
    if not isinstance(value, list):
        return (as_name(value, "label"),)
    names = [as_name(label, "label") for label in value]
    labels = tuple(dict.fromkeys(name for name in names if name.strip()))
    return labels if labels or not value else None


def as_pages(value: Any) -> tuple[int, ...]:
    if not isinstance(value, list) or not all(type(start) is int and start >= 0 for start in value):
        raise ValueError("Its evapp_pages should be a list of whole numbers.")
    return tuple(value)


def check_nesting(fields: dict[str, Any]) -> None:
    if _SCALARS.issuperset(map(type, fields.values())):  # Most records, and quickly.
        return
    level: list[Any] = [fields]
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise ValueError(f"Its fields are nested more than {limits.NESTING} deep. Flatten them.")
