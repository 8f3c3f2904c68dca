"""evapp's representations and classifiers as scikit-learn estimators of texts."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import is_multilabel
from sklearn.utils.validation import check_is_fitted

import evapp
from evapp.api import Matrix, Record
from evapp.corpus.representations import representations_of
from evapp.models.model_files import as_file
from evapp.project import Project

Options = Mapping[str, Any] | None


class _TextEstimator(BaseEstimator):
    """What it learned is the bytes of an exported model, to copy and send to workers."""

    language: str
    project_: bytes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    @contextmanager
    def _fitting(self, records: Iterable[Record]) -> Iterator[Project]:
        with _scratch_project(b"") as project:
            project.configure(language=self.language)
            if left_out := project.add(list(records), index=False).left_out:
                raise ValueError(str(left_out[0]))
            yield project

    @contextmanager
    def _fitted(self) -> Iterator[Project]:
        check_is_fitted(self)
        with _scratch_project(self.project_) as project:
            yield project


class TextVectorizer(TransformerMixin, _TextEstimator):
    """Texts to vectors, by any representation."""

    def __init__(
        self,
        using: str | None = None,
        options: Options = None,
        language: str = "english",
        seed: int = 0,
    ) -> None:
        self.using, self.options, self.language, self.seed = using, options, language, seed

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        with self._fitting(map(Record, _texts(X))) as project:
            workspace = project._workspace
            fitted = representations_of(workspace).index(self.using, self.options, self.seed)
            self.project_ = as_file(workspace, fitted.artifact, None, ())
        return self

    def transform(self, X: Iterable[str]) -> Matrix:
        with self._fitted() as project:
            return project.vectors(_texts(X), self.using)


class TextClassifier(ClassifierMixin, _TextEstimator):
    """Texts to labels, by any classifier. `y` has a label for each text, or is a 0/1 matrix."""

    def __init__(
        self,
        classifier: str | None = None,
        using: str | None = None,
        options: Options = None,
        language: str = "english",
        seed: int = 0,
    ) -> None:
        self.classifier, self.using, self.options = classifier, using, options
        self.language, self.seed = language, seed

    def fit(self, X: Iterable[str], y: Any, unlabelled: Iterable[str] = ()) -> Self:
        """It learns from the `unlabelled` texts too."""
        texts = _texts(X)
        check_consistent_length(texts, y)
        self.multi_ = bool(is_multilabel(y))
        if self.multi_:
            marks = y.toarray() if issparse(y) else np.asarray(y)
            self.classes_, columns = np.arange(marks.shape[1]), list(map(np.flatnonzero, marks))
        else:
            self.classes_, places = np.unique(np.ravel(y), return_inverse=True)
            columns = list(places[:, None])
        labelled = (
            Record(text, labels=tuple(map(str, has)))
            for text, has in zip(texts, columns, strict=True)
        )
        with self._fitting([*labelled, *map(Record, _texts(unlabelled))]) as project:
            project.configure(labels_each="several" if self.multi_ else "one")
            model = project.train(self.classifier, self.using, self.options, seed=self.seed)
            model.export(path := project.path.with_name("model"))
            self.project_ = path.read_bytes()
        return self

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        with self._fitted() as project:
            names = [label.name for label in project.labels()]
            known = project.probabilities(_texts(X), names)
        chances = np.zeros((len(known), len(self.classes_)))
        chances[:, list(map(int, names))] = known
        if self.multi_:
            return chances
        # evapp holds some probability back when unsure. scikit-learn needs rows that sum to 1.
        return chances + (1 - chances.sum(axis=1, keepdims=True)).clip(0) / len(self.classes_)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        if not self.multi_:
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        texts = _texts(X)
        marks = np.zeros((len(texts), len(self.classes_)), int)
        with self._fitted() as project:
            for row, prediction in zip(marks, project.predict(texts), strict=True):
                row[list(map(int, prediction.labels))] = 1
        return marks


@contextmanager
def _scratch_project(content: bytes) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "estimator.db")
        path.write_bytes(content)
        with evapp.open(path) as project:
            yield project


def _texts(given: Iterable[str]) -> list[str]:
    texts = list(given)
    if isinstance(given, str) or getattr(given, "ndim", 1) != 1:
        raise ValueError("Give a list of texts, or one column of them.")
    if strays := [text for text in texts if not isinstance(text, str)]:
        raise ValueError(f"Every text must be a string, and {strays[0]!r} isn't.")
    return texts
