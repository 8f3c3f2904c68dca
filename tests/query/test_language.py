import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import evapp
from evapp.query.syntax import DEEPEST, as_value, leaves, parse

PIECES = [
    *"\"()-*:<>=. \n'“”：（#+\\[%\x00\udcff",
    *["OR", "AND", "NOT", "..", "label:", "is:", "confidence", "predicted:", "id:", "title:"],
    *["created", "n", "duplicate", "2026", "-03", "0.5", "1e+99", "²", "٣", "refund", "the"],
    *["利率", "的", "清", "ﬁ", "İ", "ไทย", "\u00ad"],
]
QUERIES = st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    with evapp.open(tmp_path_factory.mktemp("mixed") / "project.db") as project:
        project.add(
            [
                {"text": "the refund is late", "labels": ["a"], "created": "2026-03-01", "n": 5},
                {"text": "清华的利率 ﬁne İ ไทย", "title": "refund", "n": ["x", {"y": None}]},
                {"text": ""},
            ]
        )
        yield project


@settings(max_examples=1000)
@given(QUERIES)
@example("(" * 5000 + "a" + " OR -(" * 5000)
def test_every_string_parses_and_its_words_point_back_into_it(text):
    for leaf in leaves(parse(text, lambda name: name != "n")):
        words = getattr(leaf, "value", leaf)
        typed = text[words.start : words.end].replace("\udcff", "?")
        assert words.text == (typed.replace('""', '"') if words.quoted else typed)


@settings(max_examples=300)
@given(QUERIES)
def test_every_string_can_be_counted_searched_corrected_and_highlighted(mixed, text):
    assert 0 <= mixed.count(text) <= 3
    assert len(mixed.search(text)) <= 3
    assert mixed.suggest(text) != text
    snippet = mixed.highlighter(text).snippet("the refund\n\n清华的利率 ﬁne")
    assert all(0 <= start < end <= len(snippet.text) for start, end in snippet.highlights)


@given(st.text(min_size=1))
def test_any_value_can_be_written_in_a_query(value):
    (test,) = leaves(parse(f"label:{as_value(value)}", lambda name: True))
    assert test.value.text == value


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", [0, 1, 2, 3, 4]),
        ("refund", [0, 1]),
        ("REFUNDED late", [0]),
        ('"late refund"', [0]),
        ('"refund late"', []),
        ('"the parcel"', [1, 2]),
        ("“late refund”", [0]),
        ('"late ref"*', [0]),
        ('"refund the', [1]),
        ("ref*", [0, 1, 3]),
        ("runni*", [3]),
        ("cafe", [3]),
        ("café*", [3]),
        ("refund -late", [1]),
        ("refund NOT late", [1]),
        ('-"the parcel"', [0, 3, 4]),
        ("refund OR lost", [0, 1, 2]),
        ("parcel refund OR lost", [1, 2]),
        ("(parcel refund) OR running", [1, 3]),
        ("-(refund OR parcel)", [3, 4]),
        ("refund AND parcel", [1]),
        ("NOT(refund OR parcel)", [3, 4]),
        ("(refund)OR(lost)", [0, 1, 2]),
        ("(refund OR lost)(late OR running)", [0, 2]),
        ("-(late(refund) OR parcel)", [3, 4]),
        ("refund OR", [0, 1]),
        ("(refund -", [0, 1]),
        ("refund !!!", [0, 1]),
        ("AND", [2]),
        ("!!!", []),
        ("-", []),
        ("label:", []),
        ("zzz", []),
    ],
)
def test_operators(holding, query, expected):
    found = holding(
        "A late refund",
        "Refund: the parcel came",
        "The parcel is late and lost",
        "Running to the Café referee",
        "",
    )
    assert found(query) == expected


def test_a_phrase_does_not_run_from_one_document_into_the_next(holding):
    found = holding("blue and red", "blue sky red", "", "blue, red blue")
    assert found('"red blue"') == [3]


WORDS = st.lists(st.sampled_from(["ant", "bee", "cow", "the"]), max_size=6)


@settings(max_examples=15)
@given(st.lists(WORDS, min_size=4, max_size=12), st.lists(WORDS.filter(bool), min_size=5))
def test_phrases_agree_with_a_plain_scan_after_changes(tmp_path_factory, documents, phrases):
    texts = {str(number): " ".join(words) for number, words in enumerate(documents)}
    with evapp.open(tmp_path_factory.mktemp("scan") / "project.db") as project:
        project.add([{"id": id, "text": text} for id, text in texts.items()], index=False)
        project.count('"bee ant"')
        texts["1"] = "bee ant cow"
        project.add([{"id": "1", "text": texts["1"]}], index=False, update=True)
        project.remove("2")
        del texts["2"]
        for phrase in ["bee ant", *map(" ".join, phrases)]:
            found = [each.id for each in project.documents(f'"{phrase}"').documents]
            assert sorted(found) == sorted(id for id, text in texts.items() if phrase in text)


def test_a_prefix_of_many_words_finds_them_all(holding):
    found = holding(*(f"part{number}" for number in range(100)), "whole")
    assert found("-part*") == [100]


def test_a_long_query_is_answered(holding):
    found = holding("refund", "利率")
    assert found(" OR ".join(f"word{number}" for number in range(2000)) + " OR refund") == [0]
    assert found('"' + "央行下调利率" * 200) == []


@pytest.mark.parametrize("depth", [21, 1001, DEEPEST - 1])
def test_brackets_keep_their_meaning_at_any_depth(holding, project, depth):
    found = holding("red", "blue", "red blue", "green", "blue green")
    assert found("(" * depth + "(red blue) OR green" + ")" * depth) == [2, 3, 4]
    negated = "-(" * depth + "red OR green" + ")" * depth
    assert found(negated) == [1]
    alternating = "(green OR (blue AND " * (depth // 2) + "red" + "))" * (depth // 2)
    assert found(alternating) == [2, 3, 4]
    assert {hit.id for hit in project.search(alternating)} == {"2", "3", "4"}
    assert project.suggest("(" * depth + "grean") == "(" * depth + "green"


def test_deeper_brackets_are_refused(tickets, run):
    query = "(" * (DEEPEST + 1) + "refund"
    for command in ["search", query], ["count", "--where", query]:
        assert "more than 10,000 deep" in run(*command, status=2).stderr


def test_a_field_may_have_a_long_name(holding):
    question = "How satisfied were you" + " with the service" * 10
    found = holding({question: "very"}, {question: "hardly"})
    assert found(question.replace(" ", "_") + ":very") == [0]


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_a_search_finds_even_the_rarest_words_of_a_prefix(holding, project, mode):
    holding(*(f"part{number}" for number in range(100)), "part99 spare", "whole")
    hits = project.search("part* -spare", 200, mode=mode)
    assert sorted(int(hit.id) for hit in hits) == list(range(100))
    assert project.search("part* -spare", 10, mode=mode, offset=60) == hits[60:70]
