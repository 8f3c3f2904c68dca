"""Reads documents that are already in memory: texts, dicts, records and data frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import orjson

from evapp.api import Problem, Record
from evapp.intake.options import ReadOptions
from evapp.intake.reading import mark
from evapp.intake.rows import RowReader
from evapp.intake.values import as_labels, as_name

_AS_JSON = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY


def read_objects(objects: Any, options: ReadOptions, need_text: bool) -> Iterator[Record | Problem]:
    """A record's `line` is its place among the objects, from 1."""
    if hasattr(objects, "columns") and hasattr(objects, "itertuples"):
        objects = _frame_rows(objects)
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
    """Its id and labels may be written in any way that a dict's may."""
    labels = list(record.labels) if isinstance(record.labels, tuple) else record.labels
    try:
        id = None if record.id is None else as_name(record.id, "id")
        return replace(record, id=id, labels=as_labels(labels, ""), line=line)
    except ValueError as error:
        return Problem(str(error), line=line)


def _row(line: int, values: dict) -> tuple[int, dict[str, Any]] | Problem:
    """Through JSON, so that what is stored is what a file would have given. NaN becomes null."""
    try:
        return line, orjson.loads(orjson.dumps(values, _plain, _AS_JSON))
    except orjson.JSONEncodeError as error:
        return Problem(f"It can't be stored: {error}.", line=line)


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, bytes):
        raise TypeError
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _frame_rows(frame: Any) -> Iterator[dict]:
    index = frame.index.name is not None
    names = [frame.index.name] * index + list(frame.columns)
    return (dict(zip(names, row, strict=True)) for row in frame.itertuples(index, name=None))
