"""The representation. Its state names a model; the model's weights stay outside the project."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from evapp.api import Context, Documents, State
from evapp_embeddings import sources
from evapp_embeddings.encoder import Encoder

# Both libraries report on their use unless these are set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@dataclass
class Embeddings:
    model: str
    passages: int

    def fit(self, documents: Documents, context: Context) -> State:
        context.progress(f"Fetching {self.model}", 0)
        source = sources.fetch(self.model)
        _encoder(**source)  # A model that can't run should fail before it is recorded.
        return {"source": source}

    def transform(self, state: State, documents: Documents) -> np.ndarray:
        return _encoder(**state["source"]).encode(documents.texts, self.passages)


@lru_cache(maxsize=1)
def _encoder(**source: str) -> Encoder:
    return Encoder(sources.locate(source))
