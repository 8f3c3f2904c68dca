"""Where a model and a person disagree. Either may be the one that is wrong."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from evapp.display import one_line
from evapp.models.metrics import Agreement
from evapp.models.probabilities import NONE

_EXCERPT = 200


@dataclass(frozen=True)
class Disagreement:
    id: str
    labels: list[str]
    predicted: list[str]
    score: float
    """How firmly the model prefers its own answer: 1 is sure, and 0.5 is a toss-up."""
    text: str
    """Its beginning."""


@dataclass(frozen=True)
class Confusion:
    """Documents that have `label` and were given `predicted` in its place. None is no label."""

    label: str | None
    predicted: str | None
    documents: int
    ids: list[str]


@dataclass(frozen=True)
class Mistakes:
    agreement: Agreement
    ids: Sequence[str]
    texts: Callable[[list[int]], Sequence[str]]
    """Gives the texts of some of the rows."""
    name: Callable[[int], str]

    def worst(self, count: int, among: np.ndarray | bool = True) -> list[Disagreement]:
        rows = np.flatnonzero(~self.agreement.exact & among).tolist()
        scores = {row: self._strength(row) for row in rows}
        rows = sorted(rows, key=lambda row: -scores[row])[:count]
        return [
            Disagreement(
                self.ids[row],
                list(map(self.name, self.agreement.truth[row])),
                list(map(self.name, self._given(row))),
                round(scores[row], 4),
                one_line(text[: 4 * _EXCERPT], _EXCERPT),
            )
            for row, text in zip(rows, self.texts(rows), strict=True)
        ]

    def confusions(self) -> list[Confusion]:
        """The commonest first."""
        found = defaultdict(list)
        for row in np.flatnonzero(~self.agreement.exact).tolist():
            missed, extra = self._differences(row)
            for pair in product(missed or [NONE], extra or [NONE]):
                found[pair].append(self.ids[row])
        confusions = [
            Confusion(self._name_or_none(label), self._name_or_none(predicted), len(ids), ids)
            for (label, predicted), ids in found.items()
        ]
        return sorted(confusions, key=lambda confusion: -confusion.documents)

    def _strength(self, row: int) -> float:
        """Where one side only adds labels, the other's chance is that they don't apply."""
        ranking, (missed, extra) = self.agreement.ranking, self._differences(row)
        if not ranking.confidence[row]:
            return 0.0
        chances = dict(
            zip(ranking.labels[row].tolist(), ranking.probabilities[row].tolist(), strict=True)
        )
        for_extra = max((chances[label] for label in extra), default=0.0)
        for_missed = min((chances.get(label, 0.0) for label in missed), default=1 - for_extra)
        return (1 + (for_extra if extra else 1 - for_missed) - for_missed) / 2

    def _given(self, row: int) -> list[int]:
        return self.agreement.ranking.labels[row, self.agreement.given[row]].tolist()

    def _differences(self, row: int) -> tuple[list[int], list[int]]:
        """The labels that the model missed, and those that it added."""
        true, given = set(self.agreement.truth[row]), set(self._given(row))
        return sorted(true - given), sorted(given - true)

    def _name_or_none(self, label: int) -> str | None:
        return None if label == NONE else self.name(label)
