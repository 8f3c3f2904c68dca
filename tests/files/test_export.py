"""What is exported comes back, and is safe to open."""

import csv
import io
import json
import os
import sys
import time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evapp
from evapp.api.cells import guard, join_labels, split_labels, unguard

RECORDS = [
    {"id": "007", "text": "Hi\n\nrefund please", "labels": ["Cooking, French", "C#"]},
    {"id": "8", "title": "央行降息", "text": "利率下调", "labels": ["财经"], "year": 2026},
    {"id": "9", "text": "a", "labels": ["late delivery", "late_delivery", "a|b", "020"]},
    {"id": "=1+1", "text": '=HYPERLINK("x")', "labels": ["-1"], "tags": ["a", {"b": None}]},
    {"id": "11", "title": "'=kept", "text": " padded\r\nER  - \n\x1b[2J _x0041_ ", "labels": []},
    {"id": "12", "text": "<r>a & b</r>", "category": "not a label", "labels": None},
    {"id": "13", "text": ""},
]
IDS = [record["id"] for record in RECORDS]


@pytest.fixture
def filled(project, write):
    project.add(RECORDS, index=False)
    project.skip("12")
    project.note("8", "check, twice")
    return project


@pytest.fixture
def other(tmp_path):
    with evapp.open(tmp_path / "other.db") as opened:
        yield opened


def exported(project, **options):
    project.export(stream := io.BytesIO(), **options)
    return stream.getvalue()


@pytest.mark.parametrize("ending", ["jsonl", "csv", "tsv", "xlsx", "ris", "csv.gz"])
def test_every_format_imports_back(filled, other, ending):
    def essentials(project):
        return [(d.id, d.title, d.text, d.labels, d.state, d.note) for d in map(project.show, IDS)]

    assert filled.export(f"out.{ending}").losses == []
    assert other.add(f"out.{ending}", index=False).left_out == []
    assert essentials(other) == essentials(filled)


def test_json_lines_import_back_exactly(filled, other):
    filled.add([evapp.Record("one\ntwo", "paged", pages=(0, 4))], index=False)
    filled.export("out.jsonl")
    other.add("out.jsonl", index=False)
    assert exported(other) == exported(filled)
    assert other.show("paged").pages == (0, 4)
    assert other.show("=1+1").fields == {"tags": ["a", {"b": None}]}


def test_excel_reads_the_chinese_and_runs_no_formula(filled):
    content = exported(filled, format="csv")
    assert content.startswith(b"\xef\xbb\xbfid,")
    in_csv = [cell for row in csv.reader(io.StringIO(content.decode(), newline="")) for cell in row]
    sheet = openpyxl.load_workbook(io.BytesIO(exported(filled, format="xlsx"))).active
    for cells in (in_csv, [cell.value or "" for row in sheet for cell in row]):
        assert {"利率下调", "007", "'=1+1"} <= set(cells)
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


@given(st.text("'=+-@ \t\ra"))
def test_the_guard_is_reversible(text):
    assert unguard(guard(text)) == text


@given(st.lists(st.text("a|;,[]'\" \xa0", min_size=1), max_size=3))
def test_any_labels_survive_a_cell(labels):
    assert split_labels(join_labels(labels)) == labels


def test_a_text_too_long_for_a_cell_is_reported_by_id(run, project, write):
    project.add([{"id": "long", "text": "a" * 40_000}, {"id": "short", "text": "b"}], index=False)
    message = run("export", "--output", "out.xlsx", status=1).stderr
    assert "long: Its text was cut" in message
    assert "short" not in message
    assert openpyxl.load_workbook("out.xlsx").active.max_row == 3


def test_ris_keeps_authors_and_notes_and_gains_the_decision(project, write):
    given = "TY  - JOUR\nID  - 4\nA1  - Doe, J.\nA1  - Roe, K.\nT1  - Naps\n"
    given += "N1  - one\nN1  - two\nER  - \n"
    project.add(write("a.ris", given), index=False)
    project.label(json.loads(exported(project))["id"], "included")
    lines = exported(project, format="ris").decode().splitlines()
    assert lines[:2] == ["TY  - JOUR", "ID  - 4"]
    assert {"A1  - Doe, J.", "A1  - Roe, K.", "TI  - Naps", "N1  - one", "N1  - two"} <= set(lines)
    assert 'N1  - evapp: {"labels": ["included"]}' in lines


def test_where_and_decision_order(filled, run):
    def ids(*words):
        return [json.loads(line)["id"] for line in run("export", *words).stdout.splitlines()]

    assert ids() == IDS
    assert ids("--where", "refund") == ["007"]
    filled.label("007", "billing")
    assert ids("--decision-order")[-3:] == ["007", "12", "13"]


def test_predictions_stay_apart_from_labels(tickets, other, write):
    tickets.train()
    report = tickets.export("out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        guessed = [row for row in csv.DictReader(file) if row["predicted_labels"]]
    assert len(guessed) == report.predicted > 0
    assert not any(row["labels"] for row in guessed)
    assert other.add("out.csv", index=False).labelled == report.documents - report.predicted
    assert b"predicted" not in exported(tickets, predictions=False)


def test_a_failed_export_leaves_the_file_as_it_was(filled, write, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = write("out/a.csv", "precious")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(evapp.EvappError, match="No space"):
        filled.export(path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("precious", [path])


def test_export_refuses_the_project_itself(filled, run):
    assert "is a project" in run("export", "--output", filled.path, status=2).stderr
    assert filled.show("8").text == "利率下调"


def test_export_refuses_a_file_that_documents_came_from(run, write):
    path = write("mine.csv", "id,text\n1,one\n2,two\n")
    run("add", path, "--no-index")
    assert "were added from" in run("export", "--output", path, status=2).stderr
    assert path.read_text() == "id,text\n1,one\n2,two\n"


def test_a_hit_opens_at_its_page(run, write, pdf, tmp_path):
    path = write("my terms.pdf", pdf("Prices and fees", "The notice period", "Signatures"))
    run("add", path, "--no-index")
    viewer = write(
        "viewer.py",
        "import os, sys, pathlib\n"
        "pathlib.Path('part').write_text('|'.join(sys.argv[1:]))\n"
        "os.rename('part', 'seen')",
    )
    command = f'"{sys.executable}" "{viewer}" {{page}} {{path}}'
    assert "page 2" in run("open", "my terms.pdf", "notice", "--viewer", command).stdout
    deadline = time.monotonic() + 30
    while not (tmp_path / "seen").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (tmp_path / "seen").read_text() == f"2|{path}"


def test_what_cannot_be_opened(run, write, project, monkeypatch):
    monkeypatch.delenv("EVAPP_VIEWER", raising=False)
    path = write("script", "echo hi")
    project.add(path, index=False)
    project.add([{"id": "typed", "text": "a", "path": str(path)}], index=False)
    assert "--viewer" in run("open", "script", status=1).stderr
    assert "didn't come from a file" in run("open", "typed", status=1).stderr
    path.unlink()
    assert "has gone" in run("open", "script", status=1).stderr
