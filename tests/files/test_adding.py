"""What `add` does to a project: identity, folders read again, and its account of each record."""

import os
import shutil
from functools import partial

import pytest

from evapp import Cancelled, Monitor, UsageError
from evapp import open as open_project
from evapp.corpus import index
from evapp.ingest import ReadOptions


@pytest.fixture
def add(project):
    return partial(project.add, index=False)


def counts(report):
    return report.added, report.updated, report.unchanged, len(report.left_out)


def rewrite_unnoticed(path, text):
    """Changes a file but not its size or time, which shows whether it is read again."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_a_duplicate_id_names_both_lines_and_a_policy(run, write, project):
    path = write("a.csv", "id,text\n7,cat\n7,dog\n")
    message = run("add", path, "--no-index", status=1).stderr
    assert "line 3" in message
    assert "line 2" in message
    assert project.show("7").text == "cat"
    assert run("--corpus", "b", "add", path, "--id-column", "", "--json")[0]["added"] == 2


def test_a_repeated_record_with_other_labels_is_not_dropped_silently(add, write):
    report = add(write("a.csv", "id,text,label\n7,cat,x\n7,cat,x\n7,cat,y\n"))
    assert counts(report) == (1, 0, 1, 1)


def test_adding_a_file_again_keeps_labels(add, write, project):
    path = write("a.csv", "id,text\n1,cat\n")
    add(path)
    project.label("1", "pet")
    assert counts(add(path)) == (0, 0, 1, 0)
    assert counts(add(write("a.csv", "id,text\n1,Cats\n"))) == (0, 1, 0, 0)
    assert (project.show("1").text, project.show("1").labels) == ("Cats", ("pet",))


def test_two_files_numbered_from_one_never_overwrite_each_other(add, write, project):
    files = [write("may.csv", "id,text\n1,cat\n"), write("june.csv", "id,text\n1,dog\n")]
    assert counts(add(files)) == (1, 0, 0, 1)
    assert counts(add(files[1])) == (0, 0, 0, 1)
    assert project.show("1").text == "cat"
    add(files[1], reading=ReadOptions(id_prefix="{file}-"))
    assert project.show("june-1").text == "dog"
    assert counts(add(files[1], update=True)) == (0, 1, 0, 0)


def test_a_dry_run_previews_and_changes_nothing(run, write, db, project):
    path = write("a.csv", "id;body\n1;late, again\n")
    assert "late, again" in run("add", path, "--dry-run").stdout
    assert not db.exists()
    run("add", path, "--no-index")
    write("a.csv", "id;body\n1;late, yet again\n2;new\n")
    (report,) = run("add", path, "--dry-run", "--json")
    assert (report["added"], report["updated"]) == (1, 1)
    assert project.show("1").text == "late, again"


@pytest.mark.parametrize("content", ["", "id,text\n"])
def test_a_file_with_no_data_says_so_and_makes_no_project(run, write, db, content):
    assert "no documents" in run("add", write("a.csv", content), status=1).stderr
    assert not db.exists()


@pytest.mark.parametrize("words", [("--format", "doc"), ("-o", "colour=red"), ("--encoding", "x")])
def test_unknown_names_are_wrong_usage(run, write, words):
    message = run("add", write("a.csv", "text\na\n"), *words, status=2).stderr
    assert words[1].partition("=")[0] in message


def test_an_unreadable_pdf_is_listed_and_the_run_resumes(add, write, pdf):
    for name, content in {"a.txt": "apple", "b.pdf": "%PDF-1.4", "c.txt": "cherry"}.items():
        write(f"docs/{name}", content)
    report = add("docs")
    assert counts(report) == (2, 0, 0, 1)
    assert report.left_out[0].source.endswith("b.pdf")
    write("docs/b.pdf", pdf("banana"))
    assert counts(add("docs")) == (1, 0, 2, 0)


def test_a_folder_is_read_again_only_where_it_changed(add, write, project):
    same, table = write("docs/a.txt", "apple"), write("docs/t.csv", "id,text\n1,x\n2,y\n")
    write("docs/b.txt", "banana")
    add("docs")
    rewrite_unnoticed(same, "ample")
    rewrite_unnoticed(table, "id,text\n1,p\n2,q\n")
    write("docs/b.txt", "blueberry")
    assert counts(add("docs")) == (0, 1, 3, 0)
    assert project.show("docs/b.txt").text == "blueberry"
    assert counts(add(same)) == (0, 1, 0, 0)


def test_a_folder_is_read_again_after_a_removal_or_with_other_options(add, write, project):
    write("docs/fruit/a.txt", "apple")
    add("docs")
    project.remove("docs/fruit/a.txt")
    assert add("docs").added == 1
    add("docs", reading=ReadOptions(folder_labels=True))
    assert project.show("docs/fruit/a.txt").labels == ("fruit",)


def test_an_interrupted_folder_resumes_where_it_stopped(add, write, db, monkeypatch):
    class Impatient(Monitor):
        def progress(self, task, done, total=None):
            if task == "Reading" and done >= 8 * 6:
                raise Cancelled

    monkeypatch.setattr(index, "BATCH_DOCUMENTS", 2)
    first, *_ = [write(f"docs/{number}.txt", f"text {number}") for number in range(10)]
    with open_project(db, monitor=Impatient()) as interrupted, pytest.raises(Cancelled):
        interrupted.add("docs")
    rewrite_unnoticed(first, "text X")
    report = add("docs")
    assert (report.added + report.unchanged, report.updated) == (10, 0)
    assert 0 < report.added < 10


def test_labels_follow_a_moved_file_but_not_a_copy(add, write, project):
    old = write("docs/a.txt", "apple")
    add("docs")
    project.label("docs/a.txt", "fruit")
    shutil.copy(old, "docs/copy.txt")
    add("docs")
    old.rename("docs/z.txt")
    report = add("docs")
    assert (counts(report), report.moved, report.missing) == ((0, 1, 1, 0), 1, [])
    assert project.show("docs/z.txt").labels == ("fruit",)
    assert project.show("docs/copy.txt").labels == ()


def test_a_renamed_table_still_owns_its_documents(add, write, project):
    old = write("docs/a.csv", "id,text\n1,cat\n")
    add("docs")
    assert project.count("source:b.csv") == 0
    old.rename("docs/b.csv")
    assert add("docs").missing == []
    assert project.count("source:b.csv") == 1
    write("docs/b.csv", "id,text\n1,cats\n")
    assert counts(add("docs")) == (0, 1, 0, 0)


def test_a_missing_file_never_erases_labels(add, write, project):
    path = write("docs/a.txt", "apple")
    add("docs")
    project.label("docs/a.txt", "fruit")
    path.unlink()
    assert add("docs").missing == ["docs/a.txt"]
    assert project.show("docs/a.txt").labels == ("fruit",)


def test_a_file_is_one_document_wherever_add_is_run(add, write, monkeypatch):
    first, second = write("one/a.txt", "apple"), write("two/a.txt", "apricot")
    monkeypatch.chdir(first.parent)
    add("a.txt")
    monkeypatch.chdir(second.parent)
    assert counts(add([first, second])) == (1, 0, 1, 0)


def test_rows_without_ids_keep_theirs_when_another_file_is_skipped(add, write):
    write("docs/a.csv", "text,day\nthanks,Monday\n")
    write("docs/b.csv", "text,day\nthanks,Friday\n")
    add("docs")
    write("docs/b.csv", "text,day\nthanks,Friday\nhello,Friday\n")
    assert counts(add("docs")) == (1, 0, 2, 0)


def test_a_preview_has_the_columns_even_without_a_guess(project, write, db):
    path = write("a.csv", "id,first,second\n1,a,b\n2,c,d\n")
    unsure = project.preview(path)
    assert (unsure.columns, unsure.records) == (["id", "first", "second"], [])
    chosen = project.preview(path, ReadOptions(text_columns="second"), limit=1)
    assert ([record.text for record in chosen.records], chosen.roles["id"]) == (["b"], ["id"])
    assert not db.exists()


def test_labels_that_differ_by_a_space_stay_two_through_a_model(add, write, project):
    rows = "parcel is slow,late delivery\nbill is overdue,late_delivery\n" * 3
    add(write("a.csv", f"text,label\n{rows}"))
    predictions = project.train().predict(["slow parcel", "overdue bill"])
    assert [each.labels for each in predictions] == [["late delivery"], ["late_delivery"]]


def test_other_commands_take_the_reading_options(run, add, write, project):
    add([{"id": "1", "text": "cat"}])
    path = write("a.csv", "ref~verdict\n1~pet\n")
    columns = ["--id-column", "ref", "--label-column", "verdict"]
    run("label", "import", path, "--reader-option", "delimiter=~", *columns)
    assert project.show("1").labels == ("pet",)


def test_file_names_in_a_list_are_not_stored_as_texts(project, write):
    write("a.txt", "one")
    with pytest.raises(UsageError, match="Path"):
        project.add(["a.txt"])
    assert project.add(["a.txt", "a text." * 1000], index=False).added == 2


def test_a_dict_of_columns_is_added(project):
    assert project.add({"text": ["a", "b"], "label": ["x", "y"]}, index=False).added == 2


def test_a_pattern_names_files_where_the_shell_left_it_alone(add, write):
    for name in ("week1.csv", "week2.csv", "other.csv"):
        write(name, f"text\nfrom {name}\n")
    assert add("week*.csv").added == 2
