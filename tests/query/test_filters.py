import sqlite3

import pytest

import evapp
from evapp.query import field_index
from evapp.store import fields

RECORDS = [
    {"price": 5, "created": "2026-01-31T23:30:00Z", "Ticket Type": "Web form", "code": "020"},
    {"price": "5.99", "created": "2026-02-01", "Ticket Type": "email", "code": "20", "paid": True},
    {"price": "1,200", "created": "2026/3/5 9:05", "authors": ["Doe, J.", "Müller, K."]},
    {
        "price": "free",
        "created": "2025年12月3日",
        "title": "Late refund",
        "place": {"city": "北京市"},
    },
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("price:5", [0]),
        ("price>5", [1, 2]),
        ("price:>=5", [0, 1, 2]),
        ("price<1000", [0, 1]),
        ("price:5..6", [0, 1]),
        ("price:6..", [2]),
        ("price:free", [3]),
        ("-price>5", [0, 3]),
        ("price>cheap", []),
        ("code:020", [0]),
        ("code:20", [1]),
        ("created:2026", [0, 1, 2]),
        ("created:2026-01", [0]),
        ("created>2026-01", [1, 2]),
        ("created<=2026-01-31", [0, 3]),
        ("created<2026-01-31", [3]),
        ("created>=2026-03-05T09:00", [2]),
        ("created:2025-12..2026-01", [0, 3]),
        ("created：2026年2月", [1]),
        ("ticket_type:form", [0]),
        ("TICKET-TYPE:em*", [1]),
        ("ticket_type:mail", []),
        ("ticket_type=form", []),
        ('ticket_type="web form"', [0]),
        ("ticket_type:*", [0, 1]),
        ("paid:true", [1]),
        ("authors:muller", [2]),
        ("place:北京", [3]),
        ("title:refund", [3]),
        ("id:2", [2]),
        ("(id:2 OR price:5) created:2026", [0, 2]),
        ("colour:red", []),
    ],
)
def test_fields(holding, query, expected):
    assert holding(*RECORDS)(query) == expected


def test_a_fields_own_dates_show_which_part_is_the_day(holding):
    found = holding(
        {"uk": "03/04/2026", "us": "03/04/2026 1:15 PM", "unsure": "03/04/2026"},
        {"uk": "25/04/2026", "us": "04/25/2026", "unsure": "04/04/2026"},
    )
    assert found("uk:2026-04-03") == found("us:2026-03-04T13") == [0]
    assert found("unsure>2000") == []


def test_labels_and_states_follow_each_change(holding, project):
    found = holding(
        {"text": "one", "labels": ["late delivery", "C#"]},
        {"text": "two", "labels": ["late_delivery"]},
        {"text": "three", "labels": []},
        "four",
        "!!!",
    )
    project.skip("3")
    expected = {
        'label:"Late Delivery"': [0],
        "label:late_delivery": [1],
        "label:late": [],
        "label:late*": [0, 1],
        "label:C#": [0],
        "is:labelled": [0, 1, 2],
        "is:unlabeled": [3, 4],
        "is:skipped": [3],
        "is:none": [2],
        "is:multi": [0],
        "is:empty": [4],
        "is:nonsense": [],
        "is:predicted": [],
        "confidence<0.6": [],
        "predicted:C#": [],
    }
    assert {query: found(query) for query in expected} == expected
    project.merge_labels(["late_delivery"], "late delivery")
    assert found('label:"late delivery"') == [0, 1]
    project.undo()
    assert found('label:"late delivery"') == [0]


def test_predictions(tickets):
    tickets.train()
    predicted = list(tickets.predict())
    billing = {each.id for each in predicted if "billing" in each.labels}
    unsure = {each.id for each in predicted if max(each.scores.values()) < 0.6}

    def found(query):
        return {each.id for each in tickets.documents(f"is:unlabelled {query}", limit=99).documents}

    assert billing and found("predicted:billing") == billing
    assert unsure and found("confidence<0.6") == found("confidence<60%") == unsure
    tickets.rename_label("billing", "money")
    assert found("predicted:money") == billing


@pytest.fixture
def saving(monkeypatch):
    monkeypatch.setattr(field_index, "WORTH_SAVING", 0)


def test_a_field_is_read_once_until_documents_change(holding, db, saving, monkeypatch):
    found = holding({"n": 1}, {"n": 2})
    assert found("n>1") == [1]
    with monkeypatch.context() as patch, evapp.open(db) as other:
        patch.delattr(fields, "read")
        assert other.count("n>1") == 1
    with evapp.open(db) as other:
        other.add([{"id": "0", "text": "-", "n": 3}], index=False, update=True)
    assert found("n>1") == [0, 1]


def test_filtering_works_beside_a_writer_and_over_a_damaged_cache(holding, db, saving):
    found = holding({"n": 1}, {"n": 2, "m": 1})
    other = sqlite3.connect(db, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    assert found("m:1") == [1]
    other.execute("ROLLBACK")
    assert found("n>1") == [1]
    assert other.execute("UPDATE arrays SET checksum = 1 WHERE artifact IS NOT NULL").rowcount
    other.close()
    with evapp.open(db) as reopened:
        assert reopened.count("n>1") == 1
