"""Reads documents that are already in memory: texts, dicts, records and data frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import orjson

from evapp.api import EvappError, Problem, Record
from evapp.api.files import STORED_INTEGERS, rows_of
from evapp.ingest.columns import find_columns, is_column
from evapp.ingest.file_records import mark
from evapp.ingest.options import ReadOptions
from evapp.ingest.rows import RowReader
from evapp.ingest.values import as_labels, as_name

_AS_JSON = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY


def read_objects(objects: Any, options: ReadOptions, need_text: bool) -> Iterator[Record | Problem]:
    """A record's `line` is its place among the objects, from 1."""
    if hasattr(objects, "columns") and hasattr(objects, "itertuples"):
        objects = _frame_rows(objects)
    elif isinstance(objects, Mapping):
        objects = _dict_rows(objects, options, need_text)
    elif isinstance(objects, Record):
        objects = [objects]
    return mark(_read(objects, options, need_text), options.id_prefix)


def _read(objects: Iterable, options: ReadOptions, need_text: bool) -> Iterator[Record | Problem]:
    mappings = RowReader(None, options, need_text)
    canonical = RowReader(None, ReadOptions(), need_text)
    for is_mapping, run in groupby(
        enumerate(objects, 1), lambda pair: isinstance(pair[1], Mapping)
    ):
        if is_mapping:
            yield from mappings.read(_row(line, dict(item)) for line, item in run)
            continue
        for line, item in run:
            if isinstance(item, Record):
                yield _checked(item, item.line or line)
            elif isinstance(item, str):
                yield from canonical.read(iter([_row(line, {"text": item})]))
            else:
                reason = f"It is {type(item).__name__}, not a text, a dict or a Record."
                yield Problem(reason, line=line)


def _checked(record: Record, line: int) -> Record | Problem:
    """Its id, labels and fields may be written in any way that a dict's may."""
    try:
        id, labels, fields = _as_json([record.id, record.labels, record.fields])
        id = None if id is None else as_name(id, "id")
        return replace(record, id=id, labels=as_labels(labels, ""), fields=fields, line=line)
    except ValueError as error:
        return Problem(str(error), line=line)


def _row(line: int, values: dict) -> tuple[int, dict[str, Any]] | Problem:
    try:
        return line, _as_json(values)
    except ValueError as error:
        return Problem(str(error), line=line)


def _as_json(value: Any) -> Any:
    """Through JSON, so that what is stored is what a file would have given. NaN becomes null."""
    with suppress(orjson.JSONEncodeError):
        return orjson.loads(orjson.dumps(value, _plain, _AS_JSON))
    try:
        return orjson.loads(orjson.dumps(_storable(value), _plain, _AS_JSON))
    except (orjson.JSONEncodeError, RecursionError) as error:
        raise ValueError(f"It can't be stored: {error}.") from error


def _storable(value: Any) -> Any:
    """Without what orjson refuses: long whole numbers, and NumPy's missing date."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_storable, value))
    if type(value).__name__ == "datetime64" and str(value) == "NaT":
        return None
    return str(value) if type(value) is int and value not in STORED_INTEGERS else value


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return _storable(sorted(value, key=str))
    if hasattr(value, "tolist"):
        return _storable(value.tolist())
    if isinstance(value, bytes):
        raise TypeError
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _dict_rows(given: Mapping, options: ReadOptions, need_text: bool) -> Iterable[dict]:
    """A dict by itself is one record, or a table in any shape that a JSON file may have."""
    table = {name: _as_column(value) for name, value in given.items()}
    with suppress(EvappError):
        roles = find_columns(list(map(str, table)), options, need_text).roles
        main = [table.get(name) for name in roles["text"] + roles["id"]]
        if main and all(isinstance(column, list) for column in main):
            # As in a data frame, a single value beside the columns holds for every row.
            count = max(len(column or ()) for column in main)
            table = {k: v if isinstance(v, list) else [v] * count for k, v in table.items()}
    return rows_of(table, partial(is_column, options=options))


def _as_column(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    # A set has no order to match another column's, and a NumPy scalar has no dimensions.
    single = isinstance(value, str | bytes | set | frozenset) or getattr(value, "ndim", 1) == 0
    return list(value) if isinstance(value, Iterable) and not single else value


def _frame_rows(frame: Any) -> Iterator[dict]:
    index = frame.index.name is not None
    names = [frame.index.name] * index + list(frame.columns)
    return (dict(zip(names, row, strict=True)) for row in frame.itertuples(index, name=None))
