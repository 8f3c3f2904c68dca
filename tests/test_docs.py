"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from conftest import SAMPLES
from evapp.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
REFERENCE = runpy.run_path(str(ROOT / "scripts" / "reference.py"))


def run_console(block):
    """Lines of output that a page shows must appear; "..." stands for the rest."""
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, *shown = session.splitlines()
        program, *words = shlex.split(line, comments=True)
        assert program == "evapp", line
        result = CliRunner().invoke(cli, words)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        printed = " ".join(result.output.split())
        for part in (part for text in shown for part in text.split("...")):
            assert " ".join(part.split()) in printed, f"{line}\n{result.output}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EVAPP_DB", raising=False)
    shutil.copytree(SAMPLES, "sample_corpora")
    shutil.copy(SAMPLES / "support_tickets.csv", "tickets.csv")
    shutil.copy(SAMPLES / "chinese_news.jsonl", "news.jsonl")
    names = {"__name__": "__main__"}
    for language, block in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "console":
            run_console(block)
        else:
            exec(block, names)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_reference_is_current():
    for name, text in REFERENCE["pages"]().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run `make docs`"


def test_every_command_has_an_example():
    context = click.Context(cli)
    commands = [cli.get_command(context, name) for name in cli.list_commands(context)]
    commands += [each for command in commands for each in getattr(command, "commands", {}).values()]
    assert [each.name for each in commands if not re.search(r"Examples?:", each.help)] == []


def test_the_plugin_guide_quotes_the_example_package():
    guide = (ROOT / "docs" / "plugins.md").read_text("utf-8")
    quoted = re.findall(r"^`(\S+)`[^\n]*:\n\n```\w+\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    assert len(quoted) >= 4
    for name, block in quoted:
        assert block in (ROOT / "examples" / "evapp-example" / name).read_text("utf-8")


def test_nothing_installs_evapp_by_name():
    """The name isn't ours on PyPI, so pip could fetch a stranger's package."""
    by_name = re.compile(r"(pipx?|uv|tool) (install|add)\b[^\n#`]*?[ '\"]evapp(?![\w/])|evapp\[")
    folders = "evapp", "plugins", "examples", "benchmarks", "scripts"
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    for path in [*PAGES, *sources, ROOT / "CHANGELOG.md", ROOT / "Makefile"]:
        assert not by_name.search(path.read_text("utf-8")), path
    for path in [ROOT / "pyproject.toml", *ROOT.glob("examples/*/pyproject.toml")]:
        project = tomllib.loads(path.read_text("utf-8"))["project"]
        lists = project.get("dependencies", []), *project.get("optional-dependencies", {}).values()
        assert not [each for needs in lists for each in needs if re.match(r"evapp\b", each)], path
