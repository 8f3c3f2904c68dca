"""Verbs that give arrays, for use with other libraries."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evapp.corpus.representations import representations_of
from evapp.project.base import OneOrMore, Verbs, listed

if TYPE_CHECKING:
    from evapp.api import Matrix


class Matrices(Verbs):
    def vectors(self, texts: OneOrMore, using: str | None = None) -> Matrix:
        """A row for each text, in a representation learned from the corpus. Nothing is added."""
        workspace = self._workspace
        with workspace.reading():
            fitted = representations_of(workspace).get(using)
            return fitted.transform(workspace.view_texts(listed(texts)))

    def probabilities(self, texts: OneOrMore, labels: OneOrMore) -> np.ndarray:
        """Texts by labels, from the current model. `predict` gives only the likeliest few."""
        from evapp.labels.log import require_label
        from evapp.models import catalogue
        from evapp.models.stored_predictions import as_labelled_now
        from evapp.store.labels import Labels

        workspace = self._workspace
        with workspace.reading() as snapshot:
            known = Labels(workspace.db, snapshot.corpus.id)
            wanted = [require_label(known, name).id for name in listed(labels)]
            predictor = catalogue.load(workspace, catalogue.require(workspace, None))
            in_full = replace(predictor, places=len(predictor.scorer.labels))
            ranking = as_labelled_now(in_full.rank(workspace.view_texts(listed(texts))), known)
        rows, places = np.nonzero(ranking.labels > 0)
        by_id = np.zeros((len(ranking.labels), max([*wanted, ranking.labels.max(initial=0)]) + 1))
        by_id[rows, ranking.labels[rows, places]] = ranking.probabilities[rows, places]
        return by_id[:, wanted]
