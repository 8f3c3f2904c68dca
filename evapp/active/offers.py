"""Offers documents to a person, and remembers which queue each came from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evapp.active.lesson import Known
from evapp.active.queue import DEFAULT, SCREENING, Queue, copies_of_finds
from evapp.active.quick_model import QuickModel
from evapp.labels.reviews import Reviews, reviews_of
from evapp.query.selection import matching_rows
from evapp.store import offers
from evapp.store.decisions import SKIPPED, UNREVIEWED


@dataclass(frozen=True)
class Offered:
    rows: np.ndarray
    via: str | None
    model: QuickModel | None
    state: str = UNREVIEWED
    """What the documents were when they were chosen."""


def offer_next(queue: Queue, count: int, where: str | None) -> Offered:
    reviews = reviews_of(queue.workspace)
    available = _waiting(reviews) & matching_rows(queue.workspace, where or "")
    rows, model = queue.choose(_known(reviews), available, count)
    # The stopping test may count only what was likeliest in the whole corpus.
    if queue.find and queue.strategy in (None, SCREENING) and not where:
        via = offers.screening_queue(queue.find)
    else:
        via = f"next:{queue.strategy or (SCREENING if queue.find else DEFAULT)}"
    return _recorded(queue, Offered(_overdue_first(queue, model, rows), via, model))


def offer_skipped(queue: Queue, count: int, where: str | None) -> Offered:
    """The longest waiting first. They still belong to the queue that first offered them."""
    reviews = reviews_of(queue.workspace)
    rows = reviews.skipped[matching_rows(queue.workspace, where or "")[reviews.skipped]][:count]
    return Offered(rows, None, queue.model_for(_known(reviews), rows), SKIPPED)


def offer_audit(queue: Queue, count: int) -> Offered:
    """Each document keeps its place in the draw, so asking again doesn't give easier ones."""
    rows, keys = np.flatnonzero(_waiting(reviews_of(queue.workspace))), queue.snapshot.keys
    places = np.random.default_rng(queue.seed).random(keys.max() + 1)[keys[rows]]
    return _recorded(queue, Offered(rows[np.argsort(places)[:count]], offers.AUDIT, None))


def _overdue_first(queue: Queue, model: QuickModel, rows: np.ndarray) -> np.ndarray:
    """Copies of finds close a batch. Someone who asks again after each answer, as the UI does,
    would never reach them, and would be told to stop with them unread."""
    snapshot = queue.snapshot
    copies = copies_of_finds(model, rows[snapshot.lengths[rows] > 0])
    if not len(copies):
        return rows
    overdue = copies[np.isin(snapshot.keys[copies], offers.in_order(queue.workspace.db))]
    return np.concatenate([overdue, rows[~np.isin(rows, overdue)]])


def _waiting(reviews: Reviews) -> np.ndarray:
    waiting = reviews.unlabelled.copy()
    waiting[reviews.skipped] = False
    return waiting


def _known(reviews: Reviews) -> Known:
    return Known(reviews.rows, [decision.labels for decision in reviews.decisions], reviews.multi)


def _recorded(queue: Queue, offered: Offered) -> Offered:
    db = queue.workspace.db
    if len(offered.rows) and offered.via and not db.read_only:
        with db.writing():
            offers.record(db, queue.snapshot.keys_of(offered.rows), offered.via)
    return offered
