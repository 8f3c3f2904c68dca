import pytest

import evapp
from evapp import EvappError, UsageError
from evapp_linear import weights


def labels(model, *texts, **how):
    return [prediction.labels for prediction in model.predict(list(texts), **how)]


def test_english(tickets):
    model = tickets.train()
    assert (model.id, model.info.classifier, model.info.labels_each) == (1, "blend", "several")
    texts = "The courier lost my parcel", "I forgot my password and am locked out"
    assert labels(model, *texts) == [["delivery"], ["account"]]


def test_chinese(news):
    assert labels(news.train(), "央行宣布下调利率", "球隊贏得冠軍") == [["财经"], ["体育"]]


@pytest.mark.parametrize("using", ["tfidf", "wordspace"])
def test_linear_reads_sparse_and_dense_vectors_and_is_explained(subjects, using):
    model = subjects.train(using=using)
    assert (model.info.classifier, model.info.using) == ("linear", using)
    (prediction,) = model.predict(["along the danube"], explain=True)
    assert prediction.labels == ["river"]
    assert prediction.evidence["river"][0].word == "danube"


def test_another_representation_can_join_the_blend(subjects):
    subjects.train("blend", "wordspace")
    with evapp.open(subjects.path) as again:
        assert labels(again.model(), "golf rugby") == [["sport"]]
    with pytest.raises(UsageError, match="dense vectors"):
        subjects.train("blend", "tfidf")
    with pytest.raises(UsageError, match="Leave out --using"):
        subjects.train("spn", "tfidf")


def test_a_model_with_pruned_weights_is_stored_and_explained(subjects, monkeypatch):
    monkeypatch.setattr(weights, "MOST_WEIGHTS", 0)
    monkeypatch.setattr(weights, "FEWEST_WEIGHTS_A_LABEL", 200)
    subjects.train()
    with evapp.open(subjects.path) as again:
        (prediction,) = again.model().predict(["filler3 danube"], explain=True)
    assert prediction.evidence["river"][0].word == "danube"


def test_one_example_of_a_label_is_enough(subjects, run):
    subjects.add([{"text": "violin cello flute", "labels": ["music"]}])
    assert "only one example: music" in run("train").stderr
    assert labels(subjects.model(), "a cello and a flute") == [["music"]]


@pytest.mark.parametrize("method", [{}, {"using": "tfidf"}, {"using": "wordspace"}])
def test_two_documents_are_enough_but_give_no_certainty(project, method):
    project.add(
        [{"text": "red wine", "labels": ["drink"]}, {"text": "rye bread", "labels": ["food"]}]
    )
    (prediction,) = project.train(**method).predict(["bread"])
    assert prediction.labels == ["food"]
    assert prediction.confidence < 0.8


def test_one_text_with_two_labels_trains_an_unsure_model(project):
    project.add([{"id": name, "text": "the same words", "labels": [name]} for name in "ab"])
    assert project.train().predict(["same words"])[0].confidence <= 0.5


@pytest.mark.parametrize("each", ["one", "several"])
def test_none_apply_is_learned(project, writing, each):
    project.add(writing(10, "fruit") + writing(10, "metal", labels=[]))
    project.configure(labels_each=each)
    wanted, other = project.train().predict(["apple plum", "zinc iron"])
    assert (wanted.labels, other.labels, other.outcome) == (["fruit"], [], "none apply")


def test_several_labels_are_given_where_they_apply(subjects, writing):
    subjects.add(writing(10, "fruit", "metal") + writing(10, "river", "sport"))
    both, one = labels(subjects.train(), "apple plum lemon golf rugby tennis", "zinc iron tin")
    assert (set(both), one) == ({"fruit", "sport"}, ["metal"])


def test_a_stray_second_label_is_passed_over(subjects, writing):
    subjects.add(writing(1, "fruit", "metal"))
    subjects.configure(labels_each="one")
    assert len(labels(subjects.train(), "apple plum zinc iron")[0]) == 1


def test_one_class_says_what_to_label_and_keeps_the_model(subjects, run):
    subjects.train()
    subjects.merge_labels(["metal", "river", "sport"], "fruit")
    message = run("train", status=1).stderr
    assert "has the label 'fruit'" in message and "evapp next" in message
    assert [model.id for model in subjects.models() if model.current] == [1]


def test_an_unused_label_is_named_and_the_others_are_trained(subjects, run):
    subjects.label("fruity", "pudding")
    subjects.remove_labels("fruity")
    assert "won't be predicted: pudding" in run("train").stderr
    assert subjects.model().info.labels == 4


def test_labels_on_empty_documents_teach_nothing(project):
    project.add(
        [{"text": "!!!", "labels": ["a"]}, {"text": " ", "labels": ["b"]}, {"text": "word"}]
    )
    with pytest.raises(EvappError, match="No document with words has a label"):
        project.train()


def test_the_same_labels_and_seed_give_the_same_model(subjects):
    texts = ["apple zinc", "nile golf filler1"]
    assert subjects.train(seed=3).predict(texts) == subjects.train(seed=3).predict(texts)


def test_unknown_names_are_wrong_usage(subjects, run):
    assert "blend" in run("train", "--classifier", "forest", status=2).stderr
    assert "tfidf" in run("train", "--using", "tf", status=2).stderr
    assert "cost" in run("train", "--using", "tfidf", "-o", "c=1", status=2).stderr
    assert not subjects.models()
