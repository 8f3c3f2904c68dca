"""Trains support vector machines a group of labels at a time, on several cores.

Most documents are plainly no example of a label, and an SVM ignores those. So with many labels each
group learns from a sample, and its work follows the number of its own examples.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from threading import Event

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from evapp.api import Cancelled
from evapp.api.matrices import with_data
from evapp_linear.solver import Problem, solve
from evapp_linear.validation import Member, Validation
from evapp_linear.weights import Features, as_array, side_by_side

MOST_LABELS_A_GROUP = 64
MOST_CELLS_A_GROUP = 4_000_000
"""Documents times labels. With MOST_THREADS, it bounds the memory of training."""
MOST_THREADS = 4
MOST_LABELS = 100
MOST_CELLS = 30_000_000
"""Documents times labels. Beyond either, each group learns from a sample of the documents."""
SAMPLED_GROUP = 16
"""Labels that share a sample. More would make it large, and fewer would make many."""
STEPS = 18
"""Of the solver: short of convergence, to save time."""
WARM_STEPS = 10
"""Enough for the last fit, which starts from a fold's."""
ROUGH_STEPS = 4
"""Enough to find the documents that a group might mistake for its own."""
PRIOR_DOCUMENTS = 10
"""How many documents' worth of doubt goes into a label's feature frequencies."""
PLAIN_SHARE = 0.2
"""The part of a feature's emphasis that doesn't depend on the label."""

FEWEST_NEGATIVES = 1000
NEGATIVES_AN_EXAMPLE = 2
"""The size of a group's sample, beside its own examples."""
EVEN_SHARE = 0.1
"""Of the mean loss, added to every document's, as a first fit can overlook any of them."""
_SCALING_ROUNDS = 8


class _Fold:
    """Held-out documents, and how many of the others have each sparse feature."""

    def __init__(self, rows: np.ndarray, features: Features, holders: np.ndarray) -> None:
        self.rows, self.features = rows, features
        self.holders = holders - _holders(features.sparse)


