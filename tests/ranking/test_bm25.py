import random

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evapp.api.matrices import best_rows

# Neither stop words nor changed by stemming, so the reference needs no analyser.
WORDS = [f"w{number}" for number in range(40)]
QUERIES = ["w0", "w3 w17", "w1 w1 w30", "w39 w2 w8 w21"]


def make_texts(chance, ids):
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return {id: " ".join(chance.choices(WORDS, weights, k=chance.randint(1, 30))) for id in ids}


def records(texts):
    return [{"id": id, "text": text} for id, text in texts.items()]


def assert_agrees_with_bm25s(project, texts):
    reference = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    reference.index([text.split() for text in texts.values()], show_progress=False)
    batch = project.search_many(QUERIES, len(texts), mode="keyword")
    for query, batch_hits in zip(QUERIES, batch, strict=True):
        scores = zip(texts, reference.get_scores(query.split()), strict=True)
        expected = {id: score for id, score in scores if score}
        assert expected
        for hits in (batch_hits, project.search(query, len(texts), mode="keyword")):
            assert {hit.id: hit.score for hit in hits} == pytest.approx(expected, abs=1e-4)


def test_scores_agree_with_bm25s_after_adds_replacements_and_removals(project):
    chance = random.Random(0)
    texts = make_texts(chance, [f"a{number}" for number in range(120)])
    project.add(records(texts), index=False)
    assert_agrees_with_bm25s(project, texts)

    added = make_texts(chance, [f"b{number}" for number in range(15)])
    project.add(records(added), index=False)
    texts |= added
    assert_agrees_with_bm25s(project, texts)

    replaced = make_texts(chance, chance.sample(list(texts), 25))
    project.add(records(replaced), index=False, update=True)
    texts |= replaced
    assert_agrees_with_bm25s(project, texts)

    for count in (10, 80):  # the second removal is large enough to have segments rewritten
        removed = chance.sample(list(texts), count)
        project.remove(removed)
        texts = {id: text for id, text in texts.items() if id not in removed}
        assert_agrees_with_bm25s(project, texts)


def test_keyword_search_learns_nothing(project):
    project.add(["late parcel", "early parcel"], index=False)
    assert len(project.search("parcel", mode="keyword")) == 2
    assert project.representations() == []


@given(st.integers(0, 9000), st.integers(1, 600), st.integers(1, 5000), st.floats(0, 1))
def test_best_rows_is_a_stable_sort_of_the_positive_scores(size, k, levels, share):
    chance = np.random.default_rng(size)
    scores = chance.integers(0, levels + 1, size) * (chance.random(size) < share**4)
    order = np.argsort(-scores, kind="stable")
    expected = order[scores[order] > 0][:k]
    assert best_rows(scores.astype(np.float32), k).tolist() == expected.tolist()
