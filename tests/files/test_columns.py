"""Finding the text, title, id and labels."""

import pytest


def test_usual_names_are_found_and_reported(read_file):
    result = read_file("a.csv", "Ticket ID,Subject,Body,Queue,Agent\n7,Late,Where is it,post,Li\n")
    record = result.record
    assert (record.id, record.title, record.text) == ("7", "Late", "Where is it")
    assert (record.labels, record.fields) == (("post",), {"Agent": "Li", "Queue": "post"})
    assert "text from 'Body'" in result.notices


def test_chinese_names(read_file):
    record = read_file("a.csv", "编号,标题,正文,标签\n1,降息,利率下调,财经\n").record
    assert (record.id, record.title, record.text) == ("1", "降息", "利率下调")
    assert record.labels == ("财经",)


@pytest.mark.parametrize("header", ["id,body,content", "id,text,text", "id,first,second"])
def test_an_ambiguous_text_lists_the_columns(read_file, header):
    result = read_file("a.csv", f"{header}\n1,a,b\n")
    assert not result.records
    assert "--text-column" in result.problem.reason
    assert all(name in result.problem.reason for name in header.split(","))


def test_ambiguous_labels_are_not_guessed(read_file):
    result = read_file("a.csv", "text,label_included,label_abstract\na,1,0\n")
    assert result.labels == [None]
    assert "'label_included' or 'label_abstract'" in result.notices


def test_the_only_column_left_is_the_text(read_file):
    assert read_file("a.csv", "id,complaint\n1,too slow\n").pairs == [("1", "too slow")]


def test_options_override_and_join_columns(read_file):
    record = read_file(
        "a.csv",
        'id,ref,subject,body,text,a,b\n1,R1,Late,Where is it,other,"x,y",z\n',
        text_columns=["Subject", "body"],
        id_column="ref",
        label_columns=["a", "b"],
        label_separator=",",
    ).record
    assert (record.id, record.title, record.text) == ("R1", "", "Late\n\nWhere is it")
    assert record.labels == ("x", "y", "z")
    assert record.fields == {"original_id": "1", "original_text": "other"}


def test_an_empty_name_turns_a_role_off(read_file):
    record = read_file("a.csv", "id,text,tag\n1,a,x\n", id_column="", label_columns="").record
    assert (record.id, record.labels) == (None, None)


def test_an_unknown_column_lists_the_real_ones(read_file):
    reason = read_file("a.csv", "id,text\n1,a\n", text_columns="bdy").problem.reason
    assert "'bdy'" in reason
    assert "'id', 'text'" in reason


def test_labels_alone_need_no_text(read_file):
    record = read_file("a.csv", "id,label\n1,x\n", need_text=False).record
    assert (record.id, record.labels) == ("1", ("x",))


def test_predictions_are_never_read_as_labels(read_file):
    record = read_file("a.csv", "id,text,labels,predicted_labels\n1,a,,spam\n").record
    assert (record.labels, record.fields) == (None, {})


def test_an_id_prefix_can_name_the_file(read_file):
    assert read_file("may.csv", "id,text\n1,a\n", id_prefix="{file}-").record.id == "may-1"
