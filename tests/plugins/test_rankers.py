"""Outsiders' rankers and rerankers, through the real loader."""

import pytest

from evapp import UsageError, testing


def ranker(answers):
    return f"""
@hookimpl
def evapp_rankers():
    return [Spec("odd", "Odd", "outsider:Odd", (Option("sign", 1, "1 or -1"),))]

class Odd:
    def __init__(self, sign): self.sign = sign
    def rank(self, queries, index): return {answers}
"""


def reranker(boost):
    return f"""
@hookimpl
def evapp_rerankers(): return [Spec("odd", "Odd", "outsider:Odd")]

class Odd:
    def rerank(self, query, candidates, index): return {boost}
"""


BY_LENGTH = ranker("[Scores(self.sign * index.lengths, index.lengths > 0) for _ in queries]")


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture
def parcels(project):
    project.add([{"id": str(n), "text": "parcel " * n, "size": n} for n in range(1, 6)])
    project.add([{"id": "other", "text": "lamp lamp lamp", "size": 0}])
    return project


def test_a_ranker_takes_options_and_is_held_to_the_filters(parcels, install, run):
    install(BY_LENGTH)
    assert ids(parcels.search("parcel size<5", 2, rankers="odd")) == ["4", "3"]
    assert ids(parcels.similar("5", 1, rankers=["odd"])) == ["4"]
    hits = run("search", "parcel", "--ranker", "odd", "-o", "sign=-1", "-k", 2, "--json")
    assert [(hit["id"], hit["score"]) for hit in hits] == [("1", -1), ("2", -2)]


def test_several_rankers_are_added_by_weight(parcels, install, run):
    install(BY_LENGTH)
    shown = run("search", "lamp", "--ranker", "keywords=3", "--ranker", "odd", "--explain").stdout
    assert shown.startswith("6.000  other")
    assert "keywords 3.000 + odd 3.000" in shown and "keywords: lamp 3.000" in shown


def test_the_default_can_be_spelled_out(tickets):
    how = {"rankers": {"keywords": 1, "vectors": 0.2}, "rerankers": ["exact", "neighbours"]}
    assert tickets.search("late refund", 30, **how) == tickets.search("late refund", 30)


def test_a_reranker_reorders_hits_but_adds_and_drops_none(parcels, install, run):
    install(reranker("Boost(np.arange(len(index)), 2 - index.lengths)"))
    hits = parcels.search("parcel -id:2", mode="keyword", rerankers="odd", explain=True)
    assert ids(hits) == ["1", "3", "4", "5"]
    assert hits[-1].explanation.parts["odd"] == -3
    assert "odd 1.000" in run("similar", "5", "--reranker", "odd", "--explain").stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (ranker("1 / 0"), "ZeroDivisionError"),
        (ranker("(1 / 0 for _ in queries)"), "ZeroDivisionError"),
        (ranker("[]"), "answered 0 of 1"),
        (ranker("[index.lengths]"), "not Scores"),
        (ranker("[Scores(np.ones(2))]"), "shape (2,)"),
        (ranker("[Scores(index.lengths, [True])]"), "shape (1,)"),
        (ranker("[Scores(index.lengths * np.nan)]"), "finite"),
        (ranker("[Scores(index.lengths, words=lambda rows: 1 / 0)]"), "ZeroDivisionError"),
        (reranker("1 / 0"), "ZeroDivisionError"),
        (reranker("[1]"), "not a Boost"),
        (reranker("Boost([0, 1], [1])"), "shape (1,)"),
        (reranker("Boost([99], [1])"), "don't exist"),
    ],
)
def test_one_that_misbehaves_is_named(parcels, install, run, source, cause):
    install(source)
    kind = "reranker" if "rerank" in source else "ranker"
    for words in (["search", "parcel"], ["similar", "1"]):
        said = run(*words, f"--{kind}", "odd", "--explain", status=1).stderr
        assert f"The {kind} odd (plugin outsider)" in said and cause in said
        run(*words)


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"rankers": "nothing"}, "bm25"),
        ({"rerankers": "bm25"}, "neighbours"),
        ({"rankers": {"bm25": "much"}}, "over 0"),
        ({"rankers": {"bm25": 0}}, "over 0"),
        ({"rankers": "bm25", "mode": "keyword"}, "either"),
        ({"rankers": "bm25", "using": "nothing"}, "wordspace"),
        ({"options": {"nothing": 1}}, "representation"),
    ],
)
def test_a_wrong_choice_says_what_there_is(parcels, wrong, advice):
    with pytest.raises(UsageError, match=advice):
        parcels.search("parcel", **wrong)


@pytest.mark.parametrize(
    ("source", "broken"),
    [
        (ranker("[Scores(np.random.rand(len(index))) for _ in queries]"), "same hits"),
        (ranker("[Scores(index.lengths * len(queries)) for _ in queries]"), "batch"),
        (BY_LENGTH, "find its documents"),
        (reranker("Boost(np.arange(len(index)), np.random.rand(len(index)))"), "same hits"),
    ],
)
def test_the_contract_checks_catch_a_breach(install, source, broken):
    install(source)
    with pytest.raises(AssertionError, match=broken):
        (testing.check_reranker if "rerank" in source else testing.check_ranker)("odd")
