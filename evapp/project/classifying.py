"""Verbs that train models and predict with them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from evapp.api import EvappError, Problem, Record, UsageError
from evapp.corpus.workspace import Workspace
from evapp.labels.reviews import reviews_of
from evapp.project.base import OneOrMore, Verbs

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions
    from evapp.models.catalogue import ModelInfo
    from evapp.models.predictions import Prediction
    from evapp.store.artifacts import Artifact


class Model:
    """A trained model. It works for as long as its project keeps it."""

    def __init__(self, project: Classifying, id: int) -> None:
        self._project, self.id = project, id

    @property
    def info(self) -> ModelInfo:
        """What it was trained on, and how far behind the labels it is now."""
        from evapp.models import catalogue

        workspace = self._project._workspace
        return catalogue.describe(workspace, catalogue.require(workspace, self.id))

    def predict(
        self,
        inputs: Any,
        *,
        min_confidence: float | None = None,
        precision: float | None = None,
        explain: bool = False,
    ) -> list[Prediction]:
        """As `Project.predict`, all at once."""
        predictions = self._project.predict(
            inputs,
            model=self.id,
            min_confidence=min_confidence,
            precision=precision,
            explain=explain,
        )
        return list(predictions)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write it to a new file, which opens as a project that has no documents."""
        from evapp.models import catalogue
        from evapp.models.model_files import export_model

        workspace = self._project._workspace
        export_model(workspace, catalogue.require(workspace, self.id), Path(path).expanduser())


class Classifying(Verbs):
    def train(
        self,
        classifier: str | None = None,
        using: str | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
    ) -> Model:
        """Train on every label, and make that the current model."""
        from evapp.models import catalogue
        from evapp.models.recipes import make_recipe
        from evapp.models.training import train

        recipe = make_recipe(self._workspace.registry, classifier, using, options, seed)
        return Model(self, catalogue.number(train(self._workspace, recipe)))

    def model(self, id: int | None = None) -> Model:
        """That model, or else the current one."""
        from evapp.models import catalogue

        return Model(self, catalogue.number(catalogue.require(self._workspace, id)))

    def fresh_model(self) -> Model:
        """The current model if it has seen every label; else a new one, trained as that was."""
        from evapp.corpus.persistence import plugin_change
        from evapp.models import catalogue
        from evapp.models.training import train

        workspace = self._workspace
        current = catalogue.current(workspace)
        if current is None:
            return self.train()
        if catalogue.describe(workspace, current).behind or plugin_change(workspace, current):
            train(workspace, catalogue.recipe_of(current))
        return self.model()

    def models(self) -> list[ModelInfo]:
        """The stored models, the newest first."""
        from evapp.models import catalogue

        return [
            catalogue.describe(self._workspace, each) for each in catalogue.every(self._workspace)
        ]

    def current_model(self) -> ModelInfo | None:
        """The facts about the current model, if there is one."""
        from evapp.models import catalogue

        current = catalogue.current(self._workspace)
        return catalogue.describe(self._workspace, current) if current else None

    def use_model(self, id: int) -> None:
        """Make an older model the current one."""
        from evapp.models import catalogue

        catalogue.choose(self._workspace, catalogue.require(self._workspace, id))

    def delete_model(self, id: int) -> None:
        """If it was the current one, the newest that is left takes its place."""
        from evapp.models import catalogue

        catalogue.delete(self._workspace, catalogue.require(self._workspace, id))

    def predict(
        self,
        inputs: Any = None,
        *,
        ids: OneOrMore | None = None,
        where: str | None = None,
        model: int | None = None,
        min_confidence: float | None = None,
        precision: float | None = None,
        explain: bool = False,
        reading: ReadOptions | None = None,
        left_out: list[Problem] | None = None,
    ) -> Iterator[Prediction]:
        """Stream predictions for a path, a list of `Path`s, texts, dicts or a data frame.

        Without inputs: for the documents with those `ids`, or those that match `where`, or else
        the unlabelled ones. Inputs aren't stored, and a prediction never becomes a label.

        Labels under `min_confidence` are held back, and so are as many as it takes for the rest
        to have that `precision`. A bad record raises an error, unless `left_out` collects them.
        """
        from evapp.models import catalogue
        from evapp.models.predictions import Manner, Predicting

        if sum(choice is not None for choice in (inputs, ids, where)) > 1:
            raise UsageError("Give only one of: a file, ids, and a query.")
        workspace, manner = self._workspace, Manner(min_confidence, precision, explain)
        stored = catalogue.require(workspace, model)
        predicting = Predicting(workspace, stored, manner)
        if inputs is not None:
            return predicting.of_records(good_records(workspace, inputs, reading, left_out, stored))
        return predicting.of_stored(self._chosen_keys(where) if ids is None else self._keys(ids))

    def _chosen_keys(self, where: str | None) -> list[int]:
        from evapp.query.selection import matching_rows

        workspace = self._workspace
        with workspace.reading_documents() as snapshot:
            if where is None:
                chosen, otherwise = reviews_of(workspace).unlabelled, "Every document is labelled."
            else:
                chosen, otherwise = matching_rows(workspace, where), "No document matches."
            keys = snapshot.keys[chosen].tolist()
        if not keys:
            workspace.monitor.notice(f"{otherwise} To predict new ones, give a file.")
        return keys


def good_records(
    workspace: Workspace,
    inputs: Any,
    reading: ReadOptions | None,
    left_out: list[Problem] | None,
    model: Artifact | None = None,
) -> Iterator[Record]:
    from evapp.ingest import ReadOptions, read_records

    def keep(item: Record | Problem) -> TypeGuard[Record]:
        if isinstance(item, Problem):
            if left_out is None:
                raise EvappError(str(item))
            left_out.append(item)
        return isinstance(item, Record)

    known = model.info.get("columns", ()) if model else workspace.corpus().settings.columns
    options = replace(reading or ReadOptions(), known_columns=known)
    return filter(keep, read_records(inputs, workspace.registry, options, workspace.monitor))
