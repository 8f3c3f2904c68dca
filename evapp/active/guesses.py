"""What the queue's model thinks of the documents that it offers."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evapp.active.quick_model import QuickModel
from evapp.api import Evidence
from evapp.api.matrices import best_rows
from evapp.corpus.snapshot import Snapshot
from evapp.models.probabilities import NONE

_WORDS_SHOWN = 6


class Guess(NamedTuple):
    labels: tuple[str, ...]
    scores: dict[str, float]
    evidence: list[Evidence]


def guesses(
    snapshot: Snapshot,
    model: QuickModel | None,
    rows: np.ndarray,
    name: Callable[[int], str],
    explain: bool,
) -> list[Guess]:
    """They are blank for empty documents, and until there are labels to tell apart."""
    made = [Guess((), {}, []) for _ in rows]
    worded = np.flatnonzero(snapshot.lengths[rows])
    if model is None or len(model.lesson.labels) < 2 or not len(worded):
        return made
    ranking = model.rank(rows[worded])
    # Most documents lack the label sought, so being the only candidate doesn't earn it.
    suggested = ranking.given if model.lesson.sought is None else ranking.passed
    for place, labels, chances, given in zip(
        worded, ranking.labels, ranking.probabilities, suggested, strict=True
    ):
        real = labels != NONE
        names = map(name, labels[real].tolist())
        scores = dict(zip(names, chances[real].astype(float).round(4).tolist(), strict=True))
        evidence = _evidence(snapshot, model, rows[place], labels[real][0]) if explain else []
        made[place] = Guess(tuple(map(name, labels[given].tolist())), scores, evidence)
    return made


def _evidence(snapshot: Snapshot, model: QuickModel, row: int, label: int) -> list[Evidence]:
    words, vocabulary = model.sample.vectors(np.array([row])).words, snapshot.vocabulary
    terms = words.indices
    credit = words.data * model.word_weights(label)[terms] * ~vocabulary.stop[terms]
    best = best_rows(credit, _WORDS_SHOWN)
    return [Evidence(vocabulary.words[terms[place]], float(credit[place])) for place in best]
