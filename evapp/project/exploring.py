"""Verbs that look into what was learned from the corpus."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evapp.api import EvappError, Problem, Record
from evapp.project.base import OneOrMore, Verbs, listed

if TYPE_CHECKING:
    from evapp.intake import ReadOptions
    from evapp.learning.retrieval import Retrieval
    from evapp.learning.topics import TopicSummary
    from evapp.learning.words import WordInfo


class Exploring(Verbs):
    def topics(
        self,
        names: OneOrMore = (),
        *,
        using: str | None = None,
        options: Mapping[str, Any] | None = None,
        words: int | None = 10,
        children: int | None = 6,
        documents: int = 2,
    ) -> list[TopicSummary]:
        """The word classes or topics of a representation ("em"), or a trained classifier's trees.

        Those that are named, or else all. Each has at most that many words, children on each
        level and typical documents; None is no limit.
        """
        from evapp.learning.topics import Detail, summaries

        detail = Detail(words, children, documents)
        return summaries(self._workspace, using, options, listed(names), detail)

    def words(
        self,
        word: str,
        k: int = 10,
        *,
        using: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> WordInfo:
        """A word's class and its k nearest words, by default as "em" learned them."""
        from evapp.learning.words import describe

        return describe(self._workspace, word, k, using, options)

    def evaluate_retrieval(
        self,
        inputs: Any = None,
        *,
        using: str | None = None,
        options: Mapping[str, Any] | None = None,
        reading: ReadOptions | None = None,
    ) -> Retrieval:
        """How well labelled documents retrieve others of their label, by a representation.

        They are `inputs`, as for `add`, or else the corpus's own. The representation learns from
        the corpus alone, and never sees a label.
        """
        from evapp.learning.retrieval import evaluate

        self._workspace.corpus()
        records = None if inputs is None else self._every_record(inputs, reading)
        return evaluate(self._workspace, records, using, options)

    def _every_record(self, inputs: Any, reading: ReadOptions | None) -> list[Record]:
        from evapp.intake import ReadOptions, read_records

        workspace, records = self._workspace, []
        reading = reading or ReadOptions()
        for item in read_records(inputs, workspace.registry, reading, workspace.monitor):
            if isinstance(item, Problem):
                raise EvappError(f"{item}. Mend it, so that the figures are for the whole file.")
            records.append(item)
        return records
