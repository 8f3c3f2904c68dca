"""What a release stored opens whole. make.py made these files, from the sample tickets."""

import json
import lzma

import pytest

import evapp
from releases.make import HERE, answers, predictions

RELEASES = [path.stem for path in HERE.glob("*.json")]


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((HERE / f"{release}.json").read_text())


@pytest.fixture
def unpack(release, project):
    def unpack(kind):
        project.path.write_bytes(lzma.decompress((HERE / f"{release}.{kind}.xz").read_bytes()))
        return project

    return unpack


def plain(value):
    return json.loads(json.dumps(value))


def test_a_project_answers_as_it_did_and_can_be_worked_on(unpack, expected):
    project = unpack("project")
    assert plain(answers(project)) == expected
    # Another version of the stemmer may be installed than the one that made it.
    assert [mended for mended in project.check() if "has been upgraded" not in mended] == []
    assert project.redo().summary.endswith("undone")
    assert project.add([{"text": "Ask the quokka keeper", "day": "Monday"}]).unchanged == 1
    project.remove(project.search("quokka", mode="keyword")[0].id)
    assert b"quokka" not in project.path.read_bytes()
    assert project.train().id == 2


def test_an_exported_model_predicts_as_it_did(unpack, expected, tmp_path):
    unpack("model").model().export(tmp_path / "again")
    for name in ("project.db", "again"):
        with evapp.open(tmp_path / name) as model:
            assert plain(predictions(model)) == expected["predictions"]


def test_a_model_exported_from_an_old_project_gives_no_text_away(unpack, expected, tmp_path):
    project = unpack("project")
    project.model().export(path := tmp_path / "model")
    assert b"quokka" not in path.read_bytes()
    with evapp.open(path) as model:
        assert [each[0] for each in predictions(model)] == [e[0] for e in expected["predictions"]]
        with model._workspace.reading() as snapshot:
            stems = list(filter(None, snapshot.vocabulary.terms))
    assert stems == sorted(stems)
    assert plain(answers(project)) == expected
