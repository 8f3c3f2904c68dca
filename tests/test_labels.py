import pytest

import evapp


@pytest.fixture
def four(project):
    project.add([{"id": id, "text": f"text {id}"} for id in "abcd"], index=False)
    return project


def labels_of(project):
    shown = map(project.show, "abcd")
    return {each.id: set(each.labels) for each in shown if each.state == "reviewed"}


def counts(project):
    return {label.name: label.documents for label in project.labels()}


def test_adding_setting_and_removing(four):
    four.add_labels("a", "x")
    four.add_labels(["a", "b"], ["y"])
    four.label("c", [])
    assert labels_of(four) == {"a": {"x", "y"}, "b": {"y"}, "c": set()}
    four.remove_labels(["a", "b", "c"], "y")
    assert labels_of(four) == {"a": {"x"}, "c": set()}
    four.remove_labels("c")
    assert four.status().labelled == 1


def test_a_corpus_set_to_one_label_replaces_it(four):
    four.configure(labels_each="one")
    four.add_labels("a", "x")
    four.add_labels("a", "y")
    assert labels_of(four) == {"a": {"y"}}


def test_skipping_never_discards_a_label(four):
    four.label("a", "x")
    assert four.skip(["a", "b"]) == 1
    assert (four.show("a").labels, four.show("b").state) == (("x",), "skipped")
    four.import_labels([{"id": "b", "labels": ["x"]}])
    assert (four.status().skipped, four.status().labelled) == (0, 2)


def test_undo_and_redo_survive_a_restart_and_take_a_bulk_step_whole(four):
    four.label("a", "x")
    four.label(list("abc"), "y")
    four.close()
    assert four.undo().documents == 3
    assert (labels_of(four), counts(four)) == ({"a": {"x"}}, {"x": 1})
    four.close()
    four.redo()
    assert labels_of(four) == {id: {"y"} for id in "abc"}
    assert four.redo() is None
    assert [step.kind for step in four.history()] == ["redo", "undo", "label", "label"]
    assert len(four.history("b")) == 1


def test_a_new_step_ends_redo_and_one_that_changes_nothing_is_no_step(four):
    four.label("a", "x")
    four.label("b", "x")
    four.undo()
    assert four.label("a", "x") == 0
    assert four.redo().summary == "b: x"
    four.undo()
    four.label("c", "x")
    assert four.redo() is None


def test_renaming_onto_a_label_offers_a_merge_that_can_be_undone(four):
    four.label("a", ["invoice", "billing"])
    four.label("b", "invoice")
    with pytest.raises(evapp.UsageError, match="merge"):
        four.rename_label("invoice", "billing")
    four.merge_labels("invoice", "billing")
    assert (counts(four), four.show("a").labels) == ({"billing": 2}, ("billing",))
    four.rename_label("billing", "money")
    assert labels_of(four) == {"a": {"money"}, "b": {"money"}}
    four.undo()
    four.undo()
    assert counts(four) == {"invoice": 2, "billing": 1}


def test_deleting_a_label_does_not_claim_that_none_applies(four):
    four.label("a", ["x", "y"])
    four.label("b", "x")
    four.delete_label("x")
    four.label("c", "x")
    assert labels_of(four) == {"a": {"y"}, "c": {"x"}}
    four.undo()
    four.undo()
    assert labels_of(four) == {"a": {"x", "y"}, "b": {"x"}}


def test_notes_and_descriptions(four):
    four.note("a", "first")
    four.note("a", "second")
    four.undo()
    four.describe_label("x", "What x means")
    assert four.show("a").note == "first"
    assert [(label.name, label.description) for label in four.labels()] == [("x", "What x means")]


def test_a_file_never_overrides_a_later_decision(project):
    rows = [{"id": id, "text": id, "labels": ["file"]} for id in "abcd"]
    project.add(rows, index=False)
    project.label("a", "person")
    project.remove_labels("b")
    project.import_labels([{"id": "c", "labels": ["correction"]}])
    assert project.add(rows, index=False).labels_kept == 3
    assert labels_of(project) == {"a": {"person"}, "c": {"correction"}, "d": {"file"}}

    assert project.import_labels([{"id": "a", "labels": ["file"]}]).kept == 1
    assert project.import_labels([{"id": "a", "labels": ["file"]}], overwrite=True).changed == 1


def test_an_update_keeps_labels_through_an_edit_and_off_an_unrelated_text(four):
    four.add([{"id": "e", "text": "my parcel is late"}], index=False)
    four.label("e", "x")
    four.add([{"id": "e", "text": "My parcel is late again"}], update=True, index=False)
    assert (four.show("e").text, four.show("e").labels) == ("My parcel is late again", ("x",))
    report = four.add([{"id": "e", "text": "rewritten"}], update=True, index=False)
    assert (four.show("e").text, four.show("e").labels) == ("rewritten", ())
    assert [four.show(id).labels for id in report.set_aside] == [("x",)]


def test_one_double_tag_does_not_make_a_corpus_multi_label(project):
    project.add([{"id": n, "text": f"t{n}", "labels": ["x"]} for n in range(1000)], index=False)
    project.add_labels("0", "y")
    assert project.status().labels_each == "one"
    project.add_labels(range(100), "y")
    assert project.status().labels_each == "several"
    assert project.configure(labels_each="one").labels_each == "one"


def test_an_unknown_document_changes_nothing(four):
    with pytest.raises(evapp.NotFound, match="no document 'z'"):
        four.label(["a", "z"], "x")
    assert (labels_of(four), four.history()) == ({}, [])


def test_import_lists_what_it_left_out(four, run, tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("id,labels\na,x\nz,x\na,y\nb,\n")
    result = run("label", "import", path, status=1)
    assert "line 3: there is no document 'z'" in result.stderr
    assert "line 4: id 'a' has other labels on line 2" in result.stderr
    assert labels_of(four) == {"a": {"x"}}


def test_labelling_a_query_gives_its_count_first(tickets, run):
    matching = tickets.count("parcel")
    assert (
        f"to {matching} documents" in run("label", "add", "--where", "parcel", "p", status=1).stderr
    )
    assert "p" not in counts(tickets)
    run("label", "add", "--where", "parcel", "p", "--yes")
    assert counts(tickets)["p"] == matching > 1
    run("label", "undo")
    assert "p" not in counts(tickets)


def test_removing_what_has_labels_needs_confirming(four, run):
    four.label("a", "x")
    run("remove", "b")
    assert "--yes" in run("remove", "a", status=1).stderr
    assert "--yes" in run("corpora", "--remove", "default", status=1).stderr
    assert four.show("a").labels == ("x",)
    run("remove", "a", "--yes")
    assert (four.status().documents, four.status().labelled) == (2, 0)
