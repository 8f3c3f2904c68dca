"""Checks for readers, writers, tokenizers and commands."""

from __future__ import annotations

import io
import os
import re

import click

import evapp
from evapp.api import Record
from evapp.ingest import ReadOptions, read_records
from evapp.testing.scratch import Options, promise, scratch_project

_TO_EXPORT = [
    Record('Line one,\n"two" =1+1', id="007", title="A title", labels=("Cooking, French", "C#")),
    Record("央行下调利率", id="8", labels=("020",), fields={"year": 2020}),
    Record("Unlabelled", id="9"),
]


def check_reader(name: str, sample: str | os.PathLike[str]) -> None:
    """It finds text in a good file of yours, the same twice, and leaves nothing out."""
    options = ReadOptions(format=name)
    records = list(read_records(sample, evapp.plugins(), options))
    for record in records:
        promise(isinstance(record, Record), f"it reads the whole sample ({record})")
    promise(any(isinstance(r, Record) and r.text.strip() for r in records), "it finds the text")
    again = list(read_records(sample, evapp.plugins(), options))
    promise(again == records, "the same file gives the same records")


def check_writer(name: str) -> None:
    """It writes no documents, and awkward ones. If there is a reader, they come back the same."""
    registry = evapp.plugins()
    endings = registry.spec("writer", name).extensions
    promise(endings, "a writer names its file ending")
    with scratch_project(_TO_EXPORT) as project:
        project.export(io.BytesIO(), format=name, where="nowhere")
        path = project.path.with_name(f"exported{endings[0]}")
        report = project.export(path, format=name)
        promise(report.documents == len(_TO_EXPORT), "it takes every row")
        promise(path.stat().st_size, "it writes to the stream that it is given")
        if not any(endings[0] in spec.extensions for spec in registry.specs("reader")):
            return
        lost = {loss.id for loss in report.losses}
        with evapp.open(project.path, "again") as again:
            again.add(path, index=False)
            for id in {str(record.id) for record in _TO_EXPORT} - lost:
                before, after = project.show(id), again.show(id)
                same = (before.text, before.labels) == (after.text, after.labels)
                promise(same, f"document {id} comes back as it was, or is reported as a loss")


def check_tokenizer(name: str, sample: str, options: Options = None) -> None:
    """`sample` is a few sentences in its script. It must only put spaces in, whatever the batch."""
    registry = evapp.plugins()
    tokenizer = registry.create("tokenizer", name, registry.options("tokenizer", name, options))
    promise(isinstance(tokenizer.version, str), "it has a version")
    runs = re.findall(f"[{tokenizer.characters}]+", sample)
    promise(runs, "its characters match the sample")
    cut = [run.split() for run in tokenizer.segment(runs)]
    promise(list(map("".join, cut)) == runs, "it keeps every run and character, in order")
    promise(sum(map(len, cut)) > len(runs), "it cuts some run into words")
    alone = [tokenizer.segment([run])[0].split() for run in runs]
    promise(alone == cut, "a run's words don't depend on its batch")


def check_command(name: str) -> None:
    """It is a click command with help."""
    command = evapp.plugins().load("command", name)
    promise(isinstance(command, click.Command), "the target is a click command")
    promise(command.help, "it has help")
