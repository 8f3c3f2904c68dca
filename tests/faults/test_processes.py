"""Faults on real processes. After each, the labels are there and a rerun finishes the job."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import evapp

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")

INTERRUPT = Path(__file__).with_name("interrupt.py")


def command(db, *words):
    return [sys.executable, "-m", "evapp", "--db", str(db), *map(str, words)]


def start(arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(arguments, text=True, **pipes, **options)


def finish(process, status=0):
    out, errors = process.communicate(timeout=120)
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return out + errors


def many(path, count, prefix="n"):
    rows = ({"id": f"{prefix}{n}", "text": f"more text {n} " * 20} for n in range(count))
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def assert_sound(project):
    project.close()
    assert project.show("T-1001").labels == ("acknowledged",)
    assert project.check() == []


@pytest.fixture
def labelled(tickets):
    tickets.label("T-1001", "acknowledged")
    tickets.close()
    return tickets


@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
@pytest.mark.parametrize(
    ("words", "fragment", "occurrence", "finished"),
    [
        (["add", "more.jsonl"], "INTO documents", 2, lambda p: p.status().documents == 440),
        (["index", "--seed", 1], "INTO chunks", 2, lambda p: len(p.representations()) == 2),
        (["train"], "INTO chunks", 1, lambda p: len(p.models()) == 1),
        (["label", "set", "T-1002", "new"], "INTO decisions", 1, lambda p: p.count("label:new")),
    ],
    ids=["add", "index", "train", "label"],
)
def test_a_signal_in_the_middle_of_a_write(
    labelled, run, monkeypatch, name, status, words, fragment, occurrence, finished
):
    monkeypatch.chdir(many(labelled.path.with_name("more.jsonl"), 200).parent)
    arguments = [INTERRUPT, name, fragment, occurrence, "--db", labelled.path, *words]
    finish(start([sys.executable, *map(str, arguments)]), status)
    assert_sound(labelled)
    assert not finished(labelled)
    run(*words)
    assert finished(labelled)


def test_a_full_disk(labelled, run, tmp_path):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    more = many(tmp_path / "more.jsonl", 4000)
    said = finish(start(command(labelled.path, "add", more), preexec_fn=limit_file_size), 1)
    assert "disk" in said
    assert_sound(labelled)
    run("add", more, "--no-index")
    assert labelled.status().documents == 4240


def test_two_writers_a_reader_and_a_backup_at_once(labelled, tmp_path):
    files = [many(tmp_path / f"{prefix}.jsonl", 3000, prefix) for prefix in "ab"]
    writers = [start(command(labelled.path, "add", path)) for path in files]
    notes = 0
    while any(writer.poll() is None for writer in writers):
        assert labelled.search("parcel", mode="keyword")
        labelled.note("T-1002", str(notes := notes + 1))
        labelled.backup(tmp_path / "copy.db", force=True)
    for writer in writers:
        finish(writer)
    assert (labelled.count("more text"), labelled.show("T-1002").note) == (6000, str(notes))
    assert_sound(labelled)
    with evapp.open(tmp_path / "copy.db") as copy:
        assert_sound(copy)


def test_first_opens_at_once(project, tmp_path):
    files = [many(tmp_path / f"{prefix}.jsonl", 5, prefix) for prefix in "abc"]
    for writer in [start(command(project.path, "add", path, "--no-index")) for path in files]:
        finish(writer)
    assert project.status().documents == 15


def test_a_label_waits_for_a_lock_while_search_goes_on(labelled):
    with closing(sqlite3.connect(labelled.path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        labelling = start(command(labelled.path, "label", "set", "T-1002", "waited"))
        assert "T-" in finish(start(command(labelled.path, "search", "parcel")))
        assert labelling.poll() is None
    finish(labelling)
    assert labelled.show("T-1002").labels == ("waited",)


def test_a_read_only_file(labelled):
    # Root ignores permissions unless it gives that power up.
    modest = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    labelled.path.chmod(0o444)
    reading = command(labelled.path, "similar", "T-1001", "--using", "tfidf")
    assert "T-" in finish(start(modest + reading))
    writing = command(labelled.path, "label", "set", "T-1001", "other")
    assert "read-only" in finish(start(modest + writing), 1)
    assert list(labelled.path.parent.iterdir()) == [labelled.path]
    labelled.path.chmod(0o644)
    assert_sound(labelled)


def test_a_closed_pipe(labelled):
    exporting = start(command(labelled.path, "export"))
    exporting.stdout.close()
    assert exporting.stderr.read() == ""
    assert exporting.wait() in (1, -signal.SIGPIPE)
    assert_sound(labelled)
