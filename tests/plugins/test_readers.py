"""A reader's bug is the plugin's fault, and a damaged file is the file's."""

import pytest

import evapp

PLUGIN = """
import json
from evapp.api.files import parsing

class Notes:
    def read(self, file):
        %s

@hookimpl
def evapp_readers():
    return [Spec("notes", "Notes", "outsider:Notes", extensions=(".notes",))]
"""


@pytest.fixture
def add(install, db, tmp_path):
    """Adds a file for a reader with that body, and then a good one."""

    def add(body):
        install(PLUGIN % body)
        paths = [tmp_path / "a.notes", tmp_path / "b.txt"]
        for path in paths:
            path.write_text("late parcel")
        with evapp.open(db) as project:
            report = project.add(paths, index=False)
        (problem,) = report.left_out
        assert problem.source == str(paths[0])
        return report.added, problem.reason

    return add


@pytest.mark.parametrize(
    "body",
    [
        "return misspelt",
        "yield Content({}['text'])",
        "yield Content(open('no such table').read())",
        "return None",
        "yield 'a text'",
        "yield 1, 'a text'",
        "yield 1, ['text', 5]",
        "yield Content(b'bytes')",
    ],
)
def test_a_bug_names_the_plugin_and_other_files_are_read(add, body):
    added, reason = add(body)
    assert added == 1
    assert reason.startswith("The reader notes (plugin outsider) failed")


def test_the_rows_before_a_bug_stay(add):
    added, reason = add("yield 1, {'text': 'first'}; 1 / 0")
    assert added == 2
    assert "(plugin outsider) failed: ZeroDivisionError" in reason


def test_a_parser_that_gives_up_means_a_damaged_file(add):
    _, reason = add("with parsing(): yield 1, json.loads(file.text())")
    assert reason.startswith("It is damaged")
