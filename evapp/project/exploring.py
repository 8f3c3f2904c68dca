"""Verbs that look into what was learned from the corpus."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evapp.api import Problem
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.project.classifying import good_records

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions
    from evapp.models.retrieval import Retrieval
    from evapp.models.topics import TopicSummary
    from evapp.models.word_neighbours import WordInfo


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
        from evapp.models.topics import Detail, summaries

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
        from evapp.models.word_neighbours import describe

        return describe(self._workspace, word, k, using, options)

    def evaluate_retrieval(
        self,
        inputs: Any = None,
        *,
        using: str | None = None,
        options: Mapping[str, Any] | None = None,
        reading: ReadOptions | None = None,
        left_out: list[Problem] | None = None,
    ) -> Retrieval:
        """How well labelled documents retrieve others of their label, by a representation.

        They are `inputs`, read as `predict` reads them, or else the corpus's own. The
        representation learns from the corpus alone, and never sees a label.
        """
        from evapp.models.retrieval import evaluate

        workspace = self._workspace
        records = None if inputs is None else good_records(workspace, inputs, reading, left_out)
        return evaluate(workspace, records, using, options)
