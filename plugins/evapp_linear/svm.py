"""Trains support vector machines a group of labels at a time, on several cores."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from evapp.api import Cancelled
from evapp_linear.solver import Problem, solve
from evapp_linear.validation import Member, Validation
from evapp_linear.weights import Features, as_array, side_by_side, with_data

MOST_LABELS_A_GROUP = 64
MOST_CELLS_A_GROUP = 4_000_000
"""Documents times labels. With MOST_THREADS, it bounds the memory of training."""
MOST_THREADS = 4
MOST_NEGATIVES = 20_000
"""Beyond about this many, the documents that have none of a group's labels are sampled."""
STEPS = 18
WARM_STEPS = 10
PRIOR_DOCUMENTS = 10
"""How many documents' worth of doubt goes into a label's feature frequencies."""
PLAIN_SHARE = 0.2
"""The part of a feature's emphasis that doesn't depend on the label."""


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
        groups = self._groups()
        total = len(groups) * (len(validation.folds) * self.steps + self._final_steps(validation))
        ticks: list[None] = []
        stop = Event()

        def tick() -> None:
            if stop.is_set():
                raise Cancelled
            ticks.append(None)

        # SciPy's products release the GIL. BLAS's own threads would only fight ours.
        with threadpool_limits(1), ThreadPoolExecutor(_threads()) as pool:
            try:
                jobs = [pool.submit(self._fit_group, g, validation, tick) for g in groups]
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

    def _groups(self) -> Sequence[np.ndarray]:
        documents, labels = self.targets.shape
        rows = min(documents, MOST_NEGATIVES + self.targets.nnz * MOST_LABELS_A_GROUP // labels)
        width = np.clip(MOST_CELLS_A_GROUP // rows, 8, MOST_LABELS_A_GROUP)
        # An even number suits two cores, and depends on no machine: results stay the same.
        return np.array_split(np.arange(labels), min(2 * math.ceil(labels / width / 2), labels))

    def _final_steps(self, validation: Validation) -> int:
        return self.steps * WARM_STEPS // STEPS if validation.folds else self.steps

    def _fit_group(
        self, labels: np.ndarray, validation: Validation, tick: Callable[[], None]
    ) -> Member:
        targets = self.targets[:, labels].toarray()
        # Sampling looks at labels, so it mustn't see the held-out ones.
        share = self._sample(targets, validation.rows, labels[0])
        rows = np.flatnonzero(share)
        features = self.features if len(rows) == len(share) else self.features.take(rows)
        targets, share = targets[rows], share[rows]
        held_out, coefficients = [np.zeros((0, len(labels)), np.float32)], None
        for fold in validation.folds:
            problem = self._problem(features, targets, share * ~np.isin(rows, fold))
            coefficients = solve(problem, self.steps, tick=tick)
            held_out.append(problem.weights(coefficients).scores(self.features.take(fold)))
        problem = self._problem(features, targets, share)
        coefficients = solve(problem, self._final_steps(validation), coefficients, tick)
        weights = problem.weights(coefficients).pruned(self.targets.shape[1])
        return Member(weights, np.vstack(held_out))

    def _sample(self, targets: np.ndarray, held_out: np.ndarray, salt: int) -> np.ndarray:
        """How many documents each one stands for; 0 if it is left out.

        Those that have one of these labels, or come nearest to one, stand for themselves.
        """
        certain = targets.any(axis=1)
        if len(targets) - certain.sum() <= MOST_NEGATIVES:
            return np.ones(len(targets), np.float32)
        known = targets.astype(np.float32)
        known[held_out] = 0
        centres = Problem(self.features, targets, known).combine(known)
        nearness = centres.scores(self.features)
        nearness[targets] = -np.inf
        each = MOST_NEGATIVES // 2 // targets.shape[1]
        certain[np.argpartition(nearness.T, -each, axis=1)[:, -each:]] = True
        rate = MOST_NEGATIVES / 2 / (~certain).sum()
        drawn = np.random.default_rng([self.seed, salt]).random(len(targets)) < rate
        return np.where(certain, 1, drawn / rate).astype(np.float32)

    def _problem(self, features: Features, targets: np.ndarray, share: np.ndarray) -> Problem:
        positives = targets * share[:, None]
        sizes = positives.sum(axis=0).clip(min=1)
        # Rare labels count for more: as much as all the rest where each label stands alone, and
        # only a little more where they compete.
        if self.multi:
            boost = share.sum() / 2 / sizes
        else:
            boost = np.sqrt(share.sum() / self.targets.shape[1] / sizes)
        importance = share[:, None] + positives * (boost - 1).clip(min=0)
        emphasis = _emphasis(features.sparse, positives, share) if self.emphasise else None
        return Problem(features, targets, importance, self.cost, emphasis)


def _emphasis(features: csr_array, positives: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The size of each feature's naive Bayes log ratio, much as in Wang and Manning's NBSVM."""
    present = with_data(features, np.ones_like(features.data)).T
    sparse_positives = csr_array(positives)
    holders = (present @ share)[:, None]
    inside = as_array(present @ positives)
    sizes, total = positives.sum(axis=0), share.sum()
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
