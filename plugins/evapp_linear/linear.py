"""Support vector machines on any representation's vectors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array, issparse

from evapp.api import Context, Examples, Learned, Matrix, State
from evapp.api.matrices import unit
from evapp_linear.svm import Machines
from evapp_linear.validation import Validation
from evapp_linear.weights import Features, Weights

COSTS = (1.0, 0.2, 5.0)
"""Those that are tried. The first wins a tie."""
STEPS = 30
"""More than the blend takes: dense vectors and a high cost converge slowly."""


@dataclass
class Linear:
    cost: float

    def fit(self, examples: Examples, context: Context) -> Learned:
        features, validation = _features(examples.inputs), Validation.of(examples)
        # Dense vectors may all point much the same way: what counts is how they differ.
        centre = features.dense.mean(axis=0)
        spread = np.sqrt(features.dense.var(axis=0).sum()).clip(min=1e-4)
        features = Features(features.sparse, (features.dense - centre) / spread)
        members = [
            Machines(
                features, examples.targets, examples.multi, context.seed, cost, steps=STEPS
            ).fit(validation, partial(context.progress, f"Training with cost {cost:g}"))
            for cost in ([self.cost] if self.cost else COSTS)
        ]
        truth = examples.targets[validation.rows].toarray()
        best = max(members, key=lambda member: _firsts_right(member.held_out, truth))
        return Learned(vars(best.weights.uncentred(centre, spread)), best.held_out, validation.rows)

    def scores(self, state: State, inputs: Matrix) -> np.ndarray:
        return Weights(**state).scores(_features(inputs))


def _features(vectors: Matrix) -> Features:
    rows, scaled = vectors.shape[0], unit(vectors)
    if issparse(vectors):
        return Features(scaled, np.zeros((rows, 0), np.float32))
    return Features(csr_array((rows, 0), dtype=np.float32), scaled)


def _firsts_right(scores: np.ndarray, truth: np.ndarray) -> int:
    return truth[np.arange(len(truth)), scores.argmax(axis=1)].sum()
