"""Prodigy's exports, where a label holds only if the answer accepts it."""

import json

import pytest

ANSWERS = ("accept", "reject", "ignore")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tasks(**keys):
    return [{"text": f"to {answer}", "answer": answer, **keys} for answer in ANSWERS]


@pytest.mark.parametrize("hashes", [{}, {"_input_hash": 5, "_task_hash": -6}])
@pytest.mark.parametrize(
    ("keys", "accepted"),
    [
        ({"label": "SPAM"}, ("SPAM",)),
        ({"accept": ["SPAM", 2]}, ("SPAM", "2")),
        ({"accept": ["SPAM"], "label": "Which kind?"}, ("SPAM",)),
        ({"accept": []}, ()),
    ],
)
def test_only_an_accepted_answer_gives_labels(read, read_file, hashes, keys, accepted):
    records = tasks(**keys, **hashes) * 50
    assert read(records).labels == [accepted, None, None] * 50
    result = read_file("a.jsonl", lines(records))
    assert result.labels == [accepted, None, None] * 50
    assert result.records[1].fields["declined_label"] == keys.get("accept", keys.get("label"))
    assert "rejected or ignored" in result.notices


def test_answers_that_begin_late(read):
    result = read([{"text": "a"}] * 200 + tasks(label="SPAM"))
    assert result.labels[-3:] == [("SPAM",), None, None]


def test_an_export_that_was_saved_as_a_table(read_file):
    content = "text,_task_hash,label,answer\na,1,SPAM,accept\nb,2,SPAM,reject\n"
    assert read_file("a.csv", content).labels == [("SPAM",), None]


def test_other_files_with_answers_keep_their_labels(read, read_file):
    quiz = [{"text": "a", "label": "verbs", "answer": word} for word in ("reject", "run", ["go"])]
    assert read(quiz).labels == [("verbs",)] * 3
    assert read_file("a.csv", "text,label,answer\na,physics,reject\n").labels == [("physics",)]


def test_a_later_decision_survives_an_export(project, read, write):
    project.add(write("a.jsonl", lines(tasks(label="SPAM", _task_hash=1))), index=False)
    (rejected,) = project.documents("answer:reject").documents
    project.label(rejected.id, "HAM")
    project.export("out.jsonl")
    assert read("out.jsonl").labels == [("SPAM",), ("HAM",), None]
