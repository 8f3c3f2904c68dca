"""The one path from queries to ranked rows: rankers, fusion, rerankers. Plugins are held to their
contracts here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from evapp import defaults
from evapp.api import Boost, Scores
from evapp.corpus.snapshot import Memo, Snapshot
from evapp.corpus.views import View
from evapp.corpus.workspace import Workspace
from evapp.search.fusion import Fusion
from evapp.search.plans import Plan, Step
from evapp.search.queries import DocumentQuery, TextQuery

if TYPE_CHECKING:
    from evapp.search.explanations import Explanation
    from evapp.search.spaces import Space

Query = TextQuery | DocumentQuery
Value = TypeVar("Value")


class Ranking(NamedTuple):
    """Rows, best first."""

    rows: np.ndarray
    scores: np.ndarray
    explanations: Sequence[Explanation] = ()

    def after(self, count: int) -> Ranking:
        return Ranking(self.rows[count:], self.scores[count:], self.explanations[count:])


_NO_HITS = Ranking(np.zeros(0, np.intp), np.zeros(0, np.float32))


class DocumentIndex:
    """Implements `evapp.api.Index`, with a row for each document."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, using: str | None) -> None:
        self._workspace, self._snapshot, self._using = workspace, snapshot, using
        self.postings, self.holders = snapshot.postings, snapshot.holders
        self.shared = Memo()
        self.spaces: dict[str, Space] = {}

    def __len__(self) -> int:
        return len(self._snapshot)

    @property
    def documents(self) -> View:
        return self.shared("documents", self._snapshot.view)

    @property
    def lengths(self) -> np.ndarray:
        return self._snapshot.lengths

    def space(self, representation: str | None = None) -> Space:
        name = representation or self._using or defaults.REPRESENTATION
        if name not in self.spaces:
            from evapp.search.spaces import Space

            self.spaces[name] = Space(self._workspace, self._snapshot, name)
        return self.spaces[name]

    def kept(self, name: str, make: Callable[[], Value]) -> Value:
        return self._snapshot.kept(f"ranker's {name}", make)


class Pipeline:
    """For one batch of queries. A ranking's order doesn't depend on `k`, so it can be paged."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, plan: Plan) -> None:
        self._snapshot, self._plan, self._registry = snapshot, plan, workspace.registry
        self._index = DocumentIndex(workspace, snapshot, plan.using)

    def rank(self, queries: Sequence[Query], k: int, explain: bool = False) -> Iterator[Ranking]:
        worded = [query for query in queries if _has_words(query)]
        fusions = self.fusions(self._plan, worded)
        for query in queries:
            fusion = next(fusions) if _has_words(query) else None
            ranking = _NO_HITS
            if fusion is not None:
                rows = fusion.best(k)
                reasons = self._explain(fusion, rows) if explain else ()
                ranking = Ranking(rows, fusion.scores[rows], reasons)
            if len(ranking.rows) < k and (last := self._last_hits(query)) is not None:
                ranking = _filled(ranking, last, k, explain)
            yield ranking

    def fusions(self, plan: Plan, queries: Sequence[Query]) -> Iterator[Fusion | None]:
        """Each query's scores, reranked. None if no ranker has anything to say of it."""
        rankers = [step for step in plan.steps if step.kind == "ranker"]
        answers = [self._scores(step, queries) for step in rankers]
        rerankers = [(step, self._create(step)) for step in plan.steps if step.kind == "reranker"]
        for query, *said in zip(queries, *answers, strict=True):
            weighted = [(r.weight, s) for r, s in zip(rankers, said, strict=True) if s is not None]
            if not weighted:
                yield next(self.fusions(plan.fallback, [query])) if plan.fallback else None
                continue
            fusion = Fusion(weighted, query.allowed)
            for step, reranker in rerankers:
                with self._registry.blame(step.kind, step.name):
                    if (boost := reranker.rerank(query, fusion, self._index)) is not None:
                        fusion.add(_checked_boost(boost, step.name, len(self._index)))
            yield fusion

    def _create(self, step: Step) -> Any:
        return self._registry.create(step.kind, step.name, step.options)

    def _scores(self, step: Step, queries: Sequence[Query]) -> Iterator[Scores | None]:
        blame = partial(self._registry.blame, step.kind, step.name)
        with blame():
            answers = iter(self._create(step).rank(queries, self._index))
            for number in range(len(queries)):
                if (scores := next(answers, ...)) is ...:
                    raise ValueError(f"it answered {number} of {len(queries)} queries")
                yield scores if scores is None else _checked(scores, step, len(self._index), blame)

    def _last_hits(self, query: Query) -> np.ndarray | None:
        """A mask of the rows that match a query even if they score nothing."""
        if query.all_allowed_match:
            return query.allowed
        if not query.unranked or self._plan.fallback:
            return None
        from evapp.query.phrases import Phrases

        holding = Phrases.of(self._snapshot).holding(np.array(query.unranked))
        return holding if query.allowed is None else holding & query.allowed

    def _explain(self, fusion: Fusion, rows: np.ndarray) -> list[Explanation]:
        from evapp.search.explanations import explanations

        fitted = next((space.fitted for space in self._index.spaces.values()), None)
        return explanations(self._snapshot, rows, fusion.parts(rows), fusion.terms(rows), fitted)


