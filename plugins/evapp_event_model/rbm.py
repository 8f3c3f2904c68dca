"""WC-RBM: a Bernoulli restricted Boltzmann machine on word-class presence (equations 10 to 12)."""

from __future__ import annotations

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from evapp.api import Context, State
from evapp_event_model.topic_model import TopicModel

_BATCH = 64
_UPDATES = 6000
"""Passes are chosen so as to make about this many."""
_MOST_PASSES = 500
_FIRST_RATE = 0.1


class ClassRbm(TopicModel):
    def learn(self, counts: csr_array, topics: int, context: Context) -> State:
        from sklearn.neural_network import BernoulliRBM

        present = (counts > 0).toarray()
        random = np.random.default_rng(context.seed)
        machine = BernoulliRBM(topics, batch_size=_BATCH, random_state=context.seed)
        # Otherwise the hidden units are spent on learning how common each class is.
        machine.intercept_visible_ = logit((present.sum(axis=0) + 1) / (len(present) + 2))
        batches = math.ceil(len(present) / _BATCH)
        passes = self.passes or min(math.ceil(_UPDATES / batches), _MOST_PASSES)
        for done in range(passes):
            context.progress("Learning topics", done, passes)
            machine.learning_rate = _FIRST_RATE * (1 - done / passes)
            for rows in np.array_split(random.permutation(len(present)), batches):
                machine.partial_fit(present[rows])
        return {
            "weights": machine.components_.astype(np.float32),
            "biases": machine.intercept_hidden_.astype(np.float32),
        }

    def infer(self, state: State, counts: np.ndarray) -> np.ndarray:
        """Each hidden unit's probability of being on."""
        return expit((counts > 0) @ state["weights"].T + state["biases"])
