"""A query's memory doesn't multiply its own length by the corpus's or a document's."""

import random
import tracemalloc

import pytest

from evapp.query import phrases
from evapp_rankers import bm25


def peak(call, *arguments, **named):
    tracemalloc.start()
    try:
        call(*arguments, **named)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_long_phrase_of_common_words_takes_no_more_than_a_short_one(holding, project):
    found = holding("of the " * 50_000, "of the end")
    assert found('"of the of"') == [0]
    short, long = (peak(project.count, '"' + "of the " * times) for times in (2, 100))
    assert long < 2 * short


def test_a_phrase_does_not_keep_a_large_corpus_in_memory(holding, project, monkeypatch):
    monkeypatch.setattr(phrases, "_TOKENS_KEPT", 0)
    holding(*("word " * 200 + ("late refund" if n % 60 == 0 else "") for n in range(5000)))
    project.count("late")
    tracemalloc.start()
    assert project.count('"late refund"') == 84
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 5000 * 200  # of 4 bytes a word


def test_a_snippet_takes_a_small_multiple_of_its_document(holding, project):
    text = "Most of the day went by without any news. " * 50_000 + "News of the refund."
    holding("news of the refund")
    assert peak(project.highlighter('"of the"').snippet, text) < 6 * len(text)
    assert project.highlighter("news refund").snippet(text).text.endswith("News of the refund.")


def test_the_rarest_words_place_a_snippet_among_very_many_matches(holding, project):
    words = [f"w{number}" for number in range(2000)]
    text = " ".join(words[:50]) * 100 + " and " * 100 + " ".join(words[1000:1040])
    holding(text)
    assert "w1010 w1011" in project.highlighter(" ".join(words)).snippet(text).text


@pytest.mark.parametrize(
    "query",
    [
        " ".join(f"INV-{number}" for number in range(500)),
        "".join(f"(a{number} b) OR (" for number in range(500)),
    ],
    ids=["identifiers", "nested"],
)
def test_many_parts_dont_each_hold_a_mask(holding, project, query):
    holding(*["inv"] * 40_000)
    project.search("inv-1", mode="keyword")
    assert peak(project.search, query, mode="keyword") < 500 * 40_000 / 3


def test_many_common_words_are_scored_without_keeping_them_all(holding, project, monkeypatch):
    words, chance = [f"w{number}" for number in range(200)], random.Random(0)
    holding(*(" ".join(chance.sample(words, 150)) for _ in range(4000)))
    query = " ".join(words)
    expected = project.search(query, 1)
    unbounded = peak(project.search, query, 1)
    monkeypatch.setattr(bm25, "POSTINGS_A_QUERY", 20_000)
    assert peak(project.search, query, 1) < unbounded / 3
    assert project.search(query, 1) == expected
