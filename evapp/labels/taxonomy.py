"""The labels themselves: their names and descriptions, merges and deletion. Each can be undone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evapp.api import Problem, Record, UsageError
from evapp.labels.log import Step, checked_name, require_label
from evapp.store import decisions
from evapp.store.database import Database
from evapp.store.labels import Labels


@dataclass(frozen=True)
class LabelInfo:
    name: str
    documents: int
    description: str


@dataclass(frozen=True)
class VocabularyImport:
    terms: int
    changed: int
    unlisted: list[LabelInfo]
    """Labels that the vocabulary lacks, such as slips and retired terms. They stay as they are."""
    left_out: list[Problem]


class Taxonomy:
    """Use it in a transaction."""

    def __init__(self, db: Database, corpus: int) -> None:
        self._db, self._corpus, self._labels = db, corpus, Labels(db, corpus)

    def listing(self) -> list[LabelInfo]:
        counts = Counter[int]()
        for decision, documents in decisions.tally(self._db, self._corpus, self._labels):
            counts.update(dict.fromkeys(decision.labels, documents))
        return [
            LabelInfo(label.name, counts[label.id], label.description)
            for label in self._labels.by_name.values()
        ]

    def describe(self, descriptions: dict[str, str], summary: str) -> None:
        labels, action = self._labels, self._begin("describe", summary)
        labels.ensure(map(checked_name, descriptions), action)
        for name, description in descriptions.items():
            labels.change(labels.by_name[name]._replace(description=description), action)

    def import_vocabulary(self, items: Iterable[Record | Problem]) -> VocabularyImport:
        terms: dict[str, str] = {}
        left_out: list[Problem] = []
        for item in items:
            if isinstance(item, Problem):
                left_out.append(item)
            elif item.id is None:
                raise UsageError(
                    f"The term on line {item.line} has no id to be its label. "
                    "Fill it in, or choose a column with --id-column."
                )
            else:
                lines = f"{terms.get(item.id, '')}\n{item.title}\n{item.text}".splitlines()
                terms[item.id] = "; ".join(filter(None, lines))
        known = self.listing()
        if changed := terms.items() - {(label.name, label.description) for label in known}:
            self.describe(dict(filter(changed.__contains__, terms.items())), "Import a vocabulary")
        unlisted = [label for label in known if terms and label.name not in terms]
        return VocabularyImport(len(terms), len(changed), unlisted, left_out)

    def rename(self, old: str, new: str) -> None:
        label = require_label(self._labels, old)
        if new in self._labels.by_name:
            raise UsageError(
                f"There is already a label '{new}'. To make the two one, merge '{old}' into it."
            )
        action = self._begin("rename", f"Rename {old} to {new}")
        self._labels.change(label._replace(name=checked_name(new)), action)

    def merge(self, names: Sequence[str], into: str) -> None:
        labels, merged = self._labels, [name for name in names if name != into]
        if not merged:
            raise UsageError(f"Name another label to merge into '{into}'.")
        sources = [require_label(labels, name) for name in merged]
        action = self._begin("merge", f"Merge {', '.join(merged)} into {into}")
        labels.ensure([checked_name(into)], action)
        for label in sources:
            labels.change(label._replace(merged_into=labels.by_name[into].id), action)

    def delete(self, name: str) -> None:
        label = require_label(self._labels, name)
        self._labels.change(label._replace(deleted=True), self._begin("delete", f"Delete {name}"))

    def _begin(self, kind: str, summary: str) -> int:
        return Step(self._db, self._corpus, kind, summary).action()
