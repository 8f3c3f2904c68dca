"""The labelled documents that the queue learns from: never more than it can learn from quickly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from evapp.corpus.snapshot import Snapshot
from evapp.models.probabilities import NONE

MOST_EXAMPLES = 1500
LATEST = 50
"""The latest decisions always count, so that the queue answers to them at once."""
MOST_TOKENS = 4_000_000
FEWEST_DOCUMENTS = 200


@dataclass(frozen=True)
class Known:
    """Reviewed documents, in the order that they were decided."""

    rows: np.ndarray
    labels: Sequence[tuple[int, ...]]
    multi: bool


@dataclass(frozen=True)
class Lesson:
    rows: np.ndarray
    targets: np.ndarray
    """Examples by labels, boolean."""
    labels: list[int]
    """Each column's label id. In screening, NONE stands for all but the one sought."""
    multi: bool
    sought: int | None
    """The column being screened for, once that label has an example."""


def draw_lesson(
    snapshot: Snapshot, known: Known, find: int | None, random: np.random.Generator
) -> Lesson:
    """With too many examples, the commonest labels give up theirs first."""
    if find is None:
        answers = [labels or (NONE,) for labels in known.labels]
    else:
        answers = [(find if find in labels else NONE,) for labels in known.labels]
    sizes = Counter(chain.from_iterable(answers))
    rarest = {answer: min(map(sizes.__getitem__, answer)) for answer in set(answers)}
    turn = random.random(len(answers)) * list(map(rarest.__getitem__, answers))
    turn[-LATEST:] = 0
    order = np.argsort(turn, kind="stable")
    chosen = order[: affordable(snapshot, known.rows[order], MOST_EXAMPLES)].tolist()

    labels = sorted({label for place in chosen for label in answers[place]})
    column = {label: place for place, label in enumerate(labels)}
    targets = np.zeros((len(chosen), len(labels)), bool)
    for row, place in enumerate(chosen):
        targets[row, [column[label] for label in answers[place]]] = True
    sought = None if find is None else column.get(find)
    return Lesson(known.rows[chosen], targets, labels, known.multi and find is None, sought)


def affordable(snapshot: Snapshot, rows: np.ndarray, most: int) -> int:
    """How many of these rows, from the first, can be read in a moment."""
    within = int(snapshot.sizes[rows[:most]].cumsum().searchsorted(MOST_TOKENS, "right"))
    return max(within, FEWEST_DOCUMENTS)
