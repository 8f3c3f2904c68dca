"""Verbs that rank documents: for a query, or by their likeness to one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from evapp.api import UsageError
from evapp.corpus.snapshot import Snapshot
from evapp.labels.document import Document, with_labels
from evapp.project.base import OneOrMore, Verbs, listed

if TYPE_CHECKING:
    from evapp.search.explanations import Explanation
    from evapp.search.ranking import Ranker
    from evapp.search.request import Request
    from evapp.search.similar import Likeness
    from evapp.search.snippets import Highlighter, Snippet
    from evapp.search.top import Ranking

# A batch shares the work of reading terms, and holds the documents still while it lasts.
_HITS_IN_A_BATCH = 50_000


@dataclass(slots=True)
class Hit:
    """A ranked document. Scores compare within one ranking only."""

    id: str
    score: float
    document: Document | None = None
    snippet: Snippet | None = None
    """Its best passage for the query. The batch verbs give this and `document` only if asked."""
    explanation: Explanation | None = None


class Searching(Verbs):
    def search(
        self,
        query: str,
        k: int = 10,
        *,
        mode: str = "hybrid",
        using: str | None = None,
        where: str | None = None,
        offset: int = 0,
        explain: bool = False,
    ) -> list[Hit]:
        """The best k documents for a query, after the first `offset`.

        `mode` is "hybrid", "keyword" or "semantic", and `using` names a representation.
        A query that only filters lists the documents that pass, in order, with the score 0.
        """
        from evapp.search.ranking import Ranker
        from evapp.search.request import interpret

        _check_page(k, offset)
        with self._workspace.reading_documents() as snapshot:
            ranker = Ranker(self._workspace, snapshot, mode, using)
            requests = self._narrowed([interpret(self._workspace, query)], where)
            (ranking,) = ranker.rank(requests, offset + k)
            page = ranking.take(slice(offset, None))
            (hits,) = _hits(snapshot, [page], ranker if explain else None)
            self._show(snapshot, page, hits, self._highlighter(query, plain=False))
            return hits

    def search_many(
        self,
        texts: Iterable[str],
        k: int = 10,
        *,
        mode: str = "hybrid",
        using: str | None = None,
        where: str | None = None,
        snippets: bool = False,
        explain: bool = False,
    ) -> Iterator[list[Hit]]:
        """The hits for each text, in order. Texts are plain words: no sign is an operator."""
        from evapp.search.ranking import Ranker
        from evapp.search.request import plain_requests

        for batch in _batches([texts] if isinstance(texts, str) else texts, k):
            with self._workspace.reading_documents() as snapshot:
                ranker = Ranker(self._workspace, snapshot, mode, using)
                requests = self._narrowed(plain_requests(self._workspace, batch), where)
                rankings = self._watched("Searching", ranker.rank(requests, k), len(batch))
                found = _hits(snapshot, rankings, ranker if explain else None)
                if snippets:
                    for text, ranking, hits in zip(batch, rankings, found, strict=True):
                        self._show(snapshot, ranking, hits, self._highlighter(text, plain=True))
            yield from found

    def read_queries(self, path: str | os.PathLike[str]) -> list[tuple[str, str]]:
        """The name and text of each record in a file, or of each line if it is plain text."""
        from evapp.project.query_files import read_queries

        return read_queries(self._workspace, path)

    def similar(
        self,
        id: str,
        k: int = 10,
        *,
        using: str | None = None,
        where: str | None = None,
        explain: bool = False,
    ) -> list[Hit]:
        """The k documents most like one, without itself; with `where`, of those that match it."""
        (hits,) = self.similar_many(id, k, using=using, where=where, snippets=True, explain=explain)
        return hits

    def similar_many(
        self,
        ids: OneOrMore,
        k: int = 10,
        *,
        using: str | None = None,
        where: str | None = None,
        snippets: bool = False,
        explain: bool = False,
    ) -> Iterator[list[Hit]]:
        """As `similar` for each id, in order, and faster than asking one by one."""
        from evapp.search.similar import Likeness

        asked = listed(ids)
        self._keys(asked)  # A wrong id should fail before any result is given.
        for batch in _batches(asked, k):
            with self._workspace.reading_documents() as snapshot:
                likeness = Likeness(self._workspace, snapshot, using)
                ranked = likeness.rank(snapshot.rows_of_ids(batch), k, self._allowed(where))
                rankings = self._watched("Comparing", ranked, len(batch))
                found = _hits(snapshot, rankings, likeness if explain else None)
                if snippets:
                    openings = self._highlighter("", plain=True)
                    for ranking, hits in zip(rankings, found, strict=True):
                        self._show(snapshot, ranking, hits, openings)
            yield from found

    def _narrowed(self, requests: list[Request], where: str | None) -> list[Request]:
        if (allowed := self._allowed(where)) is None:
            return requests
        masks = (allowed if r.allowed is None else allowed & r.allowed for r in requests)
        return [replace(r, allowed=mask) for r, mask in zip(requests, masks, strict=True)]

    def _allowed(self, where: str | None) -> np.ndarray | None:
        if not where:
            return None
        from evapp.query.selection import matching_rows

        return matching_rows(self._workspace, where)

    def _watched(self, task: str, rankings: Iterable[Ranking], total: int) -> list[Ranking]:
        done: list[Ranking] = []
        for ranking in rankings:
            done.append(ranking)
            self._workspace.monitor.progress(task, len(done), total)
        return done

    def _highlighter(self, query: str, plain: bool) -> Highlighter:
        from evapp.search.snippets import Highlighter

        return Highlighter(self._workspace, query, plain)

    def _show(
        self, snapshot: Snapshot, ranking: Ranking, hits: list[Hit], highlighter: Highlighter
    ) -> None:
        documents = with_labels(
            self._workspace.db, self._workspace.corpus().id, snapshot.documents(ranking.rows)
        )
        for hit, document in zip(hits, documents, strict=True):
            hit.document, hit.snippet = document, highlighter.snippet(document.text, document.pages)


def _hits(
    snapshot: Snapshot, rankings: Sequence[Ranking], explained_by: Ranker | Likeness | None
) -> list[list[Hit]]:
    ids = snapshot.ids(np.concatenate([ranking.rows for ranking in rankings]))
    scores = np.concatenate([ranking.scores for ranking in rankings]).astype(float).round(6)
    every = map(Hit, ids, scores.tolist())
    found = [list(islice(every, len(ranking.rows))) for ranking in rankings]
    if explained_by:
        from evapp.search.explanations import Explainer

        explainer = Explainer(snapshot, explained_by.bm25, explained_by.spaces)
        for ranking, hits in zip(rankings, found, strict=True):
            for hit, explanation in zip(hits, explainer.explain(ranking), strict=True):
                hit.explanation = explanation
    return found


def _batches(items: Iterable[str], k: int) -> Iterator[list[str]]:
    _check_page(k)
    rest = iter(items)
    while batch := list(islice(rest, max(1, _HITS_IN_A_BATCH // max(k, 10)))):
        yield batch


def _check_page(k: int, offset: int = 0) -> None:
    if k < 1 or offset < 0:
        raise UsageError(f"k must be at least 1 and offset at least 0, not {k} and {offset}.")
