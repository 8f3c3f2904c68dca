"""The worked example, installed by pip as its author's users would."""

import importlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from textual.widgets import Input

from driving import in_a_loop, using
from evapp import registry

EXAMPLE = Path(__file__).parents[2] / "examples" / "evapp-example"


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    target = tmp_path_factory.mktemp("example")
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", target, EXAMPLE]
    subprocess.run(install, check=True, capture_output=True)
    return target


@pytest.fixture
def example(built, site):
    shutil.copytree(built, site, dirs_exist_ok=True)
    importlib.invalidate_caches()


@pytest.mark.parametrize("test", ["ranker", "reader", "classifiers", "representation", "command"])
def test_its_own_tests_pass(example, test):
    runpy.run_path(str(EXAMPLE / "test_contracts.py"))[f"test_{test}"]()


def test_from_the_command_line(example, tickets, run):
    assert "rarest" in run("--help").stdout
    assert "evapp_example.rarest" not in sys.modules
    assert run("rarest").stdout.startswith("'product question'")
    run("index", "--using", "commonest", "-o", "size=300")
    assert tickets.vectors("late parcel", "commonest").shape == (1, 300)
    run("train", "--classifier", "logistic", "--using", "commonest", "-o", "cost=3")
    assert tickets.model().info.options == {"cost": 3}
    (said,) = run("predict", "-", "--json", stdin="The courier lost my parcel, tracking is stuck")
    assert said["labels"] == ["delivery"]


def test_its_ranker_ranks_only_when_chosen(built, site, tickets, run):
    query = ["search", "late refund", "-k", 100, "--explain", "--json"]
    before = run(*query)
    shutil.copytree(built, site, dirs_exist_ok=True)
    importlib.invalidate_caches()
    registry.installed.cache_clear()
    assert "coverage" in run("plugins", "ranker").stdout
    assert run(*query) == before

    hits = run(*query, "--ranker", "coverage")
    both = {document.id for document in tickets.documents("late refund").documents}
    assert {hit["id"] for hit in hits if hit["score"] == 1} == both != set()
    assert len(hits) == tickets.count("late OR refund")
    assert all(hit["explanation"]["parts"] == {"coverage": hit["score"]} for hit in hits)
    (alike,) = tickets.similar("T-1002", 1, rankers="coverage", explain=True)
    assert list(alike.explanation.parts) == ["coverage"]


def test_its_classifier_drives_the_queue(example, tickets, run, monkeypatch):
    def offered(*words):
        found = run("next", "--find", "delivery", "-k", 5, "--json", *words)
        return [offer["id"] for offer in found]

    usual, chosen = offered(), offered("--classifier", "centroid")
    centroid = sys.modules["evapp_example.centroid"].Centroid
    scores = centroid.scores
    monkeypatch.setattr(centroid, "scores", lambda *given: -scores(*given))
    assert len(chosen) == 5
    assert offered("--classifier", "centroid") != chosen
    assert offered() == usual


def test_its_reader_reads_and_names_a_bad_block(example, project, run, tmp_path):
    (path := tmp_path / "film.srt").write_text((EXAMPLE / "sample.srt").read_text() + "\noops\n")
    assert "line 10" in run("add", path, status=1).stderr
    (hit,) = project.search("refund", mode="keyword")
    assert hit.document.text == "Did you ask for a refund?"
    assert hit.document.fields == {"start": "00:00:04,000"}


@in_a_loop
async def test_from_the_ui(example, tickets):
    async def choose_the_example(key, option, typed):
        await person.opens(key, "Menu")
        await person.press("end")
        await person.opens("enter", "ComponentForm")
        form = person.app.screen
        form.set_focus(next(box for box in form.query(Input) if box.name == option))
        await person.press(*typed)
        await person.closes("enter")

    async with using(tickets.path) as person:
        await choose_the_example("i", "size", "70")
        await person.is_told("Learned commonest")
        await person.press("f4")
        await person.sees("No model yet")
        await choose_the_example("t", "cost", "3")
        await person.sees("logistic", "up to date")
    assert tickets.vectors("late parcel", "commonest").shape == (1, 70)
    assert tickets.model().info.options == {"cost": 3}
