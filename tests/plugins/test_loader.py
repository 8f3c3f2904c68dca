import subprocess
import sys
import textwrap
import zipfile
from importlib import metadata

import pytest

import evapp
from evapp import testing
from evapp.corpus.representations import representations_of


def component(hook, body, spec=""):
    return f"""
@hookimpl
def evapp_{hook}():
    return [Spec("odd", "Odd", "outsider:Odd", {spec})]

class Odd:
{body}
"""


def representation(transform, fit="{}"):
    return component(
        "representations",
        f"    def fit(self, documents, context): return {fit}\n"
        f"    def transform(self, state, documents): return {transform}",
    )


def classifier(scores):
    return component(
        "classifiers",
        "    def fit(self, examples, context): return Learned({'n': examples.targets.shape[1]})\n"
        f"    def scores(self, state, inputs): return {scores}",
    )


def imported_by(*words, db):
    program = (
        "import sys; from evapp.cli.main import cli;"
        "cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    arguments = [sys.executable, "-c", program, "--db", db, *words]
    return set(subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split())


def test_commands_import_only_what_they_need(tickets, db):
    tickets.train()
    heavy = {"sklearn", "gensim", "textual", "sqlite_utils"}
    assert not imported_by("--help", db=db) & {"numpy", "scipy", *heavy}
    assert not imported_by("search", "refund", "--mode", "keyword", db=db) & {"scipy", *heavy}
    assert not imported_by("search", "refund", db=db) & heavy
    assert not imported_by("predict", db=db) & heavy


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nowhere", "No module named 'nowhere'"),
        ("raise SystemExit('leaving')", "leaving"),
        ("@hookimpl\ndef evapp_readers(): return 1 / 0", "ZeroDivisionError"),
        ("@hookimpl\ndef evapp_reader(): return []", "unknown hook"),
        ("@hookimpl\ndef evapp_readers(): return ['csv']", "not a Spec"),
        (
            "@hookimpl\ndef evapp_readers(): return [Spec('csv', '', 'a:B')]",
            "taken by evapp_readers",
        ),
        ("@hookimpl\ndef evapp_readers(): return [Spec('x', '', 'a:B', api_version=99)]", "API 99"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work(install, run, source, cause):
    install(source)
    for words in (["--help"], ["plugins"]):
        said = run(*words).stderr
        assert "outsider" in said
        assert cause in said
    run("add", "-", "--format", "csv", stdin="id,text\n1,still works\n")
    assert run("search", "works", "--json")[0]["id"] == "1"


@pytest.mark.parametrize(
    ("source", "words", "cause"),
    [
        (representation("None", fit="1 / 0"), ["index", "--using"], "ZeroDivisionError"),
        (representation("None", fit="{'x': object()}"), ["index", "--using"], "state holds"),
        (representation("np.ones((1, 3))"), ["index", "--using"], "shape (1, 3)"),
        (representation("np.full((len(documents), 3), np.nan)"), ["index", "--using"], "finite"),
        (classifier("np.ones(3)"), ["train", "--classifier"], "shape (3,)"),
        (
            component("strategies", "    choose = lambda *_: [0] * 10"),
            ["next", "--strategy"],
            "rows",
        ),
        (
            "import click\n@click.command()\ndef Odd(): 1 / 0\n"
            "@hookimpl\ndef evapp_commands(): return [Spec('odd', '', 'outsider:Odd')]",
            [],
            "ZeroDivisionError",
        ),
    ],
)
def test_a_component_that_misbehaves_is_named(tickets, install, run, source, words, cause):
    install(source)
    said = run(*words, "odd", status=1).stderr
    assert "plugin outsider" in said
    assert cause in said
    assert tickets.search("refund")
    assert not tickets.models()


def test_a_missing_requirement_says_why(tickets, install, run):
    install(component("representations", "    pass", "requires=['nowhere'], install_hint='Try X.'"))
    assert "needs nowhere" in run("plugins").stdout
    assert "Try X." in run("index", "--using", "odd", status=1).stderr


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--using", "nothing"], "tfidf"),
        (["--using", "tfidf", "-o", "nothing=1"], "sublinear"),
        (["--using", "tfidf", "-o", "sublinear=perhaps"], "true or false"),
        (["--using", "em", "-o", "classes=-3"], "at least"),
        (["-o", "oops"], "KEY=VALUE"),
    ],
)
def test_an_unknown_plugin_or_option_says_what_there_is(tickets, run, words, advice):
    assert advice in run("index", *words, status=2).stderr
    assert [learned.name for learned in tickets.representations()] == ["wordspace"]


