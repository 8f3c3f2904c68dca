"""No command writes over a project, a backup or a source; and a backup can be put back."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import evapp

WRITERS = [("export", "--output"), ("backup", "--yes"), ("models", "--export")]


@pytest.fixture
def precious(tickets, tmp_path):
    """Files that must outlive any command."""
    tickets.train()
    source = tmp_path / "notes.csv"
    source.write_text("text\nmine\n")
    with evapp.open(tickets.path, "other") as other:
        other.add(source, index=False)
    with evapp.open(tmp_path / "theirs") as theirs:
        theirs.add(["unlabelled"], index=False)
    tickets.backup(tmp_path / "worked on")
    with evapp.open(tmp_path / "worked on") as copy:
        copy.label("T-1001", "only here")
    return [source, tmp_path / "theirs", tmp_path / "worked on"]


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_no_output_replaces_a_project_or_a_source_by_any_name(precious, tickets, run, link):
    for place, path in enumerate([*precious, tickets.path]):
        name = path
        if link:
            link(path, name := path.with_name(f"{place}.csv"))
        before = path.stat()
        for words in WRITERS:
            run(*words, name, status=1 if "models" in words else 2)
        assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("words", WRITERS)
def test_no_output_passes_for_another_projects_log(precious, run, tmp_path, words):
    assert "part of one" in run(*words, tmp_path / "theirs-wal", status=2).stderr


def test_an_export_spares_a_backup_and_replaces_an_earlier_export(tickets, run, tmp_path):
    run("backup", tmp_path / "copy.jsonl")
    assert "backup" in run("export", "--output", tmp_path / "copy.jsonl", status=2).stderr
    for label in ("first", "second"):
        tickets.label("T-1001", label)
        run("export", "--output", tmp_path / "out.jsonl")
        run("backup", tmp_path / "copy.jsonl", "--yes")
        assert label in (tmp_path / "out.jsonl").read_text()


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX modes")
@pytest.mark.parametrize("words", WRITERS)
def test_an_output_is_as_private_as_the_project(tickets, run, tmp_path, words):
    tickets.train()
    tickets.path.chmod(0o600)
    run(*words, tmp_path / "out")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_backup_that_is_stopped_leaves_nothing(tickets, tmp_path):
    class Impatient(evapp.Monitor):
        def progress(self, task, done, total=None):
            raise evapp.Cancelled

    (folder := tmp_path / "backups").mkdir()
    with evapp.open(tickets.path, monitor=Impatient()) as project, pytest.raises(evapp.Cancelled):
        project.backup(folder / "copy.db")
    assert not list(folder.iterdir())


@pytest.fixture
def crashed(tickets, tmp_path):
    """A backup, and a project whose later label is only in the log that a crash left."""
    tickets.label("T-1001", "backed up")
    tickets.backup(tmp_path / "copy.db")
    tickets.close()
    tickets.label("T-1001", "later")
    shutil.copy(f"{tickets.path}-wal", tmp_path / "log")
    tickets.close()
    shutil.copy(tmp_path / "log", f"{tickets.path}-wal")
    return tmp_path / "copy.db"


def label_in(path):
    with evapp.open(path) as project:
        assert project.check() == []
        return project.show("T-1001").labels


def test_restore_puts_the_backup_back_and_keeps_what_was_there(crashed, db, run):
    before = crashed.read_bytes()
    assert f"{db}.before-restore" in run("restore", crashed).stderr
    assert (label_in(db), label_in(f"{db}.before-restore")) == (("backed up",), ("later",))
    run("label", "set", "T-1001", "goes on")
    run("restore", crashed)
    assert label_in(f"{db}.before-restore-2") == ("goes on",)
    assert crashed.read_bytes() == before


def test_a_backup_copied_over_a_project_is_not_mixed_with_its_log(crashed, db):
    shutil.copy(crashed, db)
    assert label_in(db) == ("backed up",)


@pytest.mark.parametrize("fate", [os.remove, lambda path: path.write_bytes(b"\xff" * 50_000)])
def test_restore_needs_no_working_project(crashed, db, run, fate):
    fate(db)
    run("restore", crashed)
    assert label_in(db) == ("backed up",)


def test_restore_refuses_a_bad_backup_or_a_project_in_use(crashed, db, run, tmp_path):
    (tmp_path / "cut").write_bytes(crashed.read_bytes()[:200_000])
    (tmp_path / "text").write_text("id,text\n" * 100)
    for name in ("cut", "text", "missing"):
        run("restore", tmp_path / name, status=1)
    with closing(sqlite3.connect(db)) as other:
        other.execute("SELECT count(*) FROM documents")
        assert "open in another program" in run("restore", crashed, status=1).stderr
    assert label_in(db) == ("later",)
    assert not list(tmp_path.glob(".*"))
