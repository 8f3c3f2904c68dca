"""Verbs that measure classifiers, and labels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from evapp.api import Problem, UsageError
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.project.classifying import good_records

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions
    from evapp.models.comparison import Contender
    from evapp.models.evaluation import Evaluation
    from evapp.models.mistakes import Disagreement


class Evaluating(Verbs):
    def evaluate(
        self,
        inputs: Any = None,
        *,
        where: str | None = None,
        model: int | None = None,
        classifier: str | None = None,
        using: str | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
        reading: ReadOptions | None = None,
        left_out: list[Problem] | None = None,
    ) -> Evaluation:
        """Measure the current model on labelled `inputs`, which are read as `predict` reads them.

        Without inputs, measure its method (or the one that you name) on the corpus's own labels:
        on those that match `where`, or else on an audit sample, or else by cross-validation.
        """
        from evapp.models import catalogue, evaluation
        from evapp.models.recipes import make_recipe

        workspace, method_given = self._workspace, bool(classifier or using or options)
        if inputs is not None:
            if method_given or where is not None:
                raise UsageError(
                    "A file measures a trained model, so it takes no query, classifier, "
                    "representation or option. Train with those first."
                )
            stored = catalogue.require(workspace, model)
            records = good_records(workspace, inputs, reading, left_out, stored)
            return evaluation.on_records(workspace, stored, records)
        if model is not None and method_given:
            raise UsageError("Name a model, or a classifier and its options, but not both.")
        if method_given or (model is None and not catalogue.current(workspace)):
            recipe = make_recipe(workspace.registry, classifier, using, options, seed)
        else:
            recipe = replace(catalogue.recipe_of(catalogue.require(workspace, model)), seed=seed)
        from evapp.query.selection import matching_rows

        with workspace.reading_documents():
            chosen = None if where is None else matching_rows(workspace, where)
            return evaluation.on_own_labels(workspace, recipe, chosen)

    def compare(
        self, classifiers: OneOrMore = (), using: OneOrMore = (), *, seed: int = 0
    ) -> list[Contender]:
        """Rank classifiers and representations on the corpus's labels: those named, or all."""
        from evapp.models.comparison import compare

        return compare(self._workspace, listed(classifiers), listed(using), seed)

    def suspects(self, k: int = 20, *, seed: int = 0) -> list[Disagreement]:
        """The labelled documents whose labels are likeliest to be mistakes. Nothing is changed."""
        from evapp.models.evaluation import suspects
        from evapp.models.recipes import make_recipe

        return suspects(self._workspace, make_recipe(self._workspace.registry, seed=seed), k)