def test_a_project_outlives_its_plugins(project, install, run):
    uninstall = install(
        classifier("inputs[:, : state['n']]")
        + """
@hookimpl
def evapp_representations(): return [Spec("ones", "", "outsider:Ones")]
@hookimpl
def evapp_tokenizers(): return [Spec("pairs", "", "outsider:Pairs")]

class Ones:
    def fit(self, documents, context): return {}
    def transform(self, state, documents): return np.ones((len(documents), 2))

class Pairs:
    characters, version = "\\u4e00-\\u9fff", "1"
    def segment(self, runs): return [f"{run[:2]} {run[2:]}" for run in runs]
"""
    )
    project.configure(tokenizer="pairs")
    project.add(
        [
            {"id": "1", "text": "下调利率", "labels": ["a"]},
            {"id": "2", "text": "b", "labels": ["b"]},
            "c",
        ]
    )
    project.train("odd", "ones")
    uninstall()
    assert run("search", "利率", "--json")[0]["id"] == "1"
    assert len(run("export").stdout.splitlines()) == 3
    for words in (["status"], ["models"], ["check"], ["label", "add", "1", "b"]):
        run(*words)
    assert "install its plugin" in run("predict", status=2).stderr
    assert "pairs" in run("add", "-", stdin="more", status=2).stderr


@pytest.mark.parametrize(
    ("source", "check", "broken"),
    [
        (representation("documents.counts.toarray() * len(documents)"), "representation", "batch"),
        (
            representation("documents.counts.toarray() * state['x']", "{'x': np.random.rand()}"),
            "representation",
            "same seed",
        ),
        (representation("np.ones((len(documents), 2))"), "representation", "different"),
        (classifier("np.ones((len(inputs), state['n']))"), "classifier", "learns single"),
        (
            component(
                "strategies",
                "    choose = lambda _, pool, k, c: np.random.permutation(len(pool))[:k]",
            ),
            "strategy",
            "same seed",
        ),
        (
            component("writers", "    write = lambda *_: []", "extensions=('.odd',)"),
            "writer",
            "takes every row|writes",
        ),
    ],
)
def test_the_contract_checks_catch_a_breach(install, source, check, broken):
    install(source)
    with pytest.raises(AssertionError, match=broken):
        getattr(testing, f"check_{check}")("odd")


def test_plugins_lists_every_kind(run):
    kinds = {line["kind"] for line in run("plugins", "--json")}
    assert kinds == set(evapp.registry.HOOKS) - {"command"}
    assert evapp.plugins().failures == []
    assert "sublinear" in run("plugins", "tfidf").stdout


SCALED = """
class Scaled:
    def fit(self, documents, context):
        return {}

    def transform(self, state, documents):
        sizes = np.diff(documents.tokens.offsets)
        return np.column_stack([sizes, SCALE * np.ones(len(sizes))])

@hookimpl
def evapp_representations():
    return [Spec("scaled", "", "outsider:Scaled")]
"""


def test_an_upgraded_plugin_never_meets_its_old_vectors(tickets, install, site):
    def vectors():
        with tickets._workspace.reading() as snapshot:
            return representations_of(tickets._workspace).get("scaled").vectors(snapshot)

    install("SCALE = 1" + SCALED)
    model = tickets.train(using="scaled")
    assert set(vectors()[:, 1]) == {1}
    tickets.close()
    sys.modules["outsider"].SCALE = 2
    (site / "outsider-1.dist-info" / "METADATA").write_text("Name: outsider\nVersion: 2\n")
    evapp.registry.installed.cache_clear()
    assert set(vectors()[:, 1]) == {2}
    for use in (lambda: model.predict(["late"]), lambda: list(tickets.predict())):
        with pytest.raises(evapp.PluginError, match="version 1 of the plugin outsider"):
            use()
    assert tickets.fresh_model().predict(["late"])


@pytest.mark.parametrize("zipped", [False, True])
def test_plugins_are_found_where_the_standard_library_finds_them(site, monkeypatch, zipped):
    hook = "@hookimpl\ndef evapp_commands(): return [Spec('%s', '', 'a:b')]\n"
    inner = textwrap.indent("@staticmethod\n" + hook % "part", "    ")
    files = {
        "outsider.py": f"from evapp.api import *\n{hook % 'whole'}class inner:\n{inner}",
        "Out.Sider-2.dist-info/METADATA": "Name: Out.Sider\nVersion: 2\n",
        "Out.Sider-2.dist-info/entry_points.txt": (
            "[before]\na = a\n\n[evapp]\n# off = nowhere\none=outsider\r\n"
            "two words = outsider : inner [extra]\n[evapp.other]\nb = b\n"
        ),
    }
    hidden = {
        "out_sider-1.dist-info/METADATA": "Name: out_sider\n",
        "out_sider-1.dist-info/entry_points.txt": "[evapp]\nold = nowhere\n",
    }
    for folder, contents in (("later", hidden), ("first", files)):
        with zipfile.ZipFile(site / f"{folder}.zip", "w") as archive:
            for name, text in contents.items():
                archive.writestr(name, text)
            if not zipped:
                archive.extractall(site / folder)
        monkeypatch.syspath_prepend(site / (f"{folder}.zip" if zipped else folder))
    found = evapp.plugins()
    del sys.modules["outsider"]
    assert found.failures == []
    assert {c.plugin for c in found.components()} == metadata.entry_points(group="evapp").names
    commands = [(each.spec.name, each.version) for each in found.components("command")]
    assert commands == [("whole", "2"), ("part", "2")]
