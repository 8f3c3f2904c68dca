from dataclasses import dataclass

import numpy as np

from evapp.api import Context, Documents, State


@dataclass
class Commonest:
    size: int

    def fit(self, documents: Documents, context: Context) -> State:
        uses = documents.counts.sum(axis=0) * ~documents.vocabulary.stop
        return {"terms": np.argsort(-uses, kind="stable")[: self.size]}

    def transform(self, state: State, documents: Documents) -> np.ndarray:
        return documents.counts[:, state["terms"]].sign().toarray()
