"""Reads one aspect of many documents at once, for filters and counts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import orjson

from evapp.store import documents
from evapp.store.database import Database

# What every document has, which a query can name as if it were a field.
BUILT_IN = {
    "id": "d.id",
    "title": "title",
    "source": "(SELECT path FROM sources WHERE id = source)",
}


def read(db: Database, keys: Sequence[int]) -> list[dict[str, Any]]:
    """Each document's fields."""
    stored = documents.columns(db, "coalesce(fields, '{}')", keys)
    return orjson.loads(f"[{','.join(fields for (fields,) in stored)}]")


def built_in(db: Database, name: str, keys: Sequence[int]) -> list[str | None]:
    return [value for (value,) in documents.columns(db, BUILT_IN[name], keys)]
