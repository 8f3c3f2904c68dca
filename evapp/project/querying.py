"""Verbs that select, count and group documents by a query. docs/searching.md has the language."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evapp.project.base import OneOrMore, Verbs, listed

if TYPE_CHECKING:
    from evapp.query.counts import Count
    from evapp.query.duplicates import Duplicates
    from evapp.query.selection import Page
    from evapp.search.snippets import Highlighter


class Querying(Verbs):
    def count(self, where: str = "") -> int:
        """How many documents match a query."""
        from evapp.query.selection import matching_rows

        return int(matching_rows(self._workspace, where).sum())

    def counts(self, by: OneOrMore, where: str = "") -> list[Count]:
        """Count by fields, "label", "predicted", "year", "month", "day" or "FIELD:month".

        A document with several labels or values counts once for each.
        """
        from evapp.query.counts import count_by
        from evapp.query.selection import selected

        with selected(self._workspace, where) as (columns, rows):
            return count_by(columns, rows, listed(by))

    def documents(self, where: str = "", offset: int = 0, limit: int = 50) -> Page:
        """Some of the documents that match a query, in the order that they were first added."""
        from evapp.query.selection import page_of

        return page_of(self._workspace, where, offset, limit)

    def fields(self) -> list[str]:
        """The fields that documents have, as a query spells them."""
        from evapp.query.field_index import Columns

        with self._workspace.reading() as snapshot:
            return Columns(self._workspace, snapshot).typed_names

    def unknown_fields(self, query: str) -> list[str]:
        """What looks like a filter in a query, but names no field and so is searched as text."""
        from evapp.query.suggestions import unknown_fields

        return unknown_fields(self._workspace, query)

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
        from evapp.query.duplicates import find_duplicates
        from evapp.query.selection import selected

        with selected(self._workspace, where) as (columns, rows):
            return find_duplicates(columns, rows, listed(by), similarity, limit)

    def suggest(self, query: str) -> str | None:
        """The query with misspelled words, fields and labels mended, or None if it has none."""
        from evapp.query.suggestions import suggest

        return suggest(self._workspace, query)

    def highlighter(self, query: str) -> Highlighter:
        """Its `find(text)` gives the matches, and `snippet(text, pages)` the best passage."""
        from evapp.search.snippets import Highlighter

        return Highlighter(self._workspace, query)
