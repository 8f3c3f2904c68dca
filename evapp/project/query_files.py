"""Reads a file of queries."""

from __future__ import annotations

import os
from pathlib import Path

import orjson

from evapp import defaults
from evapp.api import EvappError, Problem
from evapp.corpus.workspace import Workspace

Query = tuple[str, str]
"""A query's name, which is its id or else its text, and its text."""


def read_queries(workspace: Workspace, path: str | os.PathLike[str]) -> list[Query]:
    path = Path(path)
    # Finding the reader plugins would be a quarter of the time that one search takes to run.
    if path.suffix == ".jsonl" and path.is_file() and (queries := _read_usual(path)):
        return queries
    from evapp.ingest import ReadOptions, read_records

    options = (
        ReadOptions(format=defaults.LINE_READER) if path.suffix.lower() == ".txt" else ReadOptions()
    )
    queries = []
    for record in read_records(path, workspace.registry, options, workspace.monitor):
        if isinstance(record, Problem):
            raise EvappError(f"{str(record).rstrip('.')}. Mend it, and search again.")
        queries.append((record.text if record.id is None else record.id, record.text))
    return queries


def _read_usual(path: Path) -> list[Query]:
    """The queries if every line has a string id and text. Otherwise, none."""
    try:
        records = list(map(orjson.loads, path.read_bytes().splitlines()))
        queries = [(record["id"], record["text"]) for record in records]
    except (ValueError, KeyError, TypeError):
        return []
    return queries if all(isinstance(part, str) for query in queries for part in query) else []
