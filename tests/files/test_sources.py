"""Folders, standard input, and files that break their readers."""

import gzip
import io
import sys

import pytest

from evapp.api import NotFound
from evapp.ingest import read_records
from evapp.registry import installed


@pytest.fixture
def folder(write):
    for name in ["sci.space/101", "sci.space/old/b.md", "c.txt", "d.log", "e.png", ".git/f.txt"]:
        write(f"docs/{name}", name)
    return "docs"


def ids(result):
    return [record.id for record in result.records]


def test_a_folder_is_read_in_order_and_says_what_it_passed_over(read, folder):
    result = read(folder)
    assert ids(result) == ["docs/c.txt", "docs/sci.space/101", "docs/sci.space/old/b.md"]
    assert result.labels == [None] * 3
    assert "1 .log, 1 .png" in result.notices


def test_patterns(read, folder):
    assert ids(read(folder, exclude=["old/", "c.*"])) == ["docs/sci.space/101"]
    assert ids(read(folder, include=["*.log", "*.md"], exclude="old")) == ["docs/d.log"]


def test_subfolders_as_labels(read, folder):
    assert read(folder, folder_labels=True).labels == [None, ("sci.space",), ("sci.space/old",)]


def test_a_missing_path_fails_before_anything_is_read(write):
    good = write("a.txt", "a")
    with pytest.raises(NotFound, match=r"b\.txt"):
        read_records([good, good.with_name("b.txt")], installed())


@pytest.mark.parametrize(
    "content",
    [
        b'{"text": "one"}\n{"text": "two"}\n',
        b'[{"text": "one"}, {"text": "two"}]',
        b"id,text\n1,one\n2,two\n",
        b"one\n\ntwo\n",
        gzip.compress(b'{"text": "one"}\n{"text": "two"}\n', mtime=0),
    ],
    ids=["jsonl", "json", "csv", "lines", "gzip"],
)
def test_standard_input_is_recognised(read, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read("-").texts == ["one", "two"]
    assert not sys.stdin.closed


FRAGILE_PLUGIN = """
import os, time
from evapp.api import Content, Spec, Trait, hookimpl

class Fragile:
    def read(self, file):
        text = file.text()
        if text == "hang":
            time.sleep(600)
        if text == "crash":
            os._exit(1)
        yield Content(text)

@hookimpl
def evapp_readers():
    return [Spec("fragile", "", "fragile:Fragile", traits=(Trait.ISOLATED,), extensions=(".f",))]
"""


@pytest.fixture
def fragile_reader(write, monkeypatch):
    monkeypatch.syspath_prepend(write("site/fragile.py", FRAGILE_PLUGIN).parent)
    write("site/fragile-1.dist-info/METADATA", "Name: fragile\nVersion: 1\n")
    write("site/fragile-1.dist-info/entry_points.txt", "[evapp]\nfragile = fragile\n")
    installed.cache_clear()
    yield
    installed.cache_clear()


@pytest.mark.usefixtures("fragile_reader")
@pytest.mark.parametrize(("fault", "reason"), [("hang", "--timeout"), ("crash", "crashed")])
def test_a_file_that_stops_its_reader_costs_only_itself(read, write, fault, reason):
    for name, text in {"a": "before", "b": fault, "c": "after"}.items():
        write(f"docs/{name}.f", text)
    result = read("docs", timeout=0.5)
    assert result.texts == ["before", "after"]
    assert result.problem.source.endswith("b.f")
    assert reason in result.problem.reason