@dataclass
class Machines:
    """One machine for each label, which tells it from the rest."""

    features: Features
    targets: csr_array
    multi: bool
    seed: int
    cost: float = 1.0
    emphasise: bool = False
    """Whether to scale each sparse feature by how well it tells a label from the rest."""
    steps: int = STEPS

    def fit(self, validation: Validation, progress: Callable[[int, int], None]) -> Member:
        documents, labels = self.targets.shape
        sampled = labels > MOST_LABELS or documents * labels > MOST_CELLS
        groups = self._groups(sampled)
        holders = _holders(self.features.sparse)
        folds = [_Fold(rows, self.features.take(rows), holders) for rows in validation.folds]
        steps = len(folds) * self.steps + self._final_steps(folds)
        total = len(groups) * steps
        ticks: list[None] = []
        stop = Event()

        def tick() -> None:
            if stop.is_set():
                raise Cancelled
            ticks.append(None)

        # SciPy's products release the GIL. BLAS's own threads would only fight ours.
        with threadpool_limits(1), ThreadPoolExecutor(_threads()) as pool:
            try:
                jobs = [
                    pool.submit(self._fit_group, g, folds, holders, sampled, tick) for g in groups
                ]
                while wait(jobs, timeout=0.1).not_done:
                    progress(len(ticks), total)
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
        progress(total, total)
        members = [job.result() for job in jobs]
        return Member(
            side_by_side([member.weights for member in members]),
            np.hstack([member.held_out for member in members]),
        )

    def _groups(self, sampled: bool) -> Sequence[np.ndarray]:
        documents, labels = self.targets.shape
        fitting = np.clip(MOST_CELLS_A_GROUP // documents, 8, MOST_LABELS_A_GROUP)
        width = SAMPLED_GROUP if sampled else fitting
        # An even number suits two cores, and depends on no machine: results stay the same.
        return np.array_split(np.arange(labels), min(2 * math.ceil(labels / width / 2), labels))

    def _final_steps(self, folds: Sequence[_Fold]) -> int:
        return self.steps * WARM_STEPS // STEPS if folds else self.steps

    def _fit_group(
        self,
        labels: np.ndarray,
        folds: Sequence[_Fold],
        holders: np.ndarray,
        sampled: bool,
        tick: Callable[[], None],
    ) -> Member:
        features, targets = self.features, self.targets[:, labels].toarray()
        rows, share = np.arange(len(features)), np.ones(len(features), np.float32)
        width = features.sparse.shape[1]
        columns = np.arange(width)
        if sampled:
            # A feature that no example of these labels has could only get a small negative weight.
            columns = np.flatnonzero(_holders(features.sparse[targets.any(axis=1)]))
            roughly = partial(self._rough_scores, targets, columns, holders)
            share = sample_shares(targets, roughly, np.random.default_rng([self.seed, labels[0]]))
            rows = np.flatnonzero(share)
            features, targets, share = features.take(rows, columns), targets[rows], share[rows]

        held_out, coefficients = [np.zeros((0, len(labels)), np.float32)], None
        for fold in folds:
            rest = share * ~np.isin(rows, fold.rows)
            problem = self._problem(features, targets, rest, fold.holders[columns])
            coefficients = solve(problem, self.steps, tick=tick)
            held_out.append(
                problem.weights(coefficients).widened(width, columns).scores(fold.features)
            )
        problem = self._problem(features, targets, share, holders[columns])
        coefficients = solve(problem, self._final_steps(folds), coefficients, tick)
        shape = width, self.targets.shape[1]
        return Member(problem.weights(coefficients).part_of(shape, columns), np.vstack(held_out))

    def _rough_scores(
        self, targets: np.ndarray, columns: np.ndarray, holders: np.ndarray, share: np.ndarray
    ) -> np.ndarray:
        rows = np.flatnonzero(share)
        features = self.features.take(rows, columns)
        problem = self._problem(features, targets[rows], share[rows], holders[columns])
        weights = problem.weights(solve(problem, ROUGH_STEPS))
        return weights.widened(len(holders), columns).scores(self.features)

    def _problem(
        self, features: Features, targets: np.ndarray, share: np.ndarray, holders: np.ndarray
    ) -> Problem:
        positives = targets * share[:, None]
        sizes = positives.sum(axis=0).clip(min=1)
        # Rare labels count for more: as much as all the rest where each label stands alone, and
        # only a little more where they compete.
        if self.multi:
            boost = share.sum() / 2 / sizes
        else:
            boost = np.sqrt(share.sum() / self.targets.shape[1] / sizes)
        importance = share[:, None] + positives * (boost - 1).clip(min=0)
        emphasis = (
            _emphasis(features.sparse, positives, holders, share.sum()) if self.emphasise else None
        )
        return Problem(features, targets, importance, self.cost, emphasis)


def _holders(features: csr_array) -> np.ndarray:
    """How many documents have each feature."""
    return np.bincount(features.indices, minlength=features.shape[1]).astype(np.float32)


def _emphasis(
    features: csr_array, positives: np.ndarray, holders: np.ndarray, total: np.float32
) -> np.ndarray:
    """The size of each feature's naive Bayes log ratio, much as in Wang and Manning's NBSVM.

    `holders` counts all the documents: in a sample, any rare feature looks telling.
    """
    present = with_data(features, np.ones_like(features.data)).T
    sparse_positives = csr_array(positives)
    holders = holders[:, None]
    inside = as_array(present @ positives)
    sizes = positives.sum(axis=0)
    prior = PRIOR_DOCUMENTS * holders.clip(min=1) / total.clip(min=1)
    emphasis = (inside + prior) / ((holders - inside).clip(min=0) + prior)
    emphasis *= (total - sizes + PRIOR_DOCUMENTS) / (sizes + PRIOR_DOCUMENTS)
    np.abs(np.log(emphasis, out=emphasis), out=emphasis)
    # A label's own documents keep their length, so that one cost suits every label.
    energy = sparse_positives.T @ with_data(features, np.square(features.data))
    emphasised = energy.multiply(emphasis.T).sum(axis=1)
    emphasis *= (1 - PLAIN_SHARE) * energy.sum(axis=1) / emphasised.clip(min=1e-6)
    emphasis += PLAIN_SHARE
    return emphasis


def _threads() -> int:
    return min(os.cpu_count() or 1, MOST_THREADS)


def sample_shares(
    targets: np.ndarray, roughly: Callable[[np.ndarray], np.ndarray], random: np.random.Generator
) -> np.ndarray:
    """How many documents each one stands for; 0 if it is left out.

    Examples stand for themselves. The rest are drawn by their loss under a first, rough fit:
    `roughly` takes shares to learn from, and gives every document's scores.
    """
    negative = ~targets.any(axis=1)
    wanted = max(FEWEST_NEGATIVES, NEGATIVES_AN_EXAMPLE * int((~negative).sum()))
    shares = np.ones(len(targets), np.float32)
    if 3 * wanted < 2 * negative.sum():  # or the first fit would cost more than it saves
        shares[negative] = _draw(np.ones(negative.sum()), wanted // 2, random)
        loss = np.square((1 + roughly(shares)).clip(min=0)).sum(axis=1)[negative]
        shares[negative] = _draw(loss + (EVEN_SHARE * loss.mean() or 1), wanted, random)
    return shares


def _draw(weights: np.ndarray, wanted: int, random: np.random.Generator) -> np.ndarray:
    """Importance sampling: about so many get the inverse of their chance, and the rest get 0."""
    chances = weights / weights.sum()
    for _ in range(_SCALING_ROUNDS):  # what the certain ones can't use goes to the others
        chances = (chances * (wanted / chances.sum())).clip(max=1)
    return (random.random(len(chances)) < chances) / chances
