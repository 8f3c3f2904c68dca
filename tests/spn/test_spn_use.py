"""The spn classifier as people use it."""

import json
import random
import subprocess
import sys

import pytest

from evapp.testing import check_classifier
from evapp_spn import spn

FILLER = "it was then that they had been there with all of them"
TRAIN = ("train", "--classifier", "spn")


def write(path, records):
    lines = (json.dumps(record, ensure_ascii=False) for record in records)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def predict(run, tmp_path):
    def predictions(texts, *options):
        file = write(tmp_path / "new.jsonl", ({"text": text} for text in texts))
        return run("predict", file, "--json", *options)

    return predictions


def labels_of(predictions):
    return [sorted(prediction["labels"]) for prediction in predictions]


def add(project, examples):
    project.add(
        {"id": str(number), "text": text, "labels": labels}
        for number, (text, labels) in enumerate(examples)
    )


def banks(near, far, number=0):
    """Both labels' documents hold the same words, so only their places tell them apart."""
    return f"{near} bank {FILLER} {far} {FILLER} {number}"


@pytest.fixture
def two_banks(project):
    add(
        project,
        [(banks("river", "savings", number), ["nature"]) for number in range(20)]
        + [(banks("savings", "river", number), ["money"]) for number in range(20)],
    )


def test_context_tells_a_river_bank_from_a_savings_bank(two_banks, run, predict):
    texts = [banks("river", "savings"), banks("savings", "river")]
    run(*TRAIN)
    assert labels_of(predict(texts)) == [["nature"], ["money"]]
    run(*TRAIN, "-o", "context=false")
    first, second = predict(texts)
    assert first["scores"] == second["scores"]


@pytest.fixture
def commodities(project):
    """Wheat and maize are both grain; oil is neither."""
    subjects = [
        ("wheat flour bread harvest farmers", ["grain", "wheat"]),
        ("maize cobs silage harvest farmers", ["grain"]),
        ("crude barrels refinery pipeline tankers", ["oil"]),
    ]
    pick = random.Random(0)
    add(
        project,
        [
            (" ".join([words.split()[0], *pick.sample(words.split(), 3), str(number)]), labels)
            for words, labels in subjects
            for number in range(25)
        ],
    )


@pytest.mark.parametrize(
    "option", ["balance=mild", "balance=equal", "expert=false", "cooccurrence=false", "keywords=3"]
)
def test_several_labels_a_document(commodities, run, predict, option):
    run(*TRAIN, "-o", option)
    found = predict(["wheat for bread flour", "maize silage and cobs", "crude barrels by pipeline"])
    assert labels_of(found) == [["grain", "wheat"], ["grain"], ["oil"]]


def test_too_many_examples_are_sampled_without_losing_a_label(
    commodities, run, predict, monkeypatch
):
    monkeypatch.setattr(spn, "MOST_EXAMPLES", 1)
    monkeypatch.setattr(spn, "LEAST_A_LABEL", 12)
    monkeypatch.setattr(spn, "MOST_HELD_OUT_SCORES", 60)
    run(*TRAIN)
    assert labels_of(predict(["wheat bread flour", "crude barrels"])) == [
        ["grain", "wheat"],
        ["oil"],
    ]


def test_two_examples_and_one_without_keywords_are_enough(project, run, predict):
    add(project, [("late parcel", ["delivery"]), ("wrong invoice", ["billing"]), ("of the", ["x"])])
    run(*TRAIN)
    assert labels_of(predict(["my parcel", "an invoice"])) == [["delivery"], ["billing"]]


def test_english_tickets_in_any_batch_and_in_another_process(tickets, run, predict, tmp_path):
    texts = ["I was charged twice, please refund the payment", "The courier lost my parcel"]
    run(*TRAIN)
    alone = predict(texts[1:])
    together = predict(texts)
    assert labels_of(together) == [["billing"], ["delivery"]]
    assert alone[0]["scores"] == together[1]["scores"]
    command = ["-m", "evapp", "--db", tickets.path, "predict", tmp_path / "new.jsonl", "--json"]
    printed = subprocess.run([sys.executable, *command], capture_output=True, check=True).stdout
    assert [json.loads(line) for line in printed.splitlines()] == together


