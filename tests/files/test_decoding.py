"""Encodings, compression and the limits."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from evapp.api import UsageError
from evapp.ingest import ReadOptions, limits

PLAIN = "plain words " * 100 + "\n"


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


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Paczka zaginęła, proszę o zwrot opłaty"),
        ("cp1250", "Balík nepřišel, prosím o vrácení peněz"),
        ("iso8859-2", "Książka przyszła zniszczona, proszę ją wymienić"),
        ("cp1254", "Kargom ulaşmadı, paramı geri istiyorum"),
        ("cp1257", "Siuntinys dingo, prašau grąžinti pinigus"),
        ("cp1257", "Sūtījums nav pienācis, lūdzu atmaksāt"),
        ("cp1252", "The café’s crème brûlée"),
        ("cp1252", "It was a naïve idea"),
        ("cp1252", "Add ½ a cup, for £2"),
        ("cp1252", "El niño rompió la piñata"),
        ("gbk", "央行宣布下调利率"),
    ],
)
@pytest.mark.parametrize(("plain", "rows"), [(0, 1), (0, 200), (30, 1), (1000, 1)])
def test_code_pages_however_late_they_show(read_file, encoding, text, plain, rows):
    content = "text\n" + PLAIN * plain + f'"{text}"\n' * rows
    assert read_file("a.csv", content.encode(encoding)).texts[plain:] == [text] * rows


def test_foreign_bytes_are_never_replaced_silently(read_file):
    content = b"id,text\n1,fine\n2,caf\xe9\n"
    result = read_file("a.csv", content, encoding="utf-8")
    assert (result.texts, result.problem.line) == (["fine"], 3)
    kept = read_file("a.csv", content, encoding="utf-8", replace_undecodable=True)
    assert kept.texts == ["fine", "caf\ufffd"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "Un café"),
        ("utf-8", "She wrote “it’s déjà vu”"),
        ("utf-8", "央行宣布下调利率"),
        ("utf-8-sig", "Paczka zaginęła"),
        ("gbk", "央行宣布下调利率，市场反应平稳"),
        ("big5", "央行宣布調高利率，市場反應平穩"),
    ],
)
@pytest.mark.parametrize("broken", [b"half \xe2", b"a \xff b"])
@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 0), (3, 3), (0, 300), (20_000, 5)])
def test_a_broken_byte_costs_only_its_row(read_file, encoding, text, broken, before, after):
    rows = [text.encode(encoding.removesuffix("-sig"))] * (before + after)
    rows.insert(before, broken)
    result = read_file("a.csv", b"\n".join(["text".encode(encoding), *rows]))
    assert result.texts == [text] * (before + after)
    assert result.problem.line == before + 2


def test_a_broken_byte_long_before_the_first_accent(read_file):
    result = read_file("a.csv", b"text\nit\x92s\n" + f"{PLAIN * 1000}Un café\n".encode())
    assert (result.texts[-1], result.problem.line) == ("Un café", 2)


def test_a_broken_byte_in_the_header_costs_no_row(read_file):
    result = read_file("a.csv", b"text,town\xff\n" + "crème brûlée,Nîmes\n".encode())
    assert (result.record.text, result.record.fields) == ("crème brûlée", {"town": "Nîmes"})


@pytest.mark.parametrize(
    "head",
    [
        '<meta charset="%s">',
        "<!-- Licence -->" * 50 + '<META HTTP-EQUIV=Content-Type CONTENT="text/html; CHARSET=%s">',
        '<?xml version="1.0" encoding="%s"?>',
    ],
    ids=["meta", "http-equiv", "xml"],
)
@pytest.mark.parametrize("script", ["", "x = 1;\n" * 100_000], ids=["short", "long"])
@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("windows-1250", "cp1250", "5 m ż"),
        ("iso-8859-2", "iso8859-2", "ś"),
        ("iso-8859-9", "cp1254", "“ş”"),
        ("iso-8859-15", "iso8859-15", "5 €"),
        ("iso-8859-1", "cp1252", "“naïve”"),
        ("gb2312", "gbk", "镕"),
        ("iso-8859-1", "utf-8", "Un café"),
        ("utf-8", "cp1252", "Une crème brûlée"),
        ("klingon", "utf-8", "Un café"),
    ],
)
def test_a_declared_charset_holds_if_it_can(read_file, head, script, declared, actual, text):
    page = f"{head % declared}<script>{script}</script><p>{text}</p>"
    assert read_file("a.html", page.encode(actual)).record.text == text


def test_a_binary_file_is_not_text(read_file):
    result = read_file("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    assert "isn't text" in result.problem.reason


@pytest.mark.parametrize("first", ["plain", "café"])
def test_gzip_that_was_cut_short_keeps_what_came_before(read_file, first):
    content = f'{{"text": "{first}"}}\n'
    content += "".join(f'{{"id": {n}, "text": "{"word " * 50}"}}\n' for n in range(3000))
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
    [("a.txt", "a\n" * 600), ("a.csv", f"text\n{'a' * 1200}\n"), ("a.json", f'["{"a" * 1200}"]')],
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
from evapp.ingest import read_records
from evapp.registry import installed
assert len(list(read_records("a.jsonl", installed()))) == 1
print({"numpy", "chardet", "lxml", "openpyxl", "loky", "pathspec"} & set(sys.modules))
"""
    write("a.jsonl", '{"text": "a"}\n')
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
