"""Encodings, compression and the limits."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from evapp.api import UsageError
from evapp.intake import ReadOptions, limits


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "利率上调"),
        ("big5", "央行宣布調高利率"),
        ("utf-16", "parcel lost"),
        ("utf-8-sig", "利率"),
        ("cp1252", "The café’s crème brûlée"),
    ],
)
@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.csv", "id,text\n1,%s\n"), ("a.jsonl", '{"text": "%s"}'), ("a.txt", "%s")],
)
def test_common_encodings(read_file, encoding, text, name, layout):
    assert read_file(name, (layout % text).encode(encoding)).record.text == text


def test_gbk_is_reported(read_file):
    result = read_file("a.csv", "编号,正文\n1,利率上调\n".encode("gbk"))
    assert result.pairs == [("1", "利率上调")]
    assert "GB18030" in result.notices


def test_the_encoding_can_be_named(read_file):
    assert read_file("a.txt", "学习".encode("gbk"), encoding="gbk").texts == ["学习"]
    with pytest.raises(UsageError, match="klingon"):
        ReadOptions(encoding="klingon")


def test_an_accent_far_into_a_file(read_file):
    content = "text\n" + f"{'plain words ' * 100}\n" * 1000 + "The café’s crème brûlée\n"
    assert read_file("a.csv", content.encode("cp1252")).texts[-1] == "The café’s crème brûlée"


def test_foreign_bytes_are_never_replaced_silently(read_file):
    content = b"id,text\n1,fine\n2,caf\xe9\n"
    result = read_file("a.csv", content, encoding="utf-8")
    assert (result.texts, result.problem.line) == (["fine"], 3)
    kept = read_file("a.csv", content, encoding="utf-8", replace_undecodable=True)
    assert kept.texts == ["fine", "caf\ufffd"]


def test_one_bad_byte_does_not_garble_a_utf8_file(read_file):
    content = '{"text": "央行宣布下调利率"}\n'.encode() * 50 + b'{"text": "\xff"}\n'
    result = read_file("a.jsonl", content)
    assert set(result.texts) <= {"央行宣布下调利率"}
    assert "--encoding" in result.problem.reason


def test_a_binary_file_is_not_text(read_file):
    result = read_file("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    assert "isn't text" in result.problem.reason


def test_gzip_that_was_cut_short_keeps_what_came_before(read_file):
    content = "".join(f'{{"id": {n}, "text": "{"word " * 50}"}}\n' for n in range(3000))
    result = read_file("a.jsonl.gz", gzip.compress(content.encode())[:-100])
    assert len(result.records) > 1000
    assert "damaged" in result.problem.reason


def test_gzip_that_expands_absurdly_is_refused(read_file, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1_000_000)
    result = read_file("a.txt.gz", gzip.compress(b"\n" * 3_000_000))
    assert "times its size" in result.problem.reason


def test_a_workbook_that_expands_absurdly_is_refused(read_file, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1_000_000)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 3_000_000)
    assert "times its size" in read_file("a.xlsx", stream.getvalue()).problem.reason


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "a\n" * 600), ("a.csv", f"text\n{'a' * 1200}\n"), ("a.jsonl", "a" * 1200)],
)
def test_a_document_over_the_limit_is_refused(read_file, monkeypatch, name, content):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    assert "1,000 characters" in read_file(name, content).problem.reason


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 100_000])
def test_deep_nesting_is_refused(read_file, depth):
    deep = '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}"
    result = read_file("a.jsonl", deep + '\n{"text": "b"}')
    assert "nested" in result.problem.reason
    assert result.texts == ["b"]


def test_plain_json_lines_load_no_heavy_library(write):
    script = """
import sys
from evapp.intake import read_records
from evapp.registry import installed
assert len(list(read_records("a.jsonl", installed()))) == 1
print({"numpy", "chardet", "lxml", "openpyxl", "loky", "pathspec"} & set(sys.modules))
"""
    write("a.jsonl", '{"text": "a"}\n')
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
