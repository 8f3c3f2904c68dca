"""JSON, JSON Lines, and the same records as Python objects."""

import datetime
import gzip
import io
import json
from decimal import Decimal

import numpy as np
import pytest

from evapp.api import EvappError, Record
from evapp.ingest import ReadOptions, limits
from evapp.ingest.objects import read_objects

RECORDS = [{"id": "1", "text": "a"}, {"id": "2", "text": "b"}]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_record_keeps_its_other_keys_as_fields(read_file):
    fields = {"year": 2020, "authors": ["A"], "more": {"x": None}}
    content = lines({"id": 7, "title": "T", "text": "a\u2028b", "labels": ["x;y"], **fields})
    record = read_file("a.jsonl.gz", gzip.compress(content.encode())).record
    assert (record.id, record.title, record.text) == ("7", "T", "a\u2028b")
    assert (record.labels, record.fields) == (("x;y",), fields)


@pytest.mark.parametrize(
    ("given", "labels"),
    [([], ()), (None, None), (0, ("0",)), (1.0, ("1",)), ("a|b", ("a|b",)), ([""], None)],
)
def test_labels(read_file, given, labels):
    assert read_file("a.jsonl", lines({"text": "a", "label": given})).labels == [labels]


def test_labels_that_first_appear_late_are_found(read_file):
    result = read_file("a.jsonl", lines(*[{"text": "a"}] * 500, {"text": "b", "labels": ["x"]}))
    assert result.labels[-2:] == [None, ("x",)]


@pytest.mark.parametrize(
    "bad",
    [
        "{broken",
        "[1, 2]",
        '{"id": "9"}',
        '{"text": {"a": 1}}',
        '{"text": "a", "labels": [["x"]]}',
        '{"text": "half an emoji \\ud83d"}',
        '{"text": "a", "id": 1.2345678901234568e+29}',
    ],
)
def test_a_bad_record_is_listed_with_its_line_and_the_rest_stay(read_file, bad):
    result = read_file("a.jsonl", f"{lines(RECORDS[0])}\n{bad}\n{lines(RECORDS[1])}")
    assert (result.texts, result.problem.line) == (["a", "b"], 3)


def test_nan_is_a_missing_value(read_file):
    assert read_file("a.jsonl", '{"text": "a", "label": NaN}\n').labels == [None]


def test_infinity_is_not_a_missing_value(read_file):
    assert read_file("a.jsonl", '{"text": "a", "x": -Infinity}').record.fields == {"x": "-Infinity"}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        lines(*RECORDS),
        json.dumps({"count": 2, "data": RECORDS}) + "\n\n",
        json.dumps({"1": {"text": "a"}, "2": {"text": "b"}}),
        json.dumps({"id": {"0": "1", "1": "2"}, "text": {"0": "a", "1": "b"}}),
        json.dumps({"id": ["1", "2"], "text": ["a", "b"]}),
    ],
    ids=["one line", "list", "lines", "wrapped", "by id", "pandas", "columns"],
)
def test_the_usual_shapes_of_json(read_file, name, content):
    result = read_file(name, content)
    assert (result.pairs, result.problems) == ([("1", "a"), ("2", "b")], [])


def test_a_lone_record_is_not_taken_for_a_wrapper(read_file):
    record = read_file("a.jsonl", lines({"body": "a", "replies": [{"body": "b"}]})).record
    assert (record.text, record.fields) == ("a", {"replies": [{"body": "b"}]})


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt", "-"])
@pytest.mark.parametrize("layout", ["%s", '{"data": %s}\n'])
def test_json_on_one_line_may_be_longer_than_a_document(read, write, monkeypatch, name, layout):
    content = layout % json.dumps([{"text": "word " * 100}] * 3000)
    write(name, content)
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    for limit, records in (len(content), 3000), (1_000_000, 0):
        monkeypatch.setattr(limits, "WHOLE_FILE_CHARACTERS", limit)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        result = read(name)
        assert len(result.records) == records
    assert "1,000,000 characters" in result.problem.reason


def test_two_lists_need_a_choice(read_file):
    content = json.dumps({"train": RECORDS[:1], "test": RECORDS[1:]})
    assert "'train', 'test'" in read_file("a.json", content).problem.reason
    assert read_file("a.json", content, reader_options={"key": "test"}).texts == ["b"]


def test_json_that_was_cut_short_keeps_what_came_before(read_file):
    result = read_file("a.json", '[\n{"text": "a"},\n{"text": "b')
    assert (result.texts, result.problem.line) == (["a"], 3)


def test_python_objects(read):
    row = {"body": "c", "label": np.int64(3), "day": datetime.date(2026, 1, 2)}
    result = read(iter(["a", Record("b", id="2"), row, 4]))
    assert result.pairs == [(None, "a"), ("2", "b"), (None, "c")]
    assert (result.labels[2], result.records[2].fields) == (("3",), {"day": "2026-01-02"})
    assert result.problem.line == 4


def test_a_data_frame(read):
    class Frame:
        columns = ("text", "label")
        index = type("Index", (), {"name": "id"})

        def __iter__(self):
            return iter(self.columns)

        def itertuples(self, index, name):
            return [("x", "a", 1.0), ("y", "b", float("nan"))]

    result = read(Frame())
    assert (result.pairs, result.labels) == ([("x", "a"), ("y", "b")], [("1",), None])


