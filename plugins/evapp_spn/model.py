"""A trained SPN, and its form as data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from evapp.api import Documents, State
from evapp_spn.expert import Expert
from evapp_spn.features import Features
from evapp_spn.net import Batch, Net, Weights
from evapp_spn.tree import Tree


@dataclass(frozen=True)
class Model:
    term_weights: ndarray
    nets: list[Net]
    expert: Expert

    @classmethod
    def from_state(cls, state: State) -> Model:
        nets = [Net(Tree(**net["tree"]), Weights(**net["weights"])) for net in state["nets"]]
        return cls(state["term_weights"], nets, Expert(**state["expert"]))

    def to_state(self) -> State:
        nets = [{"tree": vars(net.tree), "weights": net.weights._asdict()} for net in self.nets]
        return {"term_weights": self.term_weights, "nets": nets, "expert": vars(self.expert)}

    def read(self, documents: Documents) -> Features:
        return Features(documents, self.term_weights, [net.tree for net in self.nets])

    def scores(self, documents: Documents) -> ndarray:
        features = self.read(documents)
        margins = np.empty((len(documents), len(self.nets)), dtype=np.float32)
        for column, net in enumerate(self.nets):
            margins[:, column] = Batch(net.tree, features.of(net.tree)).forward(net.weights).margins
        return self.expert.decide(margins)
