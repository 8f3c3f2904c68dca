"""The Event Model family's arithmetic, and its use through a project."""

import importlib.util
import json
import random
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation

import evapp
from conftest import SAMPLES
from evapp_event_model import lda, training_text
from evapp_event_model.cbow import LONGEST_SENTENCE
from evapp_event_model.event_model import rescale

needs_gensim = pytest.mark.skipif(not importlib.util.find_spec("gensim"), reason="needs gensim")

FAMILY = ["em", "lda", "wc-lda", "wc-rbm"]
PETS = ["cat", "dog", "puppy", "kitten", "hamster", "rabbit"]
SPACE = ["orbit", "rocket", "shuttle", "comet", "planet", "launch"]
TWO_CLASSES = {"classes": 2, "words": "wordspace"}


def text_of(words, length, seed):
    return " ".join(random.Random(seed).choices(words, k=length))


@pytest.fixture
def two_subjects(project):
    project.add([text_of([PETS, SPACE][number % 2], 12, number) for number in range(60)])
    return project


class Tasks(evapp.Monitor):
    def __init__(self):
        self.started = []

    def progress(self, task, done, total=None):
        if not done:
            self.started.append(task)


def test_counts_are_rescaled_as_in_equation_8():
    counts = np.array([[1, 1, 2, 1, 1, 2], [0, 4, 1, 2, 0, 0]], np.float32)
    expected = [[0.1, 0.1, 1, 0.1, 0.1, 1], [0.1, 1, 0.325, 0.55, 0.1, 0.1]]
    np.testing.assert_allclose(rescale(counts, 0.1), expected, rtol=1e-6)


def test_equal_counts_become_ones_and_no_counts_stay_zero():
    assert rescale(np.array([[3.0, 3], [0, 0]]), 0.1).tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize("words", [pytest.param("cbow", marks=needs_gensim), "wordspace"])
def test_words_with_the_same_company_form_a_class(two_subjects, words):
    classes = two_subjects.topics(options={"classes": 2, "words": words})
    assert {frozenset(each.words) for each in classes} == {frozenset(PETS), frozenset(SPACE)}


def test_documents_with_no_word_in_common_match_through_their_classes(two_subjects):
    two_subjects.index("em", TWO_CLASSES | {"floor": 0.25})
    cats, dogs, comets = two_subjects.vectors(["cat kitten orbit", "dog puppy", "comet"], "em")
    assert cats.tolist() == dogs.tolist() == comets.tolist()[::-1]
    assert sorted(cats) == [0.25, 1]


def test_merging_joins_whole_classes(tickets):
    def classes(merge):
        found = tickets.topics(options={"words": "wordspace", "merge": merge}, words=None)
        return [set(each.words) for each in found]

    small, large = classes(0), classes(8)
    assert len(large) == 8 < len(small)
    assert all(sum(each <= merged for merged in large) == 1 for each in small)


@needs_gensim
def test_the_end_of_a_long_document_is_learned(project):
    filler = [f"filler{letter}{other}" for letter in "bcdfghjklmnpqrtvwxz" for other in "bcdfghjk"]
    ending = [text_of([PETS, SPACE][number % 2], 100, number) for number in range(20)]
    project.add([" ".join([text_of(filler, 3 * LONGEST_SENTENCE, 0), *ending])], index=False)
    found = project.words("cat", 5, using="cbow", options={"word_passes": 3})
    assert {each.word for each in found.neighbours} == set(PETS) - {"cat"}


@needs_gensim
@pytest.mark.parametrize(
    "change",
    [{"window": 2}, {"projection": "mean"}, {"word_rate": 0.05}, {"word_passes": 3}],
    ids=str,
)
def test_word_options_reach_word_learning(two_subjects, change):
    assert (
        two_subjects.words("cat").neighbours != two_subjects.words("cat", options=change).neighbours
    )


@needs_gensim
def test_words_and_classes_are_learned_once_for_the_family(two_subjects):
    monitor = Tasks()
    for name in ("wc-lda", "em", "wc-rbm"):
        with evapp.open(two_subjects.path, monitor=monitor) as project:
            project.index(name)
    assert monitor.started.count("Learning words") == monitor.started.count("Grouping words") == 1


