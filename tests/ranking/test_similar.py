import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from evapp import NotFound


def test_neighbours_share_the_subject_even_without_a_shared_word(subjects):
    hits = subjects.similar("sea-0", 49, explain=True)
    assert {hit.id for hit in hits} == {f"sea-{number}" for number in range(4, 200, 4)}
    assert any(not hit.explanation.words for hit in hits)
    for hit in hits:
        assert sum(hit.explanation.parts.values()) == pytest.approx(hit.score, abs=1e-4)


def test_a_copy_comes_first_with_the_score_one(tickets):
    original = tickets.show("T-1002")
    tickets.add([{"id": "copy", "title": original.title, "text": original.text}])
    first = tickets.similar("T-1002")[0]
    assert (first.id, first.score) == ("copy", pytest.approx(1, abs=1e-3))


def test_words_too_new_to_have_been_learned_still_link_documents(subjects):
    subjects.add([{"id": "a", "text": "zyxorb quuxel"}, {"id": "b", "text": "quuxel frobnic"}])
    assert [hit.id for hit in subjects.similar("a")] == ["b"]


def test_an_empty_document_is_like_nothing(subjects):
    subjects.add([{"id": "empty", "text": "!!!"}])
    assert subjects.similar("empty", explain=True) == []
    assert "empty" not in {hit.id for hit in subjects.similar("sea-0", 500)}


def test_a_chosen_representation_gives_its_plain_cosine(project, on_subjects):
    records = on_subjects(40)
    project.add(records)
    vectors = TfidfVectorizer().fit_transform(record["text"] for record in records).toarray()
    cosines = dict(zip((record["id"] for record in records), vectors @ vectors[0], strict=True))
    del cosines["sea-0"]
    hits = project.similar("sea-0", 39, using="tfidf")
    assert {hit.id: hit.score for hit in hits} == pytest.approx(cosines, abs=1e-5)
    assert np.all(np.diff([hit.score for hit in hits]) <= 0)


def test_where_applies_before_the_best_are_cut(subjects):
    hits = subjects.similar("sea-0", 5, where="batch:2")
    assert [hit.document.fields["batch"] for hit in hits] == [2] * 5


def test_a_lone_document_has_no_neighbours(project, run):
    project.add([{"id": "only", "text": "late parcel"}])
    assert "Nothing found" in run("similar", "only").stderr


def test_a_wrong_id_fails_before_any_result(subjects):
    with pytest.raises(NotFound, match="missing"):
        next(subjects.similar_many(["sea-0"] * 60 + ["missing"], 1000))


def test_the_command_answers_for_each_id(news, run):
    hits = run("similar", "N-001", "N-009", "-k", 1, "--json")
    assert [(hit["query"], hit["id"]) for hit in hits] == [("N-001", "N-009"), ("N-009", "N-001")]
    assert "央行宣布下调利率" in run("similar", "N-001", "-k", 1).stdout
