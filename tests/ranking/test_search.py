import json
import random
import re

import pytest

from evapp import UsageError

MODES = ["hybrid", "keyword", "semantic"]


def ids(hits):
    return [hit.id for hit in hits]


def subjects_of(hits):
    return {hit.id.partition("-")[0] for hit in hits}


@pytest.mark.parametrize("mode", ["hybrid", "semantic"])
def test_finds_documents_on_the_subject_that_lack_the_word(subjects, mode):
    hits = subjects.search("harbour", 200, mode=mode)
    assert len(hits) > 2 * len(subjects.search("harbour", 200, mode="keyword"))
    assert subjects_of(hits) == {"sea"}


def test_documents_with_the_word_lead_those_that_only_share_its_subject(subjects):
    holders = ids(subjects.search("harbour", 50, mode="keyword"))
    assert set(ids(subjects.search("harbour", len(holders)))) == set(holders)


@pytest.mark.parametrize("query", ["zyxorb", "ZX-4471", "zyxorb harbour", "ZX-4471 ship sail"])
def test_a_rare_word_or_identifier_ranks_its_document_first(subjects, query):
    filler = "wheat barn tractor cattle " * 60
    subjects.add([{"id": "rare", "text": f"{filler} zyxorb ZX-4471 harbour"}])
    subjects.add([{"id": f"decoy{n}", "text": f"ZX-{n} ship sail harbour"} for n in range(12)])
    assert subjects.search(query)[0].id == "rare"


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_an_identifier_comes_first_from_a_file_too(project, run, tmp_path, mode):
    project.add([{"id": "wanted", "text": "See REF-7731. " + "Other matters. " * 40}])
    project.add([{"id": str(n), "text": f"ref ref {n} and 7731 7731"} for n in range(20)])
    (path := tmp_path / "queries.txt").write_text("REF-7731\n")
    typed = run("search", "REF-7731", "--mode", mode, "--json")
    filed = run("search", "--queries", path, "--mode", mode, "--snippets", "--json")
    assert typed[0]["id"] == "wanted"
    assert filed == typed


def test_in_a_sentence_only_a_rare_identifier_comes_first(project):
    project.add([{"id": str(n), "text": f"1,000 items in lot Q-{n}"} for n in range(12)])
    project.add([{"id": "apt", "text": "late parcel lost courier refund"}])
    for query, first in [
        ("late parcel lost courier refund 1,000", "apt"),
        ("late parcel lost courier refund Q-7", "7"),
        ("late parcel 1,000", "1"),
    ]:
        assert project.search(query, mode="keyword")[0].id == first


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("query", ["qwzxv", "the qwzxv", "魑魅魍魉", "!!!", ""])
def test_nonsense_finds_nothing(tickets, mode, query):
    assert tickets.search(query, mode=mode) == []


@pytest.mark.parametrize("mode", MODES)
def test_a_word_is_found_when_added_and_not_once_removed(subjects, mode):
    subjects.add([{"id": "new", "text": "zyxorb"}])
    assert ids(subjects.search("zyxorb", mode=mode)) == ["new"]
    holders = ids(subjects.search("harbour", 200, mode="keyword"))
    subjects.remove(["new", *holders])
    assert subjects.search("zyxorb harbour", mode=mode) == []


@pytest.mark.parametrize("mode", MODES)
def test_filters_apply_before_the_best_are_cut(subjects, mode):
    for hits in (
        subjects.search("harbour ship batch:1", 3, mode=mode),
        subjects.search("harbour ship", 3, mode=mode, where="batch:1"),
        *subjects.search_many(["harbour ship"], 3, mode=mode, where="batch:1", snippets=True),
    ):
        assert [hit.document.fields["batch"] for hit in hits] == [1, 1, 1]


def test_a_query_that_only_filters_lists_documents_in_order(subjects):
    assert ids(subjects.search("batch:1", 2, offset=1)) == ["sea-4", "sky-7"]


@pytest.mark.parametrize("mode", MODES)
def test_pages_join_up_to_the_whole_ranking(tickets, mode):
    whole = tickets.search("order refund delivery", 70, mode=mode)
    pages = [tickets.search("order refund delivery", 7, mode=mode, offset=7 * n) for n in range(10)]
    assert len(whole) > 14
    assert [hit.id for page in pages for hit in page] == ids(whole)
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("corpus", "where"), [("tickets", None), ("tickets", "a"), ("news", None)])
def test_a_batch_ranks_as_single_queries_do(request, corpus, where, mode):
    """For any stretch of any document, once its operators are taken out."""
    project, chance = request.getfixturevalue(corpus), random.Random(0)
    queries = ["qwzxv", "", "!!!", "INV-2041", "sign-in", "INV-2041 vat, e.g. C++", "the of"]
    for document in chance.sample(project.documents(limit=500).documents, 40):
        start = chance.randrange(len(document.text))
        stretch = document.text[start : start + chance.choice([4, 15, 60])].lower()
        queries.append(re.sub(r"[^\w\s.,'/-]|(?<!\w)-", " ", stretch))
    batch = list(project.search_many(queries, 300, mode=mode, where=where))
    assert sum(map(bool, batch)) > 20
    for query, hits in zip(queries, batch, strict=True):
        alone = project.search_many([query], 300, mode=mode, where=where)
        for others in (project.search(query, 300, mode=mode, where=where), *alone):
            expected = {hit.id: hit.score for hit in others}
            assert {hit.id: hit.score for hit in hits} == pytest.approx(expected, abs=1e-4), query