def test_chinese_news(news, run, predict):
    run(*TRAIN)
    found = predict(["央行下调贷款利率，银行扩大信贷", "主教练称赞球员赢得联赛冠军"])
    assert labels_of(found) == [["财经"], ["体育"]]


def nodes_of(tree):
    return [child for child in tree.children if child.weight is not None]


def groups_of(project, label, **options):
    project.train("spn", options={"cooccurrence": False, "context": False, **options})
    (tree,) = project.topics(label, using="spn", words=None, children=None)
    return sorted(sorted(node.words) for node in nodes_of(tree))


def add_words(project, **words):
    """Each word is a few documents by itself, so only a thesaurus can group them."""
    examples = [(word, [label]) for label, some in words.items() for word in some.split()]
    add(project, examples * 3)


def test_wordnet_groups_synonyms_antonyms_and_kinds(project):
    add_words(project, mine="car automobile import export wheat cereal violin", other="cloud")
    assert groups_of(project, "mine") == [
        ["automobile", "car"],
        ["cereal", "wheat"],
        ["export", "import"],
        ["violin"],
    ]
    assert len(groups_of(project, "mine", relations="none")) == 7


def test_a_thesaurus_file_adds_groups_in_any_language(project, tmp_path):
    add_words(project, mine="电脑 计算机 上涨 下跌 zorbs flurb", other="天气")
    file = tmp_path / "words.txt"
    lines = ["# Ours", "Bo01A27= 電腦 计算机", "antonyms: 上涨，下跌", "", "related: Zorb, flurb"]
    file.write_text("\n".join(lines), encoding="utf-8")
    expected = [["flurb", "zorbs"], ["上涨", "下跌"], ["电脑", "计算机"]]
    assert groups_of(project, "mine", relations="none", thesaurus=file) == expected


def test_a_mistake_in_a_thesaurus_file_is_named(two_banks, run, tmp_path):
    file = tmp_path / "words.txt"
    file.write_text("river, stream\nopposites: rich, poor")
    result = run(*TRAIN, "-o", f"thesaurus={file}", status=2)
    assert "Line 2" in result.stderr and "antonyms:" in result.stderr


def test_word_vectors_stand_in_for_wordnet_in_chinese(news):
    related = groups_of(news, "财经")
    assert related == groups_of(news, "财经", relations="vectors")
    assert max(map(len, related)) > 1
    assert max(map(len, groups_of(news, "财经", relations="wordnet"))) == 1


def test_a_tree_shows_its_common_node_contexts_and_rivals(tickets, run):
    run(*TRAIN)
    (tree,) = tickets.topics("billing", using="spn", children=None)
    common, *others = nodes_of(tree)
    assert common.name.startswith("common-attribute node")
    assert common.weight >= max(node.weight for node in others)
    contexts = {each.name: each.words for node in nodes_of(tree) for each in node.children}
    assert "twice" in contexts["charge near"]
    assert "delivery" in {child.name: child.words for child in tree.children}["opposed by"]
    assert "common-attribute node" in run("topics", "--using", "spn").stdout


def test_an_explanation_names_the_node_keyword_and_context(two_banks, run, predict):
    run(*TRAIN, "-o", "cooccurrence=false")
    found = predict([banks("river", "savings"), banks("savings", "river")], "--explain")
    for prediction, label, context in zip(
        found, ["nature", "money"], ["river", "savings"], strict=True
    ):
        notes = {reason["word"]: reason["note"] for reason in prediction["evidence"][label]}
        assert "node" in notes["bank"] and notes["bank"].endswith(f"near {context}")


def test_held_out_scores_never_saw_their_labels(project):
    pick = random.Random(0)
    words = ["".join(pick.choices("bcdfghklmnp", k=6)) for _ in range(600)]
    texts = [" ".join(pick.sample(words, 15)) for _ in range(200)]
    labels = [[pick.choice("ab")] for _ in texts]
    add(project, zip(texts, labels, strict=True))
    found = project.train("spn", options={"relations": "none"}).predict(texts)
    # It learns random labels by heart, yet knows that it would be guessing on new documents.
    assert sum(list(each.labels) == own for each, own in zip(found, labels, strict=True)) > 190
    assert sum(each.confidence for each in found) / len(found) < 0.75


def test_it_keeps_the_classifier_contract():
    check_classifier("spn")
