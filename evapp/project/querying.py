"""Verbs that select, count and group documents by a query. docs/searching.md has the language."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from evapp.api import UsageError
from evapp.labels.document import Document, with_labels
from evapp.project.base import OneOrMore, Verbs, listed

if TYPE_CHECKING:
    from evapp.query.field_index import Columns
    from evapp.search.snippets import Highlighter


@dataclass(frozen=True)
class Page:
    documents: list[Document]
    total: int
    """How many documents match, on all pages together."""


@dataclass(frozen=True)
class Count:
    values: tuple[str | None, ...]
    """One for each thing counted by. None stands for documents that have no value."""
    documents: int


@dataclass(frozen=True)
class Duplicates:
    groups: list[list[str]]
    """The ids in each of the groups asked for: the largest group first, its oldest id first."""
    total_groups: int
    copies: int
    """How many documents would go if each group kept only its first."""
    compared: int


class Querying(Verbs):
    def count(self, where: str = "") -> int:
        """How many documents match a query."""
        with self._selecting(where) as (_, rows):
            return len(rows)

    def counts(self, by: OneOrMore, where: str = "") -> list[Count]:
        """Count by fields, "label", "predicted", "year", "month", "day" or "FIELD:month".

        A document with several labels or values counts once for each.
        """
        from evapp.query.counts import count_by

        if not (names := listed(by)):
            raise UsageError("Name something to count by, such as a field, label or month.")
        with self._selecting(where) as (columns, rows):
            return [Count(*each) for each in count_by(columns, rows, names)]

    def documents(self, where: str = "", offset: int = 0, limit: int = 50) -> Page:
        """Some of the documents that match a query, in the order that they were first added."""
        if offset < 0 or limit < 0:
            raise UsageError("The offset and the limit can't be negative.")
        with self._selecting(where) as (columns, rows):
            snapshot = columns.snapshot
            shown = rows[np.argsort(snapshot.keys[rows], kind="stable")[offset : offset + limit]]
            return Page(
                with_labels(
                    self._workspace.db, self._workspace.corpus().id, snapshot.documents(shown)
                ),
                len(rows),
            )

    def fields(self) -> list[str]:
        """The fields that documents have, as a query spells them."""
        from evapp.query.field_index import typed_name

        with self._selecting("") as (columns, _):
            return list(dict.fromkeys(map(typed_name, columns.names)))

    def unknown_fields(self, query: str) -> list[str]:
        """What looks like a filter in a query, but names no field and so is searched as text."""
        from evapp.query.selection import Matcher
        from evapp.query.syntax import Words, field_name, leaves

        with self._workspace.reading() as snapshot:
            parts = leaves(Matcher(self._workspace, snapshot).parse(query))
        bare = [part.text for part in parts if isinstance(part, Words) and not part.quoted]
        return [name for text in bare if "://" not in text and (name := field_name(text))]

    def duplicates(
        self,
        by: OneOrMore = "text",
        where: str = "",
        similarity: float | None = None,
        limit: int | None = None,
    ) -> Duplicates:
        """Group copies by nearly equal "text", or by equal "title", "doi" or any other field.

        `similarity` is the share of word pairs that texts must have in common; by default 0.7.
        """
        from evapp.corpus.near_duplicates import SIMILARITY
        from evapp.query.duplicates import find_copies

        if similarity is not None and not 0.5 <= similarity <= 1:
            raise UsageError(f"The similarity must be from 0.5 to 1, not {similarity}.")
        with self._selecting(where) as (columns, rows):
            groups = find_copies(columns, rows, listed(by), similarity or SIMILARITY)
            shown = groups[:limit]
            ids = iter(columns.snapshot.ids(np.concatenate(shown)) if shown else ())
            named = [list(islice(ids, len(group))) for group in shown]
            return Duplicates(named, len(groups), sum(map(len, groups)) - len(groups), len(rows))

    def suggest(self, query: str) -> str | None:
        """The query with misspelled words, fields and labels mended, or None if it has none."""
        from evapp.query.suggestions import suggest

        return suggest(self._workspace, query)

    def highlighter(self, query: str) -> Highlighter:
        """Its `find(text)` gives the matches, and `snippet(text, pages)` the best passage."""
        from evapp.search.snippets import Highlighter

        return Highlighter(self._workspace, query)

    @contextmanager
    def _selecting(self, where: str) -> Iterator[tuple[Columns, np.ndarray]]:
        from evapp.query.field_index import Columns
        from evapp.query.selection import matching_rows

        with self._workspace.reading() as snapshot:
            rows = np.flatnonzero(matching_rows(self._workspace, where))
            yield Columns(self._workspace, snapshot), rows
