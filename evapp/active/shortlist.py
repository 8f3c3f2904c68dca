"""Narrows a large corpus to the documents that might have the label being screened for."""

from __future__ import annotations

import numpy as np

from evapp.active.quick_model import QuickModel
from evapp.active.sample import dense_names
from evapp.api.matrices import best_rows
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.search.bm25 import Bm25
from evapp.search.spaces import Space

_WORDS = 80


def shortlist(
    workspace: Workspace,
    snapshot: Snapshot,
    model: QuickModel,
    sought: int,
    shuffled: np.ndarray,
    using: str | None,
    size: int,
) -> np.ndarray:
    """Some of `shuffled`: in turn the best by the model's words, by its meaning, and by chance."""
    weights = model.word_weights(sought)[: len(snapshot.vocabulary)]
    weights[snapshot.vocabulary.stop] = 0
    terms = best_rows(weights, _WORDS).tolist()
    bm25 = Bm25(workspace, snapshot)
    bm25.prepare(terms)
    rankings = [bm25.scores({term: float(weights[term]) for term in terms})]
    for name in dense_names(workspace, using):
        space = Space(workspace, snapshot, name)
        direction = model.coefficients(sought) @ space.vectors[model.lesson.rows]
        rankings += space.cosines(direction[None, :])

    best = [best_rows(scores[shuffled], size, -np.inf) for scores in rankings]
    in_turn = np.column_stack([*best, np.arange(len(best[0]))]).ravel()
    _, first_turns = np.unique(in_turn, return_index=True)
    return shuffled[in_turn[np.sort(first_turns)]]
