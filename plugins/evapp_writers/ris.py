"""RIS. Labels, and whatever else has no tag, go in notes that the reader understands."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import rispy

from evapp.api import Loss
from evapp.api.files import STATE_COLUMN

_TAGS = {name: tag for tag, name in rispy.TAG_KEY_MAPPING.items() if tag not in ("ID", "ER", "UK")}
_TAGS |= {"text": _TAGS.pop("abstract")}
_BARE_TAG = re.compile(r"[A-Z][A-Z0-9]")
_BEFORE_A_TAG = re.compile(r"\n(?=\ufeff?[A-Z].\s+-|TY)")
_PROSE = ("AB", "AD", "N1", "N2", "RN", "SN")
_NOTE = "evapp: "


class Ris:
    def write(
        self, rows: Iterable[dict[str, Any]], columns: Sequence[str], output: BinaryIO
    ) -> list[Loss]:
        for row in rows:
            lines = (f"{tag}  - {value}\r\n" for tag, value in _tagged(row))
            output.write("".join([*lines, "ER  - \r\n\r\n"]).encode())
        return []


def _tagged(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    rest = {name: value for name, value in row.items() if value not in (None, "")}
    if rest.get(STATE_COLUMN) != "skipped":  # The labels tell the other states apart.
        rest.pop(STATE_COLUMN, None)
    yield "TY", " ".join(str(rest.pop("type_of_reference", "GEN")).split())
    # A number in the ID tag is a reference manager's own, and is read back as a field.
    yield "ID", _written("ID", str(rest.pop("record_number", row["id"])))
    if "record_number" not in row and re.fullmatch(r"(?!\d+$)\S+", row["id"]):
        del rest["id"]
    for name, value in list(rest.items()):
        tag = _tag(name)
        items = value if isinstance(value, list) else [value]
        if tag and items and all(isinstance(item, str) for item in items):
            yield from ((tag, _written(tag, item).replace("\n", "\r\n")) for item in items)
            if name not in ("title", "text") or value == _written(tag, value):
                del rest[name]
    for name, value in rest.items():
        yield "N1", _NOTE + json.dumps({name: value}, ensure_ascii=False)


def _tag(name: str) -> str | None:
    # The reader keeps a vendor's own tags under their two letters.
    unknown = _BARE_TAG.fullmatch(name) and name not in rispy.TAG_KEY_MAPPING
    return name if unknown else _TAGS.get(name)


def _written(tag: str, text: str) -> str:
    """Keeps line breaks only in prose, and never before what would look like another tag."""
    lines = filter(None, map(str.strip, text.splitlines()))
    return _BEFORE_A_TAG.sub(" ", ("\n" if tag in _PROSE else " ").join(lines))
