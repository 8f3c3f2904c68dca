"""Verbs that choose what to label, say when to stop, and replay both."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evapp.api import EvappError, Evidence, NotFound, UsageError
from evapp.labels.document import Document, with_labels
from evapp.labels.log import require_label
from evapp.labels.reviews import reviews_of
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.store import documents
from evapp.store.labels import Labels

if TYPE_CHECKING:
    from evapp.active.offers import Offered
    from evapp.active.queue import Queue
    from evapp.active.screening import Screening
    from evapp.active.simulation import LearningPoint, ScreeningRun
    from evapp.corpus.snapshot import Snapshot


@dataclass(frozen=True)
class Offer:
    """A document to label, with a guess that is never stored."""

    id: str
    document: Document
    suggested: tuple[str, ...]
    scores: dict[str, float]
    """The likeliest labels' probabilities, best first. Empty until two labels have examples."""
    evidence: list[Evidence]
    """With `explain`, the words behind the first of those."""
    via: str | None
    """Its queue, which a decision about it will record. A skipped document keeps its first."""


class Queueing(Verbs):
    def next(
        self,
        k: int = 10,
        *,
        find: str | None = None,
        where: str | None = None,
        strategy: str | None = None,
        options: Mapping[str, Any] | None = None,
        using: str | None = None,
        seed: int = 0,
        explain: bool = False,
    ) -> list[Offer]:
        """The unlabelled documents most worth labelling; with `find`, those likeliest to have
        that label. It needs no training, and leaves out skipped documents."""
        from evapp.active.offers import offer_next

        _check_positive(k=k)
        with self._workspace.reading_documents() as snapshot:
            queue = self._queue(snapshot, find, strategy, options, using, seed)
            return self._offers(snapshot, offer_next(queue, k, where), explain)

    def skipped(
        self,
        k: int = 10,
        *,
        find: str | None = None,
        where: str | None = None,
        using: str | None = None,
        explain: bool = False,
    ) -> list[Offer]:
        """The documents that were skipped, the longest waiting first."""
        from evapp.active.offers import offer_skipped

        _check_positive(k=k)
        with self._workspace.reading_documents() as snapshot:
            queue = self._queue(snapshot, find, using=using)
            return self._offers(snapshot, offer_skipped(queue, k, where), explain)

    def audit(self, k: int = 10, *, seed: int = 0) -> list[Offer]:
        """A random sample of the unlabelled documents, whose labels make a fair test of a model.

        They come without guesses, which would sway the answers.
        """
        from evapp.active.offers import offer_audit

        _check_positive(k=k)
        with self._workspace.reading_documents() as snapshot:
            return self._offers(snapshot, offer_audit(self._queue(snapshot, seed=seed), k))

    @contextmanager
    def if_unchanged(self, seen: Document, labels: OneOrMore = ()) -> Iterator[None]:
        """A transaction for deciding on an offer. It fails if the document's text or decision is
        no longer what was seen, or if one of `labels` has gone, whichever process did that."""
        db = self._workspace.db
        with self._workspace.writing() as corpus:
            (now,) = with_labels(
                self._workspace.db,
                self._workspace.corpus().id,
                documents.read(db, self._keys(seen.id)),
            )
            if _grounds(now) != _grounds(seen):
                raise EvappError(f"Not saved: {seen.id} was changed meanwhile. Look at it again.")
            existing = Labels(db, corpus.id)
            for name in listed(labels):
                require_label(existing, name)
            yield

    def screening(self, label: str, *, recall: float = 0.95, confidence: float = 0.95) -> Screening:
        """Whether enough of the documents that have a label are found to stop looking."""
        from evapp.active.screening import screening

        return screening(self._workspace, label, recall, confidence)

    def simulate(
        self,
        strategies: OneOrMore = (),
        *,
        budget: int = 200,
        batch: int = 20,
        repeats: int = 1,
        options: Mapping[str, Any] | None = None,
        classifier: str | None = None,
        using: str | None = None,
        seed: int = 0,
    ) -> list[LearningPoint]:
        """Replay labelling on the labelled documents: learning curves, by default for the default
        strategy and for random choice. `options` are the strategies'."""
        from evapp.active.queue import DEFAULT
        from evapp.active.simulation import replay_labelling
        from evapp.models.recipes import make_recipe
        from evapp.models.training import reviewed

        _check_positive(budget=budget, batch=batch, repeats=repeats)
        recipe = make_recipe(self._workspace.registry, classifier, using)
        with self._workspace.reading_documents() as snapshot:
            queues = [
                self._queue(snapshot, None, name, options, using, seed + repeat)
                for name in listed(strategies) or (DEFAULT, "random")
                for repeat in range(repeats)
            ]
            labelled, _ = reviewed(self._workspace)
            runs = (replay_labelling(queue, labelled, recipe, budget, batch) for queue in queues)
            return [point for run in runs for point in run]

    def simulate_screening(
        self,
        label: str,
        strategies: OneOrMore = (),
        *,
        batch: int = 20,
        repeats: int = 1,
        recall: float = 0.95,
        confidence: float = 0.95,
        options: Mapping[str, Any] | None = None,
        using: str | None = None,
        seed: int = 0,
    ) -> list[ScreeningRun]:
        """Replay screening for a label on the labelled documents, stopping signal included."""
        from evapp.active.queue import SCREENING
        from evapp.active.simulation import replay_screening
        from evapp.active.stopping import check_goal
        from evapp.models.training import reviewed

        _check_positive(batch=batch, repeats=repeats)
        check_goal(recall, confidence)
        with self._workspace.reading_documents() as snapshot:
            queues = [
                self._queue(snapshot, label, name, options, using, seed + repeat)
                for name in listed(strategies) or (SCREENING, "random")
                for repeat in range(repeats)
            ]
            labelled, _ = reviewed(self._workspace)
            return [replay_screening(q, labelled, batch, recall, confidence) for q in queues]

    def _queue(
        self,
        snapshot: Snapshot,
        find: str | None = None,
        strategy: str | None = None,
        options: Mapping[str, Any] | None = None,
        using: str | None = None,
        seed: int = 0,
    ) -> Queue:
        from evapp.active.queue import KIND, Queue

        if strategy:
            self._workspace.registry.options(KIND, strategy, options)
        sought = None if find is None else self._sought(find)
        return Queue(self._workspace, snapshot, sought, strategy, options or {}, using, seed)

    def _sought(self, label: str) -> int:
        try:
            return require_label(reviews_of(self._workspace).labels, label).id
        except NotFound as error:
            advice = "To start one, give it to a document: `evapp label add ID LABEL`."
            raise NotFound(f"{error} {advice}") from None

    def _offers(self, snapshot: Snapshot, offered: Offered, explain: bool = False) -> list[Offer]:
        from evapp.active.guesses import guesses

        found = with_labels(
            self._workspace.db, self._workspace.corpus().id, snapshot.documents(offered.rows)
        )
        name = reviews_of(self._workspace).labels.name
        made = guesses(snapshot, offered.model, offered.rows, name, explain)
        return [
            Offer(document.id, document, *guess, offered.via)
            for document, guess in zip(found, made, strict=True)
            # Choosing takes time, in which someone may have decided on it.
            if document.state == offered.state
        ]


def _grounds(document: Document) -> tuple[object, ...]:
    return document.title, document.text, document.state, document.labels


def _check_positive(**counts: int) -> None:
    for name, count in counts.items():
        if count < 1:
            raise UsageError(f"{name} must be at least 1, not {count}.")
