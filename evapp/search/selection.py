"""Which documents match a query: the meaning of every `--where`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from itertools import groupby

import numpy as np

from evapp.engine.snapshot import Snapshot
from evapp.engine.workspace import Workspace
from evapp.search import query
from evapp.search.columns import Columns
from evapp.search.filters import filter_rows, is_filter
from evapp.search.phrases import Phrases
from evapp.search.query import AllOf, AnyOf, Filter, Node, Not, Words
from evapp.search.terms import Terms


def matching_rows(workspace: Workspace, text: str) -> np.ndarray:
    """A mask of the rows that meet all of a query. A blank query matches every row."""
    with workspace.reading() as snapshot:
        matcher = Matcher(workspace, snapshot)
        mask = matcher.rows(matcher.parse(text))
        # `label add --where '?!'` must not label everything.
        return np.full(len(snapshot), not text.strip()) if mask is None else mask.copy()


class Matcher:
    """Evaluates queries on one snapshot. Use it inside `Workspace.reading`."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self.columns = Columns(workspace, snapshot)
        self.terms = Terms.of(workspace, snapshot)

    @property
    def phrases(self) -> Phrases:
        return Phrases.of(self._workspace, self._snapshot)

    def parse(self, text: str) -> AllOf:
        return query.parse(text, partial(is_filter, self.columns))

    def rows(self, node: Node) -> np.ndarray | None:
        """A mask that mustn't be changed, or None for punctuation, which says nothing."""
        match node:
            case Words():
                return self._word_rows(node)
            case Filter():
                return filter_rows(self.columns, node)
            case Not():
                mask = self.rows(node.part)
                return None if mask is None else ~mask
            case AllOf():
                return _joined(np.logical_and, map(self.rows, node.parts))
            case AnyOf():
                return _joined(np.logical_or, map(self.rows, node.parts))

    def _word_rows(self, node: Words) -> np.ndarray | None:
        words = tuple(self.terms.analyser.words(node.text))
        if not words:
            return None
        if node.quoted or not any(map(self.terms.is_segmented, words)):
            return self.phrases.rows(words, node.prefix)
        masks = list(self._apart(words, node.prefix))
        if len(words) == 1:
            return masks[0]
        # A document that has these very characters matches, even if they were cut otherwise there.
        return np.all(masks, axis=0) | self.phrases.rows(words, node.prefix)

    def _apart(self, words: tuple[str, ...], prefix: bool) -> Iterator[np.ndarray]:
        """Unquoted Chinese is separate words, as if it had been typed with spaces."""
        telling = self.terms.telling(list(words))
        for segmented, group in groupby(words, self.terms.is_segmented):
            run = tuple(group)
            if segmented:
                yield from (self.phrases.rows((w,), quoted=False) for w in run if w in telling)
            else:
                yield self.phrases.rows(run, prefix and run[-1] == words[-1])


def _joined(join: np.ufunc, masks: Iterable[np.ndarray | None]) -> np.ndarray | None:
    present = (mask for mask in masks if mask is not None)
    first = next(present, None)
    return None if first is None else reduce(join, present, first)
