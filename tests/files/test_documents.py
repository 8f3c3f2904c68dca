"""Formats in which a file is a document, and mail and references."""

import io
from email.message import EmailMessage

import docx
import pytest


def test_html_gives_what_a_browser_shows(read_file):
    record = read_file(
        "a.html",
        "<title>Caf&eacute;</title><style>p{}</style><h1>Returns</h1><p>Send <b>it</b>\nback"
        "<script>x()</script><!-- no --><p hidden>gone</p><table><tr><td>a<td>b</table>",
    ).record
    assert (record.title, record.text) == ("Café", "Returns\nSend it back\na b")


def test_html_in_its_declared_encoding(read_file):
    assert read_file("a.html", '<meta charset="gbk"><p>利率上调'.encode("gbk")).texts == [
        "利率上调"
    ]


def test_text_deep_in_html_is_not_lost(read_file):
    assert read_file("a.html", "<div>" * 5000 + "deep").texts == ["deep"]


@pytest.mark.parametrize(
    "start", ["# Plan\n", "Plan\n====\n", '---\ntitle: "Plan"\n---\n# Other\n']
)
def test_markdown_is_titled(read_file, start):
    record = read_file("a.md", f"{start}\nShip it.\n").record
    assert (record.title, record.text) == ("Plan", f"{start}\nShip it.\n")


def test_pdf_and_docx(read, write, pdf):
    document = docx.Document()
    document.add_paragraph("合同 terms")
    document.add_table(1, 1).cell(0, 0).text = "in a table"
    document.save(stream := io.BytesIO())
    write("a.docx", stream.getvalue())
    write("b.pdf", pdf("first page", "second page"))
    write("scan.pdf", pdf(""))
    result = read(".")
    word, paged = result.records
    assert word.text == "合同 terms\nin a table"
    assert [paged.text[start:].split()[0] for start in paged.pages] == ["first", "second"]
    assert "OCR" in result.problem.reason


def email(subject, body, **content):
    message = EmailMessage()
    message["From"], message["Subject"] = "李明 <li@example.com>", subject
    message["Date"] = "Sat, 14 Mar 2026 09:00:00 +0800"
    message.set_content(body, **content)
    return message


def test_an_email(read_file):
    message = email("发票", "<p>请查收<b>发票</b></p>", subtype="html", charset="gb2312")
    message.add_attachment(b"%PDF", "application", "pdf", filename="invoice.pdf")
    record = read_file("a.eml", message.as_bytes()).record
    assert (record.title, record.text) == ("发票", "请查收发票")
    assert record.fields["from"] == "李明 <li@example.com>"
    assert record.fields["date"] == "2026-03-14T09:00:00+08:00"
    assert record.fields["attachments"] == ["invoice.pdf"]


def test_an_email_that_breaks_the_rules_on_encoding(read_file):
    content = "Subject: 会议通知\nContent-Type: text/plain; charset=gb2312\n\n朱镕基出席了会议"
    record = read_file("a.eml", content.encode("gbk")).record
    assert (record.title, record.text) == ("会议通知", "朱镕基出席了会议")


def test_a_mailbox(read_file):
    separator = b"From li@example.com Sat Mar 14 09:00:00 2026\n"
    emails = [email("One", "Hi\n>From here\nFrom there"), email("Two", "Bye")]
    result = read_file("a.mbox", b"".join(separator + m.as_bytes() + b"\n" for m in emails))
    assert [(record.title, record.text) for record in result.records] == [
        ("One", "Hi\nFrom here\nFrom there"),
        ("Two", "Bye"),
    ]


def test_ris_with_vendors_quirks(read_file):
    result = read_file(
        "export.txt",
        "Provider: A database\n\n1.\nTY  - JOUR\nT1  - Naps\nN2  - Short\nnaps help\n"
        "KW  - sleep\nrest\nZZ  - own tag\nLB  - shelf 3\nDO - 10.1/x\nER  -\n\n"
        "TY  - BOOK\nTI  - No end tag\n",
    )
    first, second = result.records
    assert (first.title, first.text, first.labels, first.line) == (
        "Naps",
        "Short\nnaps help",
        None,
        4,
    )
    assert first.fields["keywords"] == ["sleep", "rest"]
    assert (first.fields["ZZ"], first.fields["doi"]) == (["own tag"], "10.1/x")
    assert (second.title, second.text) == ("No end tag", "")


@pytest.mark.parametrize("name", ["a.ris", "a.xlsx", "a.eml", "a.json"])
def test_a_file_that_is_not_what_its_name_says(read_file, name):
    result = read_file(name, "just some words\n")
    assert not result.records
    assert result.problem.source.endswith(name)


def test_two_ris_libraries_numbered_from_one_do_not_clash(read_file):
    first, second = (
        read_file("a.ris", f"TY  - JOUR\nID  - 1\nTI  - {title}\nER  - \n").record
        for title in ("Naps", "Dreams")
    )
    assert first.id != second.id
    assert first.fields["record_number"] == "1"
