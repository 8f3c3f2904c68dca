"""The retrieval protocol, and the plot that shows it."""

import json

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity

import evapp
from evapp.models import retrieval
from evapp.plot import draw


def measure(vectors, targets):
    return retrieval.measure("test", vectors, csr_array(np.array(targets, bool)), evapp.Monitor())


def test_a_worked_example():
    # By angle, with the labels A A B A: the A's find (A, B, A), (A, B, A) and (B, A, A).
    angles = np.radians([0, 10, 30, 70])
    vectors = np.c_[np.cos(angles), np.sin(angles)] * [[1], [5], [2], [9]]
    found = measure(vectors, [[1, 0], [1, 0], [0, 1], [1, 0]])
    assert (found.documents, found.queries) == (4, 3)
    assert found.precision_at == {"1": pytest.approx(2 / 3)}
    assert found.chance == pytest.approx(2 / 3)
    assert found.mean_average_precision == pytest.approx((5 / 6 + 5 / 6 + 7 / 12) / 3)
    curve = dict(zip(found.recall, found.precision, strict=True))
    assert (curve[0.5], curve[0.6]) == pytest.approx((2.5 / 3, 2 / 3))


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_average_precision_is_scikit_learns_with_several_labels(form):
    random = np.random.default_rng(0)
    vectors, targets = random.normal(size=(300, 8)), random.random((300, 5)) < 0.3
    cosines, relevant, others = (
        cosine_similarity(vectors),
        targets @ targets.T,
        ~np.eye(300, dtype=bool),
    )
    expected = [
        average_precision_score(relevant[row, others[row]], cosines[row, others[row]])
        for row in np.flatnonzero(targets.any(axis=1))
    ]
    found = measure(form(vectors), targets)
    assert found.mean_average_precision == pytest.approx(np.mean(expected))


def test_a_sorted_file_gains_nothing_from_ties(tickets):
    unknown = [{"text": "quokka", "labels": [str(number // 100)]} for number in range(400)]
    found = tickets.evaluate_retrieval(unknown, using="tfidf")
    assert found.mean_average_precision == pytest.approx(found.chance, abs=0.03)


def test_a_files_documents_retrieve_each_other_and_are_not_stored(tickets, run, tmp_path):
    texts = {"refund my invoice": "money", "invoice refund": "money", "reset password": "login"}
    records = [{"text": text, "labels": [label]} for text, label in texts.items()]
    path = tmp_path / "test.jsonl"
    path.write_text("\n".join(map(json.dumps, [*records, {"text": "refund invoice"}])))
    (found,) = run("evaluate", "--retrieval", path, "--using", "tfidf", "--json")
    assert (found["documents"], found["queries"], found["precision_at"]) == (3, 2, {"1": 1})
    assert tickets.status().documents == 240


def test_the_corpus_is_measured_and_drawn(tickets, run):
    found = tickets.evaluate_retrieval(using="lda")
    assert found.documents == 160 and found.precision_at["10"] > 2 * found.chance
    shown = run("evaluate", "--retrieval", "--using", "lda").stdout
    assert f"{found.mean_average_precision:.3f}" in shown and "****" in shown


def test_a_large_set_is_sampled(tickets, run, monkeypatch):
    monkeypatch.setattr(retrieval, "MOST_DOCUMENTS", 50)
    assert tickets.evaluate_retrieval().documents == 50
    assert "50 of the 160" in run("evaluate", "--retrieval").stderr


@pytest.mark.parametrize("labels", [[None, None], [["a"], ["a"]], [["a"], ["b"]]])
def test_labels_that_judge_nothing_are_refused(project, labels):
    project.add([{"text": f"word{n}", "labels": each} for n, each in enumerate(labels)])
    with pytest.raises(evapp.EvappError, match="two different"):
        project.evaluate_retrieval()


def test_curves_are_drawn_where_their_values_are():
    curves = {"rising": ([0, 300], [0, 1]), "level": ([100, 200], [0.4, 0.4])}
    drawn = draw(curves, "labels", "accuracy", 36)
    lines = ["".join(text for text, _ in pieces).rstrip() for pieces in drawn]
    rows = {line[:3]: line[5:] for line in lines if line[4:5] == "|"}
    assert rows["1.0"].endswith("*") and len(rows["1.0"]) == 31
    assert rows["0.0"].startswith("*")
    assert rows["0.4"].index("o") == 10 and rows["0.4"].rindex("o") == 20
    assert lines[-3].split() == ["0", "60", "120", "180", "240", "300"]
    assert lines[-1] == "* rising   o level"