@pytest.mark.parametrize("mode", MODES)
def test_an_explanation_adds_up_to_its_score(tickets, mode):
    hits = tickets.search("late refund", 20, mode=mode, explain=True)
    assert hits
    for hit in hits:
        parts, words = hit.explanation.parts, hit.explanation.words
        assert sum(parts.values()) == pytest.approx(hit.score, abs=1e-4)
        assert sum(words.values()) == pytest.approx(parts.get("keywords", 0), abs=1e-4)
        assert all(word in f"{hit.document.title} {hit.document.text}".lower() for word in words)


def test_an_explanation_names_the_related_words_of_a_hit_without_keywords(subjects):
    last = subjects.search("harbour", 30, explain=True)[-1]
    assert not last.explanation.words
    assert last.explanation.related
    assert set(last.explanation.related) < set(last.document.text.split())


def test_a_hit_gains_from_better_hits_that_it_resembles(tickets):
    hits = tickets.search("late refund", 20, explain=True)
    gains = [hit.explanation.parts.get("neighbours", 0) for hit in hits]
    assert gains[0] == 0 < max(gains)
    assert all(gain <= hit.score / 2 + 1e-5 for gain, hit in zip(gains, hits, strict=True))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("others", [[], [""], ["late parcel"], ["the", "a broken lamp", "!!"]])
def test_tiny_corpora_can_be_searched(project, mode, others):
    project.add([{"id": str(n), "text": text} for n, text in enumerate(["late parcel", *others])])
    assert project.search("parcel", mode=mode, explain=True)[0].id == "0"


def test_another_representation_takes_the_place_of_the_default(tickets):
    hit = tickets.search("late refund", using="tfidf", explain=True)[0]
    assert hit.explanation.parts.keys() - {"exact"} == {"keywords", "tfidf"}


def test_chinese_is_ranked(news):
    assert ids(news.search("央行下调利率", 2)) == ["N-001", "N-009"]


@pytest.mark.parametrize(
    "wrong", [{"mode": "fuzzy"}, {"mode": "keyword", "using": "tfidf"}, {"k": 0}, {"offset": -1}]
)
def test_wrong_arguments_are_refused(tickets, wrong):
    with pytest.raises(UsageError):
        tickets.search("refund", **wrong)


def test_the_command_prints_passages_reasons_and_spellings(tickets, run):
    shown = run("search", "INV-2041", "-k", 1, "--explain").stdout
    assert "T-1023" in shown and "VAT mistake on INV-2041" in shown and "+ exact" in shown
    missed = run("search", "pasword")
    assert missed.stdout == "" and "Did you mean: password" in missed.stderr


def test_the_command_takes_an_exclusion_that_looks_like_options(tickets, run):
    hits = run("search", "-shipping", "parcel", "-k100", "--json")
    assert {hit["query"] for hit in hits} == {"-shipping parcel"}
    assert "T-1060" not in {hit["id"] for hit in hits}
    assert "T-1060" in {hit["id"] for hit in run("search", "parcel", "-k100", "--json")}


def test_the_command_keeps_control_codes_off_the_terminal(project, run):
    project.add([{"id": "a\x1b[2J", "title": "\x1b[2J", "text": "ok \x1b[2Jgone parcel"}])
    assert run("search", "parcel", "--explain").stdout.count("\ufffd[2J") == 3


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("q.jsonl", json.dumps({"id": "q1", "text": "-password"}), "q1"),
        ("q.jsonl", json.dumps({"id": 7, "text": "-password"}), "7"),
        ("q.jsonl", json.dumps({"text": "-password"}), "-password"),
        ("q.csv", "id,text\nq1,-password\n", "q1"),
        ("q.txt", "-password\nqwzxv\n", "-password"),
    ],
)
def test_a_file_of_queries_is_plain_words(tickets, run, tmp_path, name, content, called):
    (path := tmp_path / name).write_text(content)
    (hit,) = run("search", "--queries", path, "-k", 1, "--json")
    assert (hit["query"], hit.keys()) == (called, {"query", "id", "score"})
    (hit,) = run("search", "--queries", path, "-k", 1, "--snippets", "--json")
    start, end = hit["highlights"][0]
    assert hit["snippet"][start:end] == "password"


def test_a_bad_file_of_queries_is_named_with_its_line(tickets, run, tmp_path):
    (path := tmp_path / "q.jsonl").write_text('{"id": "1", "text": "refund"}\n{"id": \n')
    assert "line 2" in run("search", "--queries", path, status=1).stderr
    run("search", "refund", "--queries", path, status=2)
    run("search", status=2)
