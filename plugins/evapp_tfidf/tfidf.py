"""Unit-length TF-IDF rows with smoothed IDF, as scikit-learn defines them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from evapp.api import Context, Documents, State
from evapp.api.matrices import smoothed_idf, unit


@dataclass
class Tfidf:
    sublinear: bool
    stop_words: bool

    def fit(self, documents: Documents, context: Context) -> State:
        holders = np.bincount(documents.counts.indices, minlength=len(documents.vocabulary))
        idf = smoothed_idf(holders, len(documents))
        idf[holders == 0] = 0
        if not self.stop_words:
            idf[documents.vocabulary.stop] = 0
        return {"idf": idf.astype(np.float32)}

    def transform(self, state: State, documents: Documents) -> csr_array:
        weights = documents.counts.copy()
        if self.sublinear:
            weights.data = 1 + np.log(weights.data)
        weights.data *= state["idf"][weights.indices]
        weights.eliminate_zeros()
        return unit(weights)