def test_keys_that_are_ambiguous_late_cost_only_their_record(read_file):
    late = [{"text": "b", "uuid": 1, "doc_id": 2}, {"text": "c", "year": 2020}]
    result = read_file("a.jsonl", lines(*[{"text": "a"}] * 200, *late))
    assert (result.problem.line, result.records[-1].fields) == (201, {"year": 2020})


@pytest.mark.parametrize("labels", ["billing", ["billing"], ("billing",)])
def test_a_record_may_hold_its_id_and_labels_as_a_dict_does(project, labels):
    project.add([Record("x", id=1, labels=labels)], index=False)
    assert list(project.show("1").labels) == ["billing"]


LONG = "98765432109876543210987654"
FINE = "0.12345678901234567890123"


@pytest.mark.parametrize(
    ("written", "name"),
    [*((same, same) for same in ("2.50", "1e3", "0.00001", LONG, FINE)), ("7.0", "7")],
)
@pytest.mark.parametrize(
    ("file", "layout"),
    [
        ("a.jsonl", '{"id": N, "text": N, "labels": [N]}'),
        ("a.json", '[{"id": N, "text": N, "label": N}]'),
        ("a.json", '{"id": {"0": N}, "text": {"0": N}, "label": {"0": N}}'),
    ],
)
def test_a_number_as_id_text_or_label_stays_as_written(read_file, file, layout, written, name):
    record = read_file(file, layout.replace("N", written)).record
    assert (record.id, record.text, record.labels) == (name, name, (name,))


def test_numbers_in_a_cell_of_labels_stay_as_written(read_file):
    assert read_file("a.csv", 'text,labels\na,"[2.1, 2.10, 3.0]"').labels == [("2.1", "2.10", "3")]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_fields_keep_every_digit_through_filters_and_exports(project, write, read, name):
    content = (
        f'{{"id": 2.10, "text": "a", "card": {LONG}, "price": 19.90, "big": {2**64 - 1}}}\n'
        f'{{"id": 2.1, "text": "b", "card": {int(LONG) + 1}, "price": 5}}\n'
        f'{{"id": 3, "text": "c", "more": {{"of": [-{LONG}, {FINE}, 1e999, 0.50]}}}}\n'
    )
    fields = {
        "2.10": {"card": LONG, "price": 19.9, "big": 2**64 - 1},
        "2.1": {"card": str(int(LONG) + 1), "price": 5},
        "3": {"more": {"of": [f"-{LONG}", FINE, "1e999", 0.5]}},
    }
    project.add(write(name, content), index=False)
    assert {id: project.show(id).fields for id in fields} == fields
    for query in f"card:{LONG}", "price>10":
        assert [document.id for document in project.documents(query).documents] == ["2.10"]
    project.export("out.jsonl")
    assert {record.id: record.fields for record in read("out.jsonl").records} == fields


def test_long_numbers_in_python_objects(read):
    fields = {"cards": [int(LONG)], "share": Decimal(FINE), "count": 3}
    row = {"id": Decimal("2.10"), "text": "a", "label": int(LONG), **fields}
    result = read([row, Record("a", Decimal("2.10"), labels=int(LONG), fields=fields)])
    expected = "2.10", (LONG,), {"cards": [LONG], "share": FINE, "count": 3}
    assert [(each.id, each.labels, each.fields) for each in result.records] == [expected] * 2


class Series:
    """As in pandas, it goes through its values but is subscripted by its index."""

    def __init__(self, values):
        self._values = dict(enumerate(values, 10))

    def __iter__(self):
        return iter(self._values.values())

    def __getitem__(self, key):
        return self._values[key]


def read_dict(given, need_text=True, **options):
    records = read_objects(given, ReadOptions(**options), need_text)
    return [(record.id, record.text, record.labels) for record in records]


@pytest.mark.parametrize(
    "column", [list, tuple, iter, np.array, Series, lambda c: dict(enumerate(c))]
)
def test_a_dict_of_columns_is_a_table(column):
    table = {"id": column([1, 2]), "note": column(["a", "b"]), "label": column(["x", "y"])}
    assert read_dict(table, text_columns="note") == [("1", "a", ("x",)), ("2", "b", ("y",))]
    table = {"id": column([1, 2]), "label": column(["x", "y"])}
    assert read_dict(table, need_text=False) == [("1", "", ("x",)), ("2", "", ("y",))]


def test_a_missing_date_in_an_array_costs_no_record():
    table = {"text": ["a", "b"], "sent": np.array(["2026-01-02", "NaT"], "datetime64[s]")}
    sent = [record.fields["sent"] for record in read_objects(table, ReadOptions(), True)]
    assert sent == ["2026-01-02T00:00:00", None]


def test_a_value_beside_columns_holds_for_every_row():
    assert read_dict({"text": ["a", "b"], "label": "x"}) == [(None, t, ("x",)) for t in "ab"]


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(EvappError, match="'text' has 2, 'label' has 1"):
        read_dict({"text": ["a", "b"], "label": ["x"]})


def test_a_dict_with_one_text_or_id_is_one_record():
    assert read_dict({"text": "a", "labels": ["x", "y"]}) == [(None, "a", ("x", "y"))]
    assert read_dict({"id": np.int64(1), "text": ["a", "b"]}) == [("1", "a\nb", None)]


def test_a_number_is_not_confused_with_a_like_one_on_its_line(read_file):
    content = '{"parent": {"id": 2.1}, "id": 2.10, "text": "a", "x": 2.1}\n' * 2
    assert read_file("a.jsonl", content).pairs == [("2.10", "a")] * 2
