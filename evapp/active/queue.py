"""Chooses what to label next, from a bounded pool, so that the corpus's size hardly matters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from evapp import defaults
from evapp.active.learner import CandidatePool, Learner
from evapp.active.shortlist import shortlist
from evapp.api import NotFound, Trait
from evapp.api.matrices import turns_by_rarity
from evapp.corpus.near_duplicates import duplicate_groups
from evapp.corpus.representations import LearningContext
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.views import View
from evapp.corpus.workspace import Workspace
from evapp.labels.log import require_label
from evapp.labels.reviews import reviews_of
from evapp.models.probabilities import NONE
from evapp.models.recipes import Recipe, make_recipe
from evapp.models.training_set import Labelled, label_matrix
from evapp.store import documents

KIND = "strategy"
# These bounds keep a batch to about a second. Long documents meet the one on tokens first.
MOST_CANDIDATES = 4000
MOST_EXAMPLES = 1500
MOST_TOKENS = 4_000_000
FEWEST_DOCUMENTS = 200
LATEST = 50
"""The latest decisions always count, so that the queue answers to them at once."""
COPY_SIMILARITY = 0.9
"""Stricter than elsewhere: short texts that differ in one word often differ in their label."""
_BACKGROUND = 500
"""Documents beside the examples from which to learn which words are common."""
_CLOSING_ONE_IN = 5
"""The share of a batch that copies of finds may take: more would starve the learning."""


class Answers(NamedTuple):
    """Reviewed documents, in the order that they were decided."""

    rows: np.ndarray
    labels: Sequence[tuple[int, ...]]
    multi: bool


class Choice(NamedTuple):
    rows: np.ndarray
    learner: Learner
    copies_of_finds: np.ndarray
    """In screening, the candidates that repeat a relevant document."""


@dataclass(frozen=True)
class Queue:
    """Use it inside `Workspace.reading`. The same labels and seed give the same batch."""

    workspace: Workspace
    snapshot: Snapshot
    recipe: Recipe
    """The classifier, and the seed."""
    find: int | None = None
    """The id of a label to screen for."""
    strategy: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The strategy's."""

    @classmethod
    def of(
        cls,
        workspace: Workspace,
        snapshot: Snapshot,
        find: str | None,
        classifier: str | None,
        classifier_options: Mapping[str, Any] | None,
        using: str | None,
        seed: int = 0,
    ) -> Queue:
        """Check a person's choices, and fill in the rest."""
        name = classifier or defaults.QUEUE_CLASSIFIER
        recipe = make_recipe(workspace.registry, name, using, classifier_options, seed)
        try:
            sought = None if find is None else require_label(reviews_of(workspace).labels, find).id
        except NotFound as error:
            advice = "To start one, give it to a document: `evapp label add ID LABEL`."
            raise NotFound(f"{error} {advice}") from None
        return cls(workspace, snapshot, recipe, sought)

    def with_strategy(self, name: str | None, options: Mapping[str, Any] | None) -> Queue:
        if name:
            self.workspace.registry.options(KIND, name, options)
        return replace(self, strategy=name, options=options or {})

    @property
    def usual_strategy(self) -> str:
        return defaults.STRATEGY if self.find is None else defaults.SCREENING_STRATEGY

    def choose(self, answers: Answers, available: np.ndarray, count: int) -> Choice:
        """Some of the rows that a mask allows.

        Copies come after all the rest, but for a few copies of finds, and empty documents last.
        """
        random = np.random.default_rng([self.recipe.seed, len(answers.rows)])
        examples = self._examples(answers, random)
        relevant = np.array([self.find in labels for labels in examples.labels], bool)
        name = self.strategy or (self.usual_strategy if relevant.any() else defaults.STRATEGY)
        worded = self.snapshot.lengths > 0
        rows = self._candidates(name, examples.rows, relevant, available & worded, count, random)

        learner, groups = self._learner(examples, rows)
        known_groups = learner.training_set.groups
        distinct = np.zeros(len(rows), bool)
        distinct[np.unique(groups, return_index=True)[1]] = True
        distinct &= ~np.isin(groups, known_groups)
        distinct &= ~self._are_exact_copies(rows, np.setdiff1d(answers.rows, examples.rows))
        # These teach nothing, but recall counts them, so a few close each batch.
        copies_of_finds = rows[np.isin(groups, known_groups[relevant])]
        closing = copies_of_finds[: max(count // _CLOSING_ONE_IN, 1)]

        pool = CandidatePool(learner, np.flatnonzero(distinct))
        picks = self._ask(name, pool, min(count - len(closing), len(pool)), random)
        chosen = np.concatenate([rows[distinct][picks], closing])
        rest = rows[~np.isin(rows, chosen)], np.flatnonzero(available & ~worded)
        return Choice(np.concatenate([chosen, *rest])[:count], learner, copies_of_finds)

    def learner_for(self, answers: Answers, rows: np.ndarray) -> Learner:
        """To guess at rows that were chosen some other way."""
        random = np.random.default_rng([self.recipe.seed, len(answers.rows)])
        examples = self._examples(answers, random)
        others = np.setdiff1d(np.flatnonzero(self.snapshot.lengths), answers.rows)
        background = self._few(random.permutation(others), _BACKGROUND)
        return self._learner(examples, np.union1d(rows, background))[0]

    def _examples(self, answers: Answers, random: np.random.Generator) -> Answers:
        """As many as can be learned from quickly. The commonest labels give up theirs first."""
        multi = answers.multi and self.find is None
        if self.find is None:
            labels = [(ids if multi else ids[:1]) or (NONE,) for ids in answers.labels]
        else:
            labels = [(self.find if self.find in ids else NONE,) for ids in answers.labels]
        turns = turns_by_rarity(label_matrix(labels)[1], random)
        turns[-LATEST:] = 0
        order = np.argsort(turns, kind="stable")
        order = order[self.snapshot.sizes[answers.rows[order]] > 0]
        rows = self._few(answers.rows[order], MOST_EXAMPLES)
        return Answers(rows, [labels[place] for place in order[: len(rows)].tolist()], multi)

    def _candidates(
        self,
        strategy: str,
        examples: np.ndarray,
        relevant: np.ndarray,
        allowed: np.ndarray,
        count: int,
        random: np.random.Generator,
    ) -> np.ndarray:
        """Rows in random order: a sample, or a shortlist for a strategy that wants one."""
        shuffled = random.permutation(np.flatnonzero(allowed))
        rows = self._few(shuffled, MOST_CANDIDATES, 2 * count)
        wants_shortlist = Trait.SHORTLIST in self.workspace.registry.spec(KIND, strategy).traits
        if len(rows) == len(shuffled) or not relevant.any() or not wants_shortlist:
            return rows
        using, size = self.recipe.using, len(rows)
        best = shortlist(self.workspace, self.snapshot, using, examples, relevant, shuffled, size)
        return random.permutation(self._few(best, MOST_CANDIDATES, 2 * count))

    def _few(self, rows: np.ndarray, most: int, fewest: int = 0) -> np.ndarray:
        """As many of these rows, from the first, as can be read in a moment."""
        within = int(self.snapshot.sizes[rows[:most]].cumsum().searchsorted(MOST_TOKENS, "right"))
        return rows[: max(within, FEWEST_DOCUMENTS, fewest)]

    def _learner(self, examples: Answers, rows: np.ndarray) -> tuple[Learner, np.ndarray]:
        """It comes with a number for each of the rows, which its copies share."""
        everything = np.union1d(examples.rows, rows)

        def read() -> tuple[View, np.ndarray]:
            view = self.snapshot.view(everything)
            groups = duplicate_groups(view, COPY_SIMILARITY)
            view.counts  # noqa: B018 - counted once, for every subset
            return view, groups

        # In a small corpus the rows are the same from one batch to the next.
        view, groups = self.snapshot.kept("queue", read, everything.tobytes())
        known, unknown = everything.searchsorted(examples.rows), everything.searchsorted(rows)
        labels, targets = label_matrix(examples.labels)
        training_set = Labelled(view.subset(known), labels, targets, examples.multi, groups[known])
        ids = labels.tolist()
        sought = ids.index(self.find) if self.find in ids else None
        learner = Learner(self.workspace, self.recipe, training_set, view.subset(unknown), sought)
        return learner, groups[unknown]

    def _are_exact_copies(self, rows: np.ndarray, unread: np.ndarray) -> np.ndarray:
        """Labelled documents beyond the training set aren't read, so only exact copies show."""
        if not len(unread):
            return np.zeros(len(rows), bool)
        db, keys = self.snapshot.db, self.snapshot.keys_of
        return np.isin(documents.digests(db, keys(rows)), documents.digests(db, keys(unread)))

    def _ask(
        self, name: str, pool: CandidatePool, count: int, random: np.random.Generator
    ) -> np.ndarray:
        registry = self.workspace.registry
        strategy = registry.create(KIND, name, registry.options(KIND, name, self.options))
        if not count:
            return np.zeros(0, int)
        context = LearningContext(self.workspace, int(random.integers(2**31)))
        with registry.blame(KIND, name):
            rows = np.asarray(strategy.choose(pool, count, context))
            if rows.shape != (count,) or len(np.intersect1d(rows, np.arange(len(pool)))) != count:
                raise ValueError(f"choose must give {count} different rows of the pool")
        return rows.astype(np.int64)
