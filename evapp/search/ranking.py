"""Ranks documents for queries: by keywords, by meaning, or by both. docs/ranking.md says why so."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from evapp.api import UsageError
from evapp.api.matrices import best_rows
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.query.phrases import Phrases
from evapp.search.bm25 import Bm25
from evapp.search.top import Ranking

if TYPE_CHECKING:
    from evapp.search.request import Request
    from evapp.search.spaces import Space

MODES = ("hybrid", "keyword", "semantic")

# What a cosine counts for, beside 1 for the best keyword match.
LEARNED_WEIGHT = 0.2
PRETRAINED_WEIGHT = 1.5
LEAST_COSINE = 0.3
"""What a document that has none of the query's words needs in order to be a hit."""
FEW_HOLDERS = 10
"""When no more documents than this have all of a query's words, they come first."""
POOL = 50
NEIGHBOURS = 5
LIFT = 0.75
"""Among the best POOL hits, each gains this share of the lead that its NEIGHBOURS have over it."""
_POSTINGS_A_REQUEST = 4_000_000


class Ranker:
    """For one batch of requests. A ranking's order doesn't depend on `k`, so it can be paged."""

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, mode: str, using: str | None
    ) -> None:
        if mode not in MODES:
            raise UsageError(f"There is no mode '{mode}'. Choose one of: {', '.join(MODES)}.")
        if mode == "keyword" and using:
            raise UsageError("Keyword search uses no representation. Choose another mode.")
        self._workspace, self._snapshot, self._mode = workspace, snapshot, mode
        self.bm25 = Bm25(workspace, snapshot)
        self.spaces: list[Space] = []
        if mode != "keyword":
            from evapp.search.spaces import Space, with_default

            names = with_default(workspace, using)
            names = names if mode == "hybrid" else names[-1:]
            self.spaces = [Space(workspace, snapshot, name) for name in names]

    def rank(self, requests: Sequence[Request], k: int) -> Iterator[Ranking]:
        terms = (term for request in requests for term in request.terms)
        self.bm25.prepare(terms, _POSTINGS_A_REQUEST * len(requests))
        by_space = [self._cosines(space, requests) for space in self.spaces]
        for request, *cosines in zip(requests, *by_space, strict=True):
            allowed = request.allowed
            if allowed is not None and not request.terms and not request.text:
                yield Ranking(np.zeros(0, np.intp), np.zeros(0, np.float32)).filled(allowed, k)
                continue
            ranking = self._rank_one(request, cosines, k)
            if allowed is not None and request.all_allowed_match:
                ranking = ranking.filled(allowed, k)
            elif request.unranked and len(ranking.rows) < k and self._mode != "semantic":
                ranking = ranking.filled(_within(self._holding(request.unranked), allowed), k)
            yield ranking

    def _holding(self, terms: list[int]) -> np.ndarray:
        return Phrases.of(self._workspace, self._snapshot).holding(np.array(terms))

    def _rank_one(self, request: Request, cosines: Sequence[np.ndarray], k: int) -> Ranking:
        if self._mode == "keyword":
            return self._by_keywords(request, k)
        if self._mode == "semantic":
            return self._by_meaning(request, cosines[0], k)
        return self._by_both(request, cosines, k)

    def _cosines(self, space: Space, requests: Sequence[Request]) -> Iterator[np.ndarray]:
        queries = self._workspace.view_texts([request.text for request in requests])
        cosines = space.cosines(space.fitted.transform_queries(queries))
        for request, found in zip(requests, cosines, strict=True):
            # What was learned here can say nothing about words that no document has.
            known = any(len(self.bm25[term].rows) for term in request.terms)
            yield found if known or space.pretrained else np.zeros_like(found)

    def _by_keywords(self, request: Request, k: int) -> Ranking:
        scores = _within(self.bm25.scores(request.terms), request.allowed)
        return _ranked(scores, {"keywords": scores}, request.terms, k, request.exact)

    def _by_meaning(self, request: Request, cosines: np.ndarray, k: int) -> Ranking:
        if not cosines.any():  # its words are too rare or too new to have been learned
            return self._by_keywords(request, k)
        (space,) = self.spaces
        rows = best_rows(_within(cosines, request.allowed), k, _least_cosine(space))
        return Ranking(rows, cosines[rows], {space.name: cosines[rows]})

    def _by_both(self, request: Request, cosines: Sequence[np.ndarray], k: int) -> Ranking:
        weights = {
            term: weight * math.sqrt(self.bm25[term].burstiness)
            for term, weight in request.terms.items()
        }
        keywords = _within(self.bm25.scores(weights), request.allowed)
        keywords /= keywords.max() or 1
        parts, found = {"keywords": keywords}, keywords > 0
        for space, cosine in zip(self.spaces, cosines, strict=True):
            found |= cosine > _least_cosine(space)
            weight = PRETRAINED_WEIGHT if space.pretrained else LEARNED_WEIGHT
            parts[space.name] = weight * cosine.clip(min=0)
        scores = np.add.reduce(list(parts.values())) * _within(found, request.allowed)
        ranking = _ranked(scores, parts, weights, max(k, POOL), self._exact(request))
        return ranking.raised("neighbours", self._lifts(ranking)).take(slice(k))

    def _exact(self, request: Request) -> np.ndarray:
        if len(request.exact) or not request.terms:
            return request.exact
        rows = self.bm25.holding_all(request.terms)
        if request.allowed is not None:
            rows = rows[request.allowed[rows]]
        return rows if len(rows) <= FEW_HOLDERS else rows[:0]

    def _lifts(self, ranking: Ranking) -> np.ndarray:
        """Documents that are alike tend to answer the same queries, so good hits pull theirs up."""
        pool = ranking.take(slice(POOL))
        lifts = np.zeros_like(ranking.scores)
        if len(pool.rows) > NEIGHBOURS:
            cosines = self.spaces[-1].among(pool.rows)
            np.fill_diagonal(cosines, 0)
            nearest = np.argpartition(cosines, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
            pulls = np.take_along_axis(cosines, nearest, axis=1).clip(min=0) ** 2
            merits = pool.scores - pool.parts.get("exact", 0)
            leads = (merits[nearest] - merits[:, None]).clip(min=0)
            lead = (pulls * leads).sum(axis=1) / pulls.sum(axis=1).clip(min=1e-9)
            # A hit can at most double: good company alone shouldn't beat matching the query.
            lifts[:POOL] = np.minimum(LIFT * lead, merits)
        return lifts


def _least_cosine(space: Space) -> float:
    # Sparse vectors meet only where words are shared, so any cosine at all means something.
    return 0 if space.sparse else LEAST_COSINE


def _within(values: np.ndarray, allowed: np.ndarray | None) -> np.ndarray:
    return values if allowed is None else values * allowed


def _ranked(
    scores: np.ndarray,
    parts: Mapping[str, np.ndarray],
    weights: Mapping[int, float],
    k: int,
    exact: np.ndarray,
) -> Ranking:
    """The best k, where the `exact` rows gain enough to beat all others."""
    if len(exact):
        bonus = np.zeros_like(scores)
        bonus[exact] = scores.max() * (scores[exact] > 0)
        scores, parts = scores + bonus, {**parts, "exact": bonus}
    rows = best_rows(scores, k)
    return Ranking(rows, scores[rows], {name: part[rows] for name, part in parts.items()}, weights)
