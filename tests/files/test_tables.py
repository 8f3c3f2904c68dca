"""CSV, TSV and XLSX, as people and spreadsheets really save them."""

import datetime
import io

import openpyxl
import pytest

ROWS = [("1", "late, again"), ("2", "no sound")]


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid,text\n1,"late, again"\n2,no sound\n',
        "id;text\n1;late, again\n2;no sound\n",
        "id\ttext\r\n1\tlate, again\r\n2\tno sound",
        "id|text\r1|late, again\r2|no sound\r",
        "sep=;\nid;text\n1;late, again\n2;no sound\n",
        'id, text\n1, "late, again"\n2, no sound\n',
        'Weekly export, March\n\n ID ,Text,,\n1,"late, again",,\n,,,\n\n2,no sound,,\n',
        'id,text\n1,"late, again"\nid,text\n2,no sound\n',
    ],
    ids=["bom", "semicolons", "tabs", "bars", "hint", "padded", "title", "joined"],
)
def test_every_dialect_gives_the_same_rows(read_file, content):
    result = read_file("a.csv", content)
    assert (result.pairs, result.problems) == (ROWS, [])


def test_the_delimiter_is_reported_and_can_be_overridden(read_file):
    assert "semicolons" in read_file("a.csv", "id;text\n1;late, again\n").notices
    result = read_file("a.csv", "id~text\n1~a;b\n", reader_options={"delimiter": "~"})
    assert result.pairs == [("1", "a;b")]


def test_a_single_column_is_not_split_at_punctuation(read_file):
    assert read_file("a.csv", "text\nlate; again\nno; sound\n").texts == [
        "late; again",
        "no; sound",
    ]


@pytest.mark.parametrize("last", ["no sound", '"no sound"'])
def test_a_stray_quote_costs_only_its_own_row(read_file, last):
    result = read_file("a.csv", f'id;text\n1;"Urgent printer down\n2;mouse broken\n3;{last}\n')
    assert result.problem.line == 2
    assert "quote" in result.problem.reason
    assert [(r.id, r.text, r.line) for r in result.records] == [
        ("2", "mouse broken", 3),
        ("3", "no sound", 4),
    ]


def test_quotes_can_be_plain_text(read_file):
    result = read_file("a.tsv", 'id\ttext\n1\t"Hi" she said\n', reader_options={"quotes": "false"})
    assert result.texts == ['"Hi" she said']


def test_a_very_large_cell_is_read_whole(read_file):
    assert read_file("a.csv", f"id,text\n1,{'a' * 200_000}\n2,b\n").texts == ["a" * 200_000, "b"]


def test_line_breaks_stay_in_a_cell_and_later_lines_keep_their_numbers(read_file):
    result = read_file("a.csv", 'id,text\n1,"Hi\n\nrefund please"\n2,b\n')
    assert [(r.text, r.line) for r in result.records] == [("Hi\n\nrefund please", 2), ("b", 5)]


def test_rows_of_the_wrong_width_are_listed(read_file):
    result = read_file("a.csv", "id,text\n1,late, again\n2,first half\nsecond half\n3,fine\n")
    assert [problem.line for problem in result.problems] == [2, 4]
    assert result.pairs == [("2", "first half"), ("3", "fine")]


def test_a_row_without_text_is_kept_and_pointed_out(read_file):
    result = read_file("a.csv", "id,text,amount\n1,a,5\nTotal,,5\n")
    assert result.texts == ["a", ""]
    assert "line 3" in result.notices


def test_numeric_ids_and_labels_stay_strings(read_file):
    result = read_file("a.csv", "id,text,label\n007,a,0\n8,b,020\n9,c,20\n10,d,\n")
    assert result.records[0].id == "007"
    assert result.labels == [("0",), ("020",), ("20",), None]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("a|b", ("a", "b")),
        ("a; b; a", ("a", "b")),
        ('"Cooking, French"', ("Cooking, French",)),
        ("\"['a', 'b']\"", ("a", "b")),
        ("[]", ()),
        ("[urgent]", ("[urgent]",)),
        (" ", None),
    ],
)
def test_labels_in_a_cell(read_file, cell, labels):
    assert read_file("a.csv", f"text,labels\nhi,{cell}\n").labels == [labels]


def test_a_table_without_a_header(read_file):
    content = "3,Oil up,Prices rose\n4,New chip,It is fast\n"
    assert "--text-column" in read_file("a.csv", content).problem.reason
    result = read_file("a.csv", content, header=False, text_columns="3", label_columns="1")
    assert (result.texts, result.labels) == (["Prices rose", "It is fast"], [("3",), ("4",)])


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_a_workbook_is_read_as_it_shows(read_file):
    row = [7, "央行降息", 2.0, datetime.date(2026, 3, 14)]
    book = workbook(Notes=[["Read me"]], Data=[["Report"], [], ["id", "text", "label", "day"], row])
    book["Data"]["A4"].number_format = "000"
    record = read_file("a.xlsx", saved(book)).record
    assert (record.id, record.text, record.labels, record.line) == ("007", "央行降息", ("2",), 4)
    assert record.fields == {"day": "2026-03-14"}


def test_two_sheets_of_data_need_a_choice(read_file):
    content = saved(workbook(May=[["text"], ["a"]], June=[["text"], ["b"]]))
    assert "'May', 'June'" in read_file("a.xlsx", content).problem.reason
    assert read_file("a.xlsx", content, reader_options={"sheet": "June"}).texts == ["b"]
