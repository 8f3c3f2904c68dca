import csv
from collections import Counter
from pathlib import Path

import pytest

import evapp

TICKETS = Path(__file__).parents[2] / "sample_corpora" / "support_tickets.csv"


def test_counts_agree_with_the_file(tickets):
    with TICKETS.open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["channel"] == "email"]
    expected = Counter(
        (row["created"][:7], label or None) for row in rows for label in row["labels"].split(";")
    )
    counts = tickets.counts(["month", "label"], "channel:email")
    assert {each.values: each.documents for each in counts} == expected
    months = [each.values[0] for each in counts]
    assert months == sorted(months)


def test_commonest_first_and_no_value_last(holding, project):
    holding({"tag2": "a"}, {"tag2": ["b", "b"]}, {"tag2": "b"}, {}, {}, {"tag2": " "})
    counts = [(*each.values, each.documents) for each in project.counts("tag2")]
    assert counts == [("b", 2), ("a", 1), (None, 3)]
    assert project.counts("tag2", "zzz") == []


def test_choosing_among_date_fields(holding, project):
    holding({"opened": "2025-12-31", "closed": "2026-01-02", "who": "me"})
    with pytest.raises(evapp.UsageError, match="opened:month, closed:month"):
        project.counts("month")
    with pytest.raises(evapp.UsageError, match="'who' has no dates"):
        project.counts("who:month")
    assert project.counts(["opened:year", "closed:day"])[0].values == ("2025", "2026-01-02")
    assert project.fields() == ["opened", "closed", "who"]


def test_pages_cover_every_match_once(tickets):
    pages = [tickets.documents("is:unlabelled", offset, 30) for offset in (0, 30, 60, 90)]
    ids = [each.id for page in pages for each in page.documents]
    assert ids == sorted(set(ids))
    assert {len(ids)} == {page.total for page in pages} == {80}


def test_commands(news, run):
    assert run("count").stdout == "120\n"
    assert run("count", "--where", "label:财经", "--by", "year", "--json") == [
        {"year": "2026", "documents": 15}
    ]
    assert "(none)" in run("count", "--by", "label").stdout
    assert [each["id"] for each in run("list", "--where", "清华", "--json")] == ["N-021", "N-111"]
    assert "2 of 120" in run("list", "-k", 2).stderr
    assert "Did you mean: label:财经" in run("list", "--where", "label:财").stderr
