import copy

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import evapp
from evapp.estimators import TextClassifier, TextVectorizer
from evapp.testing.scratch import records

TEXTS = [record.text for record in records(30)]
LABELS = [record.labels[0] for record in records(30)]

FOREST = """
from sklearn.ensemble import RandomForestClassifier
from evapp.api.scikit_learn import ScikitLearnClassifier

@hookimpl
def evapp_classifiers(): return [Spec("forest", "", "outsider:Forest")]

class Forest(ScikitLearnClassifier):
    trusted = {}
    def estimator(self, seed): return RandomForestClassifier(5, random_state=seed)
"""


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(TextVectorizer("tfidf"), LogisticRegression()),
        make_pipeline(TextVectorizer(), LogisticRegression()),
        TextClassifier(),
        TextClassifier("spn"),
    ],
)
def test_cross_validation(estimator):
    assert cross_val_score(estimator, TEXTS, LABELS, cv=2, error_score="raise").mean() > 0.9


def test_a_classifier_keeps_the_callers_classes_and_can_be_copied():
    numbers = np.unique(LABELS, return_inverse=True)[1] * 5
    fitted = copy.deepcopy(TextClassifier().fit(TEXTS, numbers, unlabelled=["comet launch"]))
    chances = fitted.predict_proba([TEXTS[0], ""])
    assert fitted.classes_[chances[0].argmax()] == fitted.predict(TEXTS[:1])[0] == numbers[0]
    assert np.allclose(chances.sum(axis=1), 1)
    assert np.allclose(chances[1], 1 / 3)
    with pytest.raises(NotFittedError):
        clone(fitted).predict(TEXTS)


def test_several_labels_a_text():
    several = records(48, several=True)
    texts = [record.text for record in several]
    marks = MultiLabelBinarizer().fit_transform([record.labels for record in several])
    assert TextClassifier().fit(texts, marks).score(texts, marks) > 0.9


def test_a_single_string_is_not_taken_for_many_texts():
    with pytest.raises(ValueError, match="list of texts"):
        TextVectorizer().fit("orbit")


def test_a_wrapped_estimator_names_the_types_to_trust(project, install):
    install(FOREST.format("()"))
    project.add(records(30))
    with pytest.raises(evapp.PluginError, match=r"sklearn\.tree\._tree\.Tree"):
        project.train("forest")


def test_a_wrapped_estimator_asks_for_retraining_after_an_upgrade(project, install, monkeypatch):
    install(FOREST.format("('sklearn.tree._tree.Tree',)"))
    project.add(records(30))
    project.train("forest")
    project.close()
    assert project.model().predict(TEXTS[:1])[0].labels == LABELS[:1]
    monkeypatch.setattr(sklearn, "__version__", "99")
    with pytest.raises(evapp.EvappError, match="evapp train"):
        project.model().predict(TEXTS[:1])
