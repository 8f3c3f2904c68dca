"""Faults on real processes. After each, the labels are there and a rerun finishes the job."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pytest

import evapp
from evapp.store import checkpoints
from evapp.store.database import Database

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


# Root ignores permissions unless it gives that power up.
MODEST = (
    ["setpriv", "--bounding-set", "-dac_override"]
    if os.name == "posix" and not os.geteuid()
    else []
)


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_project_that_cannot_be_written_can_be_read(labelled, locked):
    path = labelled.path if locked == "file" else labelled.path.parent
    path.chmod(0o555)
    for words in (["similar", "T-1001", "--using", "tfidf"], ["export"], ["next"]):
        assert "T-" in finish(start(MODEST + command(labelled.path, *words)))
    writing = command(labelled.path, "label", "set", "T-1001", "other")
    assert "read-only" in finish(start(MODEST + writing), 1)
    assert list(labelled.path.parent.iterdir()) == [labelled.path]
    path.chmod(0o755)
    assert_sound(labelled)


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_project_on_a_full_disk_can_be_read_and_exported(labelled, room):
    import resource

    def run(*words, status=0):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        return finish(start(command(labelled.path, *words), preexec_fn=limit), status)

    labelled.train()
    labelled.close()
    exported = run("export")
    assert "acknowledged" in exported and "predicted_labels" in exported
    assert "T-" in run("similar", "T-1001", "--using", "tfidf")
    assert "disk" in run("label", "set", "T-1001", "other", status=1)
    assert "Can't write" in run("backup", labelled.path.with_name("copy"), status=1)
    assert {path.name.split("-")[0] for path in labelled.path.parent.iterdir()} == {"project.db"}
    assert_sound(labelled)


def test_a_reader_without_locks_never_mixes_two_states(labelled):
    count = "SELECT count(*) FROM decisions"
    with closing(Database(labelled.path, read_only=True)) as reader:
        before = reader.value(count)
        with pytest.raises(evapp.StorageError, match="while it was read"), reader.reading():
            finish(start(command(labelled.path, "label", "set", "T-1002", "new")))
            reader.value(count)
        assert reader.value(count) == before + 1
        with subprocess.Popen([sys.executable, "-c", HOLD, labelled.path], **PIPES) as writer:
            writer.stdout.readline()
            assert reader.value(count) == before + 2


PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
HOLD = """
import evapp, sys
project = evapp.open(sys.argv[1])
print(project.label("T-1003", "only in the log"), flush=True)
sys.stdin.read()
"""


def test_adding_the_projects_own_folder_keeps_its_locks(labelled, tmp_path):
    (tmp_path / "note.txt").write_text("a note")
    (tmp_path / "link.txt").symlink_to(labelled.path)
    labelled.label("T-1002", "before")
    report = labelled.add(tmp_path, reading=evapp.ReadOptions(include="*"), index=False)
    assert (report.added, report.left_out) == (1, [])
    assert "open project" in labelled.add(labelled.path).left_out[0].reason
    # Were it to find no locks, this would take itself for the last user, and delete the log.
    finish(start(command(labelled.path, "status")))
    labelled.label("T-1002", "after")
    assert "after" in finish(start(command(labelled.path, "show", "T-1002")))


def test_the_log_is_copied_back_only_while_no_one_can_write(labelled, monkeypatch):
    writable, connect = [], checkpoints.Checkpoints._connect

    def probe(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(labelled.path, timeout=0)) as other:
                writable.append(False)
                with suppress(sqlite3.OperationalError):
                    writable[-1] = bool(other.execute("BEGIN IMMEDIATE"))

    def watched(self):
        connection = connect(self)
        connection.thing.set_trace_callback(probe)
        return connection

    monkeypatch.setattr(checkpoints.Checkpoints, "_connect", watched)
    monkeypatch.setattr(checkpoints, "LOG_BYTES", 0)
    size = labelled.path.stat().st_size
    labelled.add([f"more text {n} " * 200 for n in range(200)], index=False)
    labelled._workspace.db.wait_for_checkpoint()
    assert writable and not any(writable)
    assert labelled.path.stat().st_size > size
    assert labelled._workspace.db.value("PRAGMA wal_autocheckpoint") == 0


@pytest.mark.parametrize("how", ["script", "module"])
def test_no_process_runs_code_from_the_current_folder(tmp_path, how):
    for module in ("random", "pickle", "signal", "selectors", "loky", "orjson"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    (tmp_path / "large.txt").write_text("word " * 2_000_000)
    (tmp_path / "broken.pdf").write_text("%PDF-1.4")
    evapp_ = [
        sys.executable,
        *(["-m", "evapp"] if how == "module" else [Path(sys.executable).with_name("evapp")]),
    ]
    said = finish(start([*evapp_, "add", "large.txt", "broken.pdf", "--no-index"], cwd=tmp_path), 1)
    assert "1 added" in said
    assert not (tmp_path / "ran").exists()


def test_a_closed_pipe(labelled):
    exporting = start(command(labelled.path, "export"))
    exporting.stdout.close()
    assert exporting.stderr.read() == ""
    assert exporting.wait() in (1, -signal.SIGPIPE)
    assert_sound(labelled)
