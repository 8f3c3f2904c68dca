"""The labels of a whole corpus, in the form that learning and filtering need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.store import decisions, documents
from evapp.store.corpora import Corpus
from evapp.store.database import Database
from evapp.store.decisions import REVIEWED, SKIPPED, Decision
from evapp.store.labels import Labels

# A few double-tagged documents are slips, or borderline cases, not a way of working.
_MULTI_SHARE = 0.02


def takes_several(setting: bool | None, tally: Iterable[tuple[Decision, int]]) -> bool:
    """Whether documents take several labels: as a person set it, or else as the labels suggest."""
    if setting is not None:
        return setting
    labelled = several = 0
    for decision, count in tally:
        labelled += count * (len(decision.labels) > 0)
        several += count * (len(decision.labels) > 1)
    return several > _MULTI_SHARE * labelled


class Reviews:
    """The reviewed documents, in the order that they were decided."""

    def __init__(self, db: Database, corpus: Corpus, snapshot: Snapshot) -> None:
        self.labels = Labels(db, corpus.id)
        decided = decisions.every(db, corpus.id, self.labels)
        rows = snapshot.rows_of_keys(decided.keys)
        states = np.array([decision.state for decision in decided.decisions], object)
        reviewed = np.flatnonzero((states == REVIEWED) & (rows >= 0))

        self.rows: np.ndarray = rows[reviewed]
        self.decisions = [decided.decisions[place] for place in reviewed.tolist()]
        self.decision_ids = np.array(decided.ids, np.int64)[reviewed]
        self.skipped: np.ndarray = rows[(states == SKIPPED) & (rows >= 0)]
        self.unlabelled = np.ones(len(snapshot), bool)
        """By row. Skipped documents count as unlabelled."""
        self.unlabelled[self.rows] = False
        self.multi = takes_several(corpus.settings.multi, Counter(self.decisions).items())


def reviews_of(workspace: Workspace) -> Reviews:
    """Every current decision, by row of the snapshot."""
    with workspace.reading() as snapshot, workspace.db.reading():
        corpus = workspace.corpus()
        make = partial(Reviews, workspace.db, corpus, snapshot)
        return snapshot.kept("reviews", make, corpus.label_revision)


@dataclass(frozen=True)
class Status:
    corpus: str
    documents: int
    labelled: int
    """Reviewed documents, including those to which no label applies."""
    skipped: int
    labels: int
    labels_each: str
    """Either "one" or "several" a document."""
    labels_each_inferred: bool
    language: str
    tokenizer: str
    terms: int


def status_of(db: Database, corpus: Corpus) -> Status:
    labels, settings = Labels(db, corpus.id), corpus.settings
    tally = decisions.tally(db, corpus.id, labels)
    return Status(
        corpus=corpus.name,
        documents=documents.count(db, corpus.id),
        labelled=sum(count for each, count in tally if each.state == decisions.REVIEWED),
        skipped=sum(count for each, count in tally if each.state == decisions.SKIPPED),
        labels=len(labels.by_name),
        labels_each="several" if takes_several(settings.multi, tally) else "one",
        labels_each_inferred=settings.multi is None,
        language=settings.language,
        tokenizer=settings.tokenizer,
        terms=corpus.terms,
    )
