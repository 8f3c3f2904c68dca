"""The current model's predictions for a whole corpus, in the form that queries filter by."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evapp.corpus.workspace import Workspace
from evapp.models import catalogue
from evapp.models.stored_predictions import stored_ranking


class Predicted(NamedTuple):
    """What the current model says of the corpus: row `rows[i]` has the label id `labels[i]`."""

    rows: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray
    """By row. NaN where there is no prediction."""


def predicted(workspace: Workspace) -> Predicted:
    with workspace.reading() as snapshot:
        model = catalogue.current(workspace)

        def make() -> Predicted:
            if model is None:
                workspace.monitor.notice("There are no predictions yet. Run `evapp train` first.")
                nothing = np.zeros(0, np.int64)
                return Predicted(nothing, nothing, np.full(len(snapshot), np.nan))
            ranking = stored_ranking(workspace, snapshot, model)
            rows, places = np.nonzero(ranking.given)
            confidence = np.where(ranking.confidence > 0, ranking.confidence, np.nan)
            return Predicted(rows, ranking.labels[rows, places], confidence)

        corpus = workspace.corpus()
        return snapshot.kept("predicted", make, model and (model.id, corpus.label_revision))
