"""Checks for the components that learn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import evapp
from evapp.api import Record
from evapp.project import Project
from evapp.testing.scratch import AWKWARD, SUBJECTS, Options, promise, records, scratch_project

_DOCUMENTS = 48


def check_representation(name: str, options: Options = None) -> None:
    """Shapes, awkward texts, batch independence, reloading, repeatability and later words."""

    def learn(project: Project) -> None:
        project.index(name, options, seed=1)

    def vectors(project: Project, texts: list[str]) -> np.ndarray:
        found: Any = project.vectors(texts, name)
        return found if isinstance(found, np.ndarray) else found.toarray()

    unlabelled = [replace(record, labels=None) for record in records(_DOCUMENTS)]
    found = _check_steady(unlabelled, learn, vectors)
    promise(np.ptp(found, axis=0).any(), "different documents get different vectors")
    with scratch_project(unlabelled) as project:
        learn(project)
        project.add([Record("orbit rocket quokka", id="later")], index=False)
        promise(project.similar("later", using=name), "a later document finds similar ones")


def check_classifier(name: str, options: Options = None, using: str | None = None) -> None:
    """As for a representation, and it must learn easy labels: one a document, and several."""

    def learn(project: Project) -> None:
        project.train(name, using, options, seed=1)

    def probabilities(project: Project, texts: list[str]) -> np.ndarray:
        return project.probabilities(texts, SUBJECTS)

    _check_steady(records(_DOCUMENTS), learn, probabilities)
    lone = Record("thunder drizzle", labels=("weather",))
    for several in (False, True):
        with scratch_project([*records(_DOCUMENTS, several=several), lone]) as project:
            learn(project)
            unseen = records(12, seed=1, several=several)
            said = project.predict([record.text for record in unseen], explain=True)
            right = [
                set(p.labels) == set(r.labels or ()) for p, r in zip(said, unseen, strict=True)
            ]
            promise(
                np.mean(right) >= 0.75, f"it learns {'several' if several else 'single'} labels"
            )


def check_strategy(name: str, options: Options = None) -> None:
    """Different unlabelled documents, repeatably, from no labels until none is left."""
    truth = {record.id: record.labels or () for record in records(20)}
    with scratch_project([replace(record, labels=None) for record in records(20)]) as project:

        def ask(count: int, find: str | None) -> list[str]:
            batch = project.next(count, find=find, strategy=name, options=options)
            return [offer.id for offer in batch]

        for count in (1, 6, 6, 10):
            labels = project.labels()
            for find in (None, *(label.name for label in labels[:1])):
                ids = ask(count, find)
                promise(len(truth.keys() & ids) == min(count, len(truth)), "it fills a batch")
                promise(ids == ask(count, find), "the same seed gives the same batch")
            for id in ids:
                project.label(id, truth.pop(id))


def _check_steady(
    documents: list[Record],
    learn: Callable[[Project], None],
    apply: Callable[[Project, list[str]], np.ndarray],
) -> np.ndarray:
    texts = [record.text for record in records(4, seed=1)] + AWKWARD

    def same(other: np.ndarray, what: str) -> None:
        promise(found.shape == other.shape and np.allclose(found, other, atol=1e-4), what)

    with scratch_project(documents) as project:
        learn(project)
        found = apply(project, texts)
        alone = [apply(project, [text]) for text in texts]
        promise(len({each.shape for each in alone}) == 1, "every batch has the same width")
        same(np.vstack(alone), "a document's result doesn't depend on its batch")
        with evapp.open(project.path) as reopened:
            same(apply(reopened, texts), "the stored state gives the same results")
    with scratch_project(documents) as project:
        learn(project)
        same(apply(project, texts), "the same seed gives the same results")
    return found
