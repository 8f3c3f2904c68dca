"""Unit-length TF-IDF rows with smoothed IDF, as scikit-learn defines them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from evapp.api import Context, Documents, State
from evapp.api.features import document_frequencies, tfidf
from evapp.api.matrices import smoothed_idf


@dataclass
class Tfidf:
    sublinear: bool
    stop_words: bool

    def fit(self, documents: Documents, context: Context) -> State:
        holders = document_frequencies(documents.counts)
        idf = smoothed_idf(holders, len(documents))
        idf[holders == 0] = 0
        if not self.stop_words:
            idf[documents.vocabulary.stop] = 0
        return {"idf": idf.astype(np.float32)}

    def transform(self, state: State, documents: Documents) -> csr_array:
        return tfidf(documents.counts, state["idf"], sublinear=self.sublinear)
