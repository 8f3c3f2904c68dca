"""Rerankers: exact matches come first, and good hits pull up those that resemble them."""

from __future__ import annotations

import numpy as np

from evapp.api import Boost, Candidates, Index, Query
from evapp_rankers.bm25 import Impacts

FEW_HOLDERS = 10
"""If no more documents than fill a page have all of a query's words, a person expects them."""
POOL = 50
NEIGHBOURS = 5
LIFT = 0.75
"""Among the best POOL hits, each gains this share of the lead that its NEIGHBOURS have over it."""


class Identifiers:
    def rerank(self, query: Query, candidates: Candidates, index: Index) -> Boost | None:
        return _first(query.exact, candidates)


class Exact:
    def rerank(self, query: Query, candidates: Candidates, index: Index) -> Boost | None:
        if len(query.exact) or not query.terms:
            return _first(query.exact, candidates)
        rows = Impacts.of(index, [query]).holding_all(query.terms)
        if (allowed := query.allowed) is not None:
            rows = rows[allowed[rows]]
        return _first(rows, candidates) if len(rows) <= FEW_HOLDERS else None


def _first(rows: np.ndarray, candidates: Candidates) -> Boost | None:
    """Enough for these rows to beat all others."""
    return Boost(rows, np.full(len(rows), candidates.scores.max()), "exact") if len(rows) else None


class Neighbours:
    """Documents that are alike tend to answer the same queries."""

    def rerank(self, query: Query, candidates: Candidates, index: Index) -> Boost | None:
        rows = candidates.best(POOL)
        if len(rows) <= NEIGHBOURS:
            return None
        cosines = index.space().among(rows)
        np.fill_diagonal(cosines, 0)
        nearest = np.argpartition(cosines, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        pulls = np.take_along_axis(cosines, nearest, axis=1).clip(min=0) ** 2
        merits = candidates.fused[rows]
        leads = (merits[nearest] - merits[:, None]).clip(min=0)
        lead = (pulls * leads).sum(axis=1) / pulls.sum(axis=1).clip(min=1e-9)
        # A hit can at most double: good company alone shouldn't beat matching the query.
        return Boost(rows, np.minimum(LIFT * lead, merits.clip(min=0)))
