"""Verbs that choose what to label, say when to stop, and replay both."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from evapp.api import EvappError, UsageError
from evapp.labels.document import Document, with_labels
from evapp.labels.log import require_label
from evapp.labels.reviews import reviews_of
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.store import documents
from evapp.store.labels import Labels

if TYPE_CHECKING:
    import numpy as np

    from evapp.active.batches import Offer
    from evapp.active.queue import Queue
    from evapp.active.screening import Screening
    from evapp.active.simulation import LearningPoint, ScreeningRun


class Queueing(Verbs):
    def next(
        self,
        k: int = 10,
        *,
        find: str | None = None,
        where: str | None = None,
        strategy: str | None = None,
        options: Mapping[str, Any] | None = None,
        classifier: str | None = None,
        classifier_options: Mapping[str, Any] | None = None,
        using: str | None = None,
        seed: int = 0,
        explain: bool = False,
    ) -> list[Offer]:
        """The unlabelled documents most worth labelling; with `find`, those likeliest to have
        that label. It needs no training, and leaves out skipped documents.

        `options` are the strategy's. The classifier is fitted afresh for each batch.
        """
        from evapp.active.batches import offer_next

        _check_positive(k=k)
        with self._queue(find, classifier, classifier_options, using, seed) as usual:
            queue = usual.with_strategy(strategy, options)
            return offer_next(queue, reviews_of(self._workspace), k, self._mask(where), explain)

    def skipped(
        self,
        k: int = 10,
        *,
        find: str | None = None,
        where: str | None = None,
        classifier: str | None = None,
        classifier_options: Mapping[str, Any] | None = None,
        using: str | None = None,
        explain: bool = False,
    ) -> list[Offer]:
        """The documents that were skipped, the longest waiting first."""
        from evapp.active.batches import offer_skipped

        _check_positive(k=k)
        with self._queue(find, classifier, classifier_options, using) as queue:
            return offer_skipped(queue, reviews_of(self._workspace), k, self._mask(where), explain)

    def audit(self, k: int = 10, *, seed: int = 0) -> list[Offer]:
        """A random sample of the unlabelled documents, whose labels make a fair test of a model.

        They come without guesses, which would sway the answers.
        """
        from evapp.active.batches import offer_audit

        _check_positive(k=k)
        with self._workspace.reading_documents() as snapshot:
            return offer_audit(self._workspace.db, snapshot, reviews_of(self._workspace), k, seed)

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
        classifier_options: Mapping[str, Any] | None = None,
        using: str | None = None,
        seed: int = 0,
    ) -> list[LearningPoint]:
        """Replay labelling on the labelled documents: learning curves, by default for the default
        strategy and for random choice. `options` are the strategies'.

        A classifier that is named both drives the queue and is measured. Otherwise those are the
        defaults of `next` and of `train`.
        """
        from evapp.active.simulation import learning_curves, rivals

        _check_positive(budget=budget, batch=batch, repeats=repeats)
        with self._queue(None, classifier, classifier_options, using, seed) as queue:
            queues = rivals(queue, listed(strategies), options, repeats)
            return learning_curves(queues, bool(classifier), budget, batch)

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
        classifier: str | None = None,
        classifier_options: Mapping[str, Any] | None = None,
        using: str | None = None,
        seed: int = 0,
    ) -> list[ScreeningRun]:
        """Replay screening for a label on the labelled documents, stopping signal included."""
        from evapp.active.simulation import rivals, screening_runs

        _check_positive(batch=batch, repeats=repeats)
        with self._queue(label, classifier, classifier_options, using, seed) as queue:
            queues = rivals(queue, listed(strategies), options, repeats)
            return screening_runs(queues, batch, recall, confidence)

    @contextmanager
    def _queue(self, *choices: Any) -> Iterator[Queue]:
        """`choices` are those of `Queue.of`."""
        from evapp.active.queue import Queue

        with self._workspace.reading_documents() as snapshot:
            yield Queue.of(self._workspace, snapshot, *choices)

    def _mask(self, where: str | None) -> np.ndarray | None:
        from evapp.query.selection import matching_rows

        return matching_rows(self._workspace, where) if where else None


def _grounds(document: Document) -> tuple[object, ...]:
    return document.title, document.text, document.state, document.labels


def _check_positive(**counts: int) -> None:
    for name, count in counts.items():
        if count < 1:
            raise UsageError(f"{name} must be at least 1, not {count}.")
