"""Verbs that rank documents: for a query, or by their likeness to one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from evapp.project.base import OneOrMore, Verbs, listed

if TYPE_CHECKING:
    from evapp.search.plans import Rankers
    from evapp.search.searcher import Hit


class Searching(Verbs):
    def search(
        self,
        query: str,
        k: int = 10,
        *,
        mode: str = "hybrid",
        using: str | None = None,
        rankers: Rankers = (),
        rerankers: OneOrMore = (),
        options: Mapping[str, Any] | None = None,
        where: str | None = None,
        offset: int = 0,
        explain: bool = False,
    ) -> list[Hit]:
        """The best k documents for a query, after the first `offset`.

        `mode` is "hybrid", "keyword" or "semantic", and `using` names a representation.
        `rankers`, by name or as a dict of weights, take the place of a mode; `rerankers` follow.
        A query that only filters lists the documents that pass, in order, with the score 0.
        """
        from evapp.search.plans import Choice, search_plan
        from evapp.search.searcher import Searcher

        choice = Choice(using, rankers, listed(rerankers), options)
        plan = search_plan(self._workspace.registry, mode, choice)
        return Searcher(self._workspace, plan, k, where, True, explain, offset).typed(query)

    def search_many(
        self,
        texts: Iterable[str],
        k: int = 10,
        *,
        mode: str = "hybrid",
        using: str | None = None,
        rankers: Rankers = (),
        rerankers: OneOrMore = (),
        options: Mapping[str, Any] | None = None,
        where: str | None = None,
        snippets: bool = False,
        explain: bool = False,
    ) -> Iterator[list[Hit]]:
        """The hits for each text, in order. Texts are plain words: no sign is an operator."""
        from evapp.search.plans import Choice, search_plan
        from evapp.search.searcher import Searcher

        choice = Choice(using, rankers, listed(rerankers), options)
        plan = search_plan(self._workspace.registry, mode, choice)
        searcher = Searcher(self._workspace, plan, k, where, snippets, explain)
        return searcher.plain([texts] if isinstance(texts, str) else texts)

    def read_queries(self, path: str | os.PathLike[str]) -> list[tuple[str, str]]:
        """The name and text of each record in a file, or of each line if it is plain text."""
        from evapp.search.queries import read_queries

        return read_queries(path, self._workspace.registry, self._workspace.monitor)

    def similar(
        self,
        id: str,
        k: int = 10,
        *,
        using: str | None = None,
        rankers: Rankers = (),
        rerankers: OneOrMore = (),
        options: Mapping[str, Any] | None = None,
        where: str | None = None,
        explain: bool = False,
    ) -> list[Hit]:
        """The k documents most like one, without itself; with `where`, of those that match it."""
        how: Any = {"using": using, "rankers": rankers, "rerankers": rerankers, "options": options}
        (hits,) = self.similar_many(id, k, where=where, snippets=True, explain=explain, **how)
        return hits

    def similar_many(
        self,
        ids: OneOrMore,
        k: int = 10,
        *,
        using: str | None = None,
        rankers: Rankers = (),
        rerankers: OneOrMore = (),
        options: Mapping[str, Any] | None = None,
        where: str | None = None,
        snippets: bool = False,
        explain: bool = False,
    ) -> Iterator[list[Hit]]:
        """As `similar` for each id, in order, and faster than asking one by one."""
        from evapp.search.plans import Choice, similar_plan
        from evapp.search.searcher import Searcher

        asked = listed(ids)
        self._keys(asked)  # A wrong id should fail before any result is given.
        choice = Choice(using, rankers, listed(rerankers), options)
        plan = similar_plan(self._workspace.registry, choice)
        return Searcher(self._workspace, plan, k, where, snippets, explain).like(asked)
