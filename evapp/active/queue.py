"""Chooses what to label next, from a bounded pool, so that the corpus's size hardly matters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evapp.active.lesson import Known, Lesson, affordable, draw_lesson
from evapp.active.quick_model import Candidates, QuickModel
from evapp.active.sample import Sample
from evapp.active.shortlist import shortlist
from evapp.api import Trait
from evapp.corpus.representations import LearningContext
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.store import documents

KIND = "strategy"
DEFAULT = "informative"
SCREENING = "likeliest"
MOST_CANDIDATES = 4000
_BACKGROUND = 500
"""Documents beside the examples from which a model learns which words are common."""
_CLOSING_ONE_IN = 5


@dataclass(frozen=True)
class Queue:
    """Use it inside `Workspace.reading`. The same labels and seed give the same batch."""

    workspace: Workspace
    snapshot: Snapshot
    find: int | None = None
    """The id of a label to screen for."""
    strategy: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    using: str | None = None
    seed: int = 0

    def choose(
        self, known: Known, available: np.ndarray, count: int
    ) -> tuple[np.ndarray, QuickModel]:
        """Some of the rows that a mask allows, and a model that can score those with words.

        Copies come after all the rest, but for a few copies of finds, and empty documents last.
        """
        random = np.random.default_rng([self.seed, len(known.rows)])
        lesson = draw_lesson(self.snapshot, known, self.find, random)
        name = self.strategy or (DEFAULT if lesson.sought is None else SCREENING)
        worded = self.snapshot.lengths > 0
        rows = self._gather(name, lesson, np.flatnonzero(available & worded), count, random)
        model = self._model(lesson, rows)
        distinct = rows[~self._are_copies(model, known, rows)]
        pool = Candidates(model, distinct, self.snapshot.view(distinct))
        closing = copies_of_finds(model, rows)[: max(count // _CLOSING_ONE_IN, 1)]
        picks = self._ask(name, pool, min(count - len(closing), len(pool)), random)
        chosen = np.concatenate([distinct[picks], closing])
        rest = rows[~np.isin(rows, chosen)], np.flatnonzero(available & ~worded)
        return np.concatenate([chosen, *rest])[:count], model

    def model_for(self, known: Known, rows: np.ndarray) -> QuickModel:
        """A model that can score rows that were chosen some other way."""
        random = np.random.default_rng([self.seed, len(known.rows)])
        lesson = draw_lesson(self.snapshot, known, self.find, random)
        background = random.permutation(len(self.snapshot))
        return self._model(lesson, rows, self._few(background, _BACKGROUND))

    def _gather(
        self, name: str, lesson: Lesson, rows: np.ndarray, count: int, random: np.random.Generator
    ) -> np.ndarray:
        shuffled = random.permutation(rows)
        fewest = 2 * count
        sample = self._few(shuffled, MOST_CANDIDATES, fewest)
        wants_shortlist = Trait.SHORTLIST in self.workspace.registry.spec(KIND, name).traits
        if len(sample) == len(rows) or lesson.sought is None or not wants_shortlist:
            return sample
        model = self._model(lesson, sample[:_BACKGROUND])
        sought = lesson.labels[lesson.sought]
        best = shortlist(
            self.workspace, self.snapshot, model, sought, shuffled, self.using, len(sample)
        )
        return random.permutation(self._few(best, MOST_CANDIDATES, fewest))

    def _few(self, rows: np.ndarray, most: int, fewest: int = 0) -> np.ndarray:
        return rows[: max(affordable(self.snapshot, rows, most), fewest)]

    def _model(self, lesson: Lesson, *rows: np.ndarray) -> QuickModel:
        everything = np.concatenate([lesson.rows, *rows])
        if not len(everything):  # every document is empty
            everything = np.arange(1)
        return QuickModel(Sample.of(self.workspace, self.snapshot, everything, self.using), lesson)

    def _are_copies(self, model: QuickModel, known: Known, rows: np.ndarray) -> np.ndarray:
        """Which rows repeat an earlier row or a labelled document."""
        groups = model.sample.groups(rows)
        copies = np.ones(len(rows), bool)
        copies[np.unique(groups, return_index=True)[1]] = False
        copies |= np.isin(groups, model.sample.groups(model.lesson.rows))
        # Labelled documents outside the lesson aren't read, so only their exact copies show.
        unread = np.setdiff1d(known.rows, model.lesson.rows, assume_unique=True)
        if len(unread):
            copies |= np.isin(self._digests(rows), self._digests(unread))
        return copies

    def _digests(self, rows: np.ndarray) -> list[int]:
        return documents.digests(self.snapshot.db, self.snapshot.keys_of(rows))

    def _ask(
        self, name: str, pool: Candidates, count: int, random: np.random.Generator
    ) -> np.ndarray:
        registry = self.workspace.registry
        strategy = registry.create(KIND, name, registry.options(KIND, name, self.options))
        if not count:
            return np.zeros(0, int)
        context = LearningContext(self.workspace, int(random.integers(2**31)))
        with registry.blame(KIND, name):
            return checked_choice(strategy.choose(pool, count, context), len(pool), count)


def copies_of_finds(model: QuickModel, rows: np.ndarray) -> np.ndarray:
    """They teach nothing, but recall counts them, so a few close each batch of a screening."""
    lesson, groups = model.lesson, model.sample.groups
    if lesson.sought is None:
        return rows[:0]
    return rows[np.isin(groups(rows), groups(lesson.rows[lesson.targets[:, lesson.sought]]))]


def checked_choice(choice: Any, candidates: int, count: int) -> np.ndarray:
    """A strategy's rows. Raises ValueError if they break the contract."""
    rows = np.asarray(choice)
    if rows.shape != (count,) or len(np.intersect1d(rows, np.arange(candidates))) != count:
        raise ValueError(f"choose must give {count} different rows of the pool")
    return rows.astype(np.int64)