def test_without_gensim_the_message_leads_to_what_works(two_subjects, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    refusal = run("index", "--using", "em", status=1).stderr
    assert "Python 3.14" in refusal and "-o words=wordspace" in refusal
    run("index", "--using", "lda")
    for name in ("em", "wc-lda", "wc-rbm"):
        run("index", "--using", name, "-o", "words=wordspace")
    assert run("words", "cat", "--json")[0]["word_class"]


def test_lda_infers_what_scikit_learn_does():
    counts = np.random.default_rng(0).poisson(np.kron(np.eye(3), np.full((10, 5), 3)) + 0.2)
    reference = LatentDirichletAllocation(3, doc_topic_prior=lda.DOCUMENT_PRIOR, random_state=0)
    expected = reference.fit_transform(csr_array(counts))
    model = lda.Lda("variational", topics=3, passes=0)
    found = model.infer({"weights": reference.exp_dirichlet_component_}, counts)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("estimate", ["variational", "map"])
@pytest.mark.parametrize("little_text", [0, 10**6], ids=["random start", "clustered start"])
def test_lda_recovers_planted_topics(two_subjects, monkeypatch, estimate, little_text):
    monkeypatch.setattr(lda, "_LITTLE_TEXT", little_text)
    topics = two_subjects.topics(using="lda", options={"topics": 2, "estimate": estimate}, words=6)
    assert {frozenset(each.words) for each in topics} == {frozenset(PETS), frozenset(SPACE)}
    assert [each.weight for each in topics] == pytest.approx([0.5, 0.5], abs=0.02)


def test_the_rbm_sees_presence_and_not_counts(two_subjects):
    two_subjects.index("wc-rbm", TWO_CLASSES)
    once, often, other = two_subjects.vectors(["cat", "cat dog dog", "comet"], "wc-rbm")
    np.testing.assert_allclose(once, often, atol=1e-6)
    assert not np.allclose(once, other, atol=1e-3)


def test_training_the_rbm_brings_like_documents_together(tickets):
    def quality(passes):
        options = {"words": "wordspace", "passes": passes}
        return tickets.evaluate_retrieval(using="wc-rbm", options=options).mean_average_precision

    assert quality(0) > quality(1) + 0.1


def test_classes_serve_a_corpus_that_has_new_words(two_subjects):
    two_subjects.index("em", TWO_CLASSES)
    two_subjects.add([{"id": "new", "text": "cat quokka"}])
    hits = two_subjects.similar("new", 5, using="em")
    assert [set(hit.document.text.split()) <= set(PETS) for hit in hits] == [True] * 5
    topic, *_ = two_subjects.topics(using="wc-lda", options=TWO_CLASSES, words=None)
    assert set(topic.words) == {*PETS, *SPACE}


def test_indexing_again_learns_the_new_words(two_subjects):
    two_subjects.index("em", TWO_CLASSES)
    two_subjects.add(["cat dog quokka"])
    two_subjects.index("em", TWO_CLASSES)
    assert set(two_subjects.words("quokka").class_words) == {*PETS, "quokka"}


def test_a_large_corpus_is_learned_from_a_sample(two_subjects, monkeypatch):
    monkeypatch.setattr(training_text, "MOST_TOKENS", 24)
    two_subjects.add([text_of([f"lone{letter}"], 12, 0) for letter in "bcdfghjklmnpqrtvwxz"])
    learned = two_subjects.topics(using="lda", words=None)[0].words
    assert 2 <= len(learned) <= 12


@needs_gensim
@pytest.mark.parametrize("name", FAMILY)
@pytest.mark.parametrize("sample", ["support_tickets.csv", "chinese_news.jsonl"])
def test_every_command_works_on_thirty_documents(project, run, sample_file, name, sample):
    with evapp.open(sample_file(sample)) as whole:
        first, *others = [each for each in whole.documents(limit=100).documents if each.labels][:30]
    project.add([{"id": d.id, "text": d.text, "labels": d.labels} for d in [first, *others]])
    run("index", "--using", name)
    hits = run("search", first.text, "--mode", "semantic", "--using", name, "--json")
    assert first.id in [hit["id"] for hit in hits]
    assert len(run("similar", first.id, "--using", name, "-k", 3, "--json")) == 3
    run("train", "--using", name)
    (prediction,) = run("predict", "-", "--json", stdin=json.dumps({"text": first.text}))
    assert prediction["labels"]


@needs_gensim
def test_another_process_gives_the_same_vectors_without_the_learning_libraries(project):
    project.add(SAMPLES / "chinese_news.jsonl", index=False)
    here = [project.vectors(["央行宣布下调利率"], name).tolist() for name in FAMILY]
    script = f"""
import sys, evapp
with evapp.open(sys.argv[1]) as project:
    print([project.vectors([{"央行宣布下调利率"!a}], name).tolist() for name in {FAMILY}])
assert not {{"gensim", "sklearn"}} & sys.modules.keys()
"""
    there = subprocess.check_output([sys.executable, "-c", script, project.path])
    assert json.loads(there) == here


@pytest.mark.parametrize("name", [pytest.param("em", marks=needs_gensim), "lda"])
def test_a_corpus_without_words_is_refused(project, run, name):
    project.add(["the 12 of a", "and 7"], index=False)
    assert "too few words" in run("index", "--using", name, status=1).stderr


@pytest.mark.parametrize("words", ["em", "wc-lda", "tfidf", "nonsense"])
def test_words_must_come_from_something_that_learns_them(two_subjects, run, words):
    assert words in run("index", "--using", "em", "-o", f"words={words}", status=2).stderr