def term_scores(
    workspace: Workspace, snapshot: Snapshot, weights: Mapping[int, float]
) -> np.ndarray:
    """Every row's keyword score for some weighted terms."""
    plan = Plan([Step("ranker", defaults.KEYWORD_RANKER)])
    fusion = next(Pipeline(workspace, snapshot, plan).fusions(plan, [TextQuery("", weights)]))
    return fusion.scores if fusion else np.zeros(len(snapshot), np.float32)


def _has_words(query: Query) -> bool:
    return query.row is not None or bool(query.text)


def _filled(ranking: Ranking, mask: np.ndarray, k: int, explain: bool) -> Ranking:
    """Made up to k with the first other rows of a mask, which score 0."""
    rest = np.setdiff1d(np.flatnonzero(mask)[:k], ranking.rows)[: k - len(ranking.rows)]
    reasons = list(ranking.explanations)
    if explain:
        from evapp.search.explanations import Explanation

        reasons += [Explanation({}, {}, []) for _ in rest]
    return Ranking(np.append(ranking.rows, rest), np.pad(ranking.scores, (0, len(rest))), reasons)


def _checked(scores: Scores, step: Step, size: int, blame: Callable[[], Any]) -> Scores:
    if not isinstance(scores, Scores):
        raise TypeError(f"it gave {type(scores).__name__}, not Scores or None")
    values, found, name, words = scores
    values = np.asarray(values, np.float32)
    found = None if found is None else np.asarray(found, bool)
    for array in (values, found):
        if array is not None and array.shape != (size,):
            raise ValueError(f"it gave the shape {array.shape} for {size} rows")
    if not math.isfinite(values.max()):  # one pass notices NaN and infinity
        raise ValueError("it gave values that aren't finite")

    def checked_words(rows: np.ndarray) -> dict[int, np.ndarray]:
        with blame():
            said = words(rows) if words else {}
            return {term: np.reshape(amounts, len(rows)) for term, amounts in said.items()}

    return Scores(values, found, name or step.name, checked_words)


def _checked_boost(boost: Boost, name: str, size: int) -> Boost:
    if not isinstance(boost, Boost):
        raise TypeError(f"it gave {type(boost).__name__}, not a Boost or None")
    rows, amounts = np.asarray(boost.rows, np.intp), np.asarray(boost.amounts, np.float32)
    if rows.ndim != 1 or rows.shape != amounts.shape:
        raise ValueError(f"it gave amounts of shape {amounts.shape} for rows of shape {rows.shape}")
    if not (((rows >= 0) & (rows < size)).all() and np.isfinite(amounts).all()):
        raise ValueError("it gave rows that don't exist, or amounts that aren't finite")
    return Boost(rows, amounts, boost.name or name)
