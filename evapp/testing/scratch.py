"""A small, easy corpus in a temporary project."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import evapp
from evapp.api import Record
from evapp.project import Project

Options = Mapping[str, Any] | None

SUBJECTS = {
    "cooking": "flour butter oven simmer garlic pastry onion saucepan",
    "space": "orbit rocket comet launch planet shuttle galaxy telescope",
    "财经": "银行 利率 股票 贷款 市场 投资 基金 债券",
}
AWKWARD = ["", "!!!", "the of and", "quokka zeugma", "orbit " * 12_000]
"""Empty, without words, only stop words, only unseen words, and very long."""


def records(count: int, seed: int = 0, several: bool = False) -> list[Record]:
    """With `several`, every fourth has two subjects."""
    pick, names, made = random.Random(seed), list(SUBJECTS), []
    for number in range(count):
        size = 2 if several and number % 4 == 0 else 1
        labels = tuple(names[(number + step) % len(names)] for step in range(size))
        words = [word for name in labels for word in pick.choices(SUBJECTS[name].split(), k=12)]
        made.append(Record(f"The {' '.join(words)}.", id=f"{seed}-{number}", labels=labels))
    return made


@contextmanager
def scratch_project(documents: list[Record]) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder, evapp.open(Path(folder, "check.db")) as project:
        project.add(documents, index=False)
        yield project


def promise(kept: object, what: str) -> None:
    if not kept:
        raise AssertionError(f"Broken promise: {what}.")
