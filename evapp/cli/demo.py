"""evapp demo."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

import evapp
from evapp.cli.hits import print_hits
from evapp.cli.output import notice, print_table, say
from evapp.cli.ui import has_terminal, open_ui
from evapp.display import counted

if TYPE_CHECKING:
    from evapp.project import Project

PROJECT = Path("evapp-demo.db")


@dataclass(frozen=True)
class Sample:
    corpus: str
    file: str
    query: str
    unseen: tuple[str, ...]
    """Texts that the corpus doesn't hold, to predict."""


SAMPLES = (
    Sample(
        "tickets",
        "support_tickets.csv",
        "parcel never arrived",
        ("My card was charged twice this month", "I can't sign in after resetting my password"),
    ),
    Sample(
        "news",
        "chinese_news.jsonl",
        "利率",
        ("主队在决赛最后一分钟进球，夺得联赛冠军", "多家银行下调存款利率，股市应声上涨"),
    ),
)


@click.command("demo")
def demo_command() -> None:
    """Try evapp on sample tickets and Chinese news.

    They go into a project of their own, evapp-demo.db in this folder, whatever --db says.
    Without a terminal, this prints a search and a prediction for each.

    Example: evapp demo
    """
    for sample in SAMPLES:
        with evapp.open(PROJECT, sample.corpus) as project:
            load(project, sample)
            if not has_terminal():
                _show(project, sample)
    if has_terminal():
        open_ui(PROJECT, SAMPLES[0].corpus)
    notice(f"The samples are in {PROJECT}. Go on with: evapp --db {PROJECT} --corpus tickets")


def load(project: Project, sample: Sample) -> None:
    """What a person did in an earlier demo stays."""
    project.add(_sample_folder() / sample.file)
    if not project.models():
        project.train()


def _sample_folder() -> Path:
    """A wheel has the samples inside the package, and a checkout has them beside it."""
    package = Path(evapp.__file__).parent
    shipped = package / "sample_corpora"
    return shipped if shipped.is_dir() else package.parent / "sample_corpora"


def _show(project: Project, sample: Sample) -> None:
    status = project.status()
    say(f"== {sample.corpus}: {counted(status.documents, 'document')}, {status.labelled} labelled")
    say(f'\nSearch for "{sample.query}":')
    print_hits([(sample.query, project.search(sample.query, 3))], as_json=False, headings=False)
    say("\nPredict the labels of new texts:")
    predictions = project.predict(list(sample.unseen))
    print_table(
        ("labels", "confidence", "text"),
        [
            (" | ".join(prediction.labels), prediction.confidence, text)
            for text, prediction in zip(sample.unseen, predictions, strict=True)
        ],
    )
    say()
