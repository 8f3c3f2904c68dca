"""JSON, JSON Lines, and the same records as Python objects."""

import datetime
import gzip
import json

import numpy as np
import pytest

from evapp.api import Record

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
        '{"text": "a", "id": 123456789012345678901234567890}',
    ],
)
def test_a_bad_record_is_listed_with_its_line_and_the_rest_stay(read_file, bad):
    result = read_file("a.jsonl", f"{lines(RECORDS[0])}\n{bad}\n{lines(RECORDS[1])}")
    assert (result.texts, result.problem.line) == (["a", "b"], 3)


def test_nan_is_a_missing_value(read_file):
    assert read_file("a.jsonl", '{"text": "a", "label": NaN}\n').labels == [None]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=2),
        lines(*RECORDS),
        json.dumps({"count": 2, "data": RECORDS}),
        json.dumps({"1": {"text": "a"}, "2": {"text": "b"}}),
        json.dumps({"id": {"0": "1", "1": "2"}, "text": {"0": "a", "1": "b"}}),
        json.dumps({"id": ["1", "2"], "text": ["a", "b"]}),
    ],
    ids=["list", "lines", "wrapped", "by id", "pandas", "columns"],
)
def test_the_usual_shapes_of_json(read_file, content):
    result = read_file("a.json", content)
    assert (result.pairs, result.problems) == ([("1", "a"), ("2", "b")], [])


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
