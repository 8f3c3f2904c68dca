import sqlite3
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

import evapp
from evapp.corpus import index, states
from evapp.corpus.representations import representations_of
from evapp.store import arrays, database


def records(numbers, text="word{n} common shared{third}"):
    return [{"id": str(n), "text": text.format(n=n, third=n % 3)} for n in numbers]


def assert_index_matches_documents(project):
    workspace = project._workspace
    with workspace.reading() as snapshot:
        view, analyser = snapshot.view(), workspace.analyser(snapshot.corpus)
        stems = view.vocabulary.terms
        expected = [Counter(map(analyser.term, analyser.words(text))) for text in view.texts]
        by_row = [{stems[t]: c for t, c in enumerate(row) if c} for row in view.counts.toarray()]
        by_term = [{} for _ in expected]
        for stem, postings in zip(stems, snapshot.postings(range(len(stems))), strict=True):
            for row, count in zip(*postings, strict=True):
                by_term[row][stem] = count
    assert len(expected) == project.status().documents
    assert by_row == by_term == expected


def test_the_index_follows_adds_replacements_and_removals(project, monkeypatch):
    monkeypatch.setattr(index, "BATCH_DOCUMENTS", 20)
    monkeypatch.setattr(arrays, "CHUNK_BYTES", 32)
    project.add(records(range(90)), index=False)
    project.add(records(range(0, 90, 4), "other other text{n}"), update=True, index=False)
    assert_index_matches_documents(project)
    project.remove(map(str, range(10, 70)))
    project.add(records(range(60, 65)), index=False)
    assert_index_matches_documents(project)


def test_tokens_come_in_the_order_asked_for(project, monkeypatch):
    monkeypatch.setattr(index, "BATCH_DOCUMENTS", 300)
    project.add(records(range(400), "word{n}"), index=False)
    project.remove("1")
    with project._workspace.reading() as snapshot:
        view = snapshot.view([398, 0, 7, 398])
        words = [view.vocabulary.words[term] for term in view.tokens.ids]
        assert words == view.texts == ["word399", "word0", "word8", "word399"]


def test_many_small_adds_leave_few_segments(project):
    for n in range(64):
        project.add(records([n]), index=False)
    with project._workspace.reading() as snapshot:
        assert len(snapshot.segments) <= 6
    assert_index_matches_documents(project)


def test_a_reader_keeps_its_documents_while_another_writes(project):
    project.add(records(range(5)), index=False)
    with project._workspace.reading() as snapshot, evapp.open(project.path) as other:
        other.add(records(range(4), "other"), update=True, index=False)
        assert snapshot.view().counts.sum() == 15
        assert snapshot.ids([0]) == ["0"]
    assert_index_matches_documents(project)


def test_corpora_are_apart(project):
    project.add([{"id": "1", "text": "apples", "labels": ["fruit"]}], index=False)
    with evapp.open(project.path, "other") as other:
        other.add([{"id": "1", "text": "spanners"}], index=False)
        assert (other.show("1").text, other.labels()) == ("spanners", [])
        other.remove_corpus()
    assert [status.corpus for status in project.corpora()] == ["default"]
    assert project.show("1").labels == ("fruit",)


def test_a_copy_of_the_closed_file_is_the_whole_project(tickets, tmp_path):
    before = [(hit.id, hit.score) for hit in tickets.search("late refund")]
    tickets.close()
    assert [path.name for path in tmp_path.iterdir()] == [tickets.path.name]
    with evapp.open(tickets.path.rename(tmp_path / "odd ?#% name.db")) as moved:
        assert [(hit.id, hit.score) for hit in moved.search("late refund")] == before


def test_the_file_states_its_format(tickets):
    connection = sqlite3.connect(tickets.path)
    pragmas = ("journal_mode", "user_version", "application_id")
    stated = [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas]
    connection.close()
    assert stated == ["wal", database.FORMAT_VERSION, int.from_bytes(b"EVAP")]


def test_a_state_comes_back_as_it_was():
    state = {
        "array": np.arange(6, dtype=np.float16).reshape(2, 3),
        "nested": [{"sparse": csr_array(np.eye(2))}, None, "词", np.float32(0.5), float("inf")],
    }
    packed = states.pack(state)
    restored = states.unpack(packed.outline, packed.arrays, fitted=None)
    assert np.array_equal(restored["array"], state["array"])
    assert restored["nested"][0]["sparse"].toarray().tolist() == [[1, 0], [0, 1]]
    assert restored["nested"][1:] == [None, "词", 0.5, float("inf")]


@pytest.mark.parametrize("value", [object(), np.array([{}]), {1: "a"}])
def test_a_state_holds_only_data(value):
    with pytest.raises(TypeError, match="its state holds"):
        states.pack({"value": value})


def test_tfidf_agrees_with_scikit_learn(tickets):
    workspace = tickets._workspace
    with workspace.reading() as snapshot:
        ours = representations_of(workspace).get("tfidf", {"stop_words": True}).vectors(snapshot)
        analyser, texts = workspace.analyser(snapshot.corpus), snapshot.view().texts
    reference = TfidfVectorizer(
        analyzer=lambda text: list(map(analyser.term, analyser.words(text))), sublinear_tf=True
    ).fit_transform(texts)
    assert np.allclose((ours @ ours.T).toarray(), (reference @ reference.T).toarray(), atol=1e-5)


def test_new_documents_are_folded_in_until_the_corpus_is_outgrown(project):
    project.add(records(range(40)))
    project.add(records(range(40, 45)))
    assert [learned.documents for learned in project.representations()] == [40]
    assert project.similar("44")
    project.add(records(range(45, 60)))
    assert [learned.documents for learned in project.representations()] == [60]


def test_a_name_stands_for_the_options_it_was_indexed_with(tickets):
    tickets.index("tfidf", {"sublinear": "no"})
    tickets.add(["one more ticket"], index=False)
    tickets.similar("T-1001", using="tfidf")
    (tfidf,) = [learned for learned in tickets.representations() if learned.name == "tfidf"]
    assert (tfidf.options["sublinear"], tfidf.documents) == (False, 241)
