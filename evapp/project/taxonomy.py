"""Verbs about the labels themselves. Each can be undone, and models follow the changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evapp.api import Problem, UsageError
from evapp.labels.log import Step, checked_name, require_label
from evapp.project.base import OneOrMore, Verbs, listed
from evapp.store import decisions
from evapp.store.labels import Labels

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions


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


class Taxonomy(Verbs):
    def labels(self) -> list[LabelInfo]:
        """The labels in use, the oldest first."""
        db, counts = self._workspace.db, Counter[int]()
        with db.reading():
            corpus = self._workspace.corpus()
            labels = Labels(db, corpus.id)
            for decision, documents in decisions.tally(db, corpus.id, labels):
                counts.update(dict.fromkeys(decision.labels, documents))
        return [
            LabelInfo(label.name, counts[label.id], label.description)
            for label in labels.by_name.values()
        ]

    def describe_label(self, name: str, description: str) -> None:
        """Say what a label means, making it if it is new."""
        with self._changing("describe", f"Describe {name}") as (labels, action):
            labels.ensure([checked_name(name)], action)
            labels.change(labels.by_name[name]._replace(description=description), action)

    def import_vocabulary(
        self, inputs: Any, *, reading: ReadOptions | None = None
    ) -> VocabularyImport:
        """Describe many labels in one step. A record's id is the label, and its text says what."""
        from evapp.ingest import ReadOptions, read_records

        workspace, options = self._workspace, reading or ReadOptions()
        known = {label.name: label for label in self.labels()}
        terms: dict[str, str] = {}
        left_out: list[Problem] = []
        for record in read_records(inputs, workspace.registry, options, workspace.monitor):
            if isinstance(record, Problem):
                left_out.append(record)
            elif record.id is None:
                raise UsageError(
                    f"The term on line {record.line} has no id to be its label. "
                    "Fill it in, or choose a column with --id-column."
                )
            else:
                lines = f"{terms.get(record.id, '')}\n{record.title}\n{record.text}".splitlines()
                terms[record.id] = "; ".join(filter(None, lines))

        changed = [n for n in terms if n not in known or known[n].description != terms[n]]
        if changed:
            with self._changing("describe", "Import a vocabulary") as (labels, action):
                labels.ensure(map(checked_name, changed), action)
                for name in changed:
                    labels.change(labels.by_name[name]._replace(description=terms[name]), action)
        unlisted = [label for name, label in known.items() if terms and name not in terms]
        return VocabularyImport(len(terms), len(changed), unlisted, left_out)

    def rename_label(self, old: str, new: str) -> None:
        with self._changing("rename", f"Rename {old} to {new}") as (labels, action):
            label = require_label(labels, old)
            if new in labels.by_name:
                raise UsageError(
                    f"There is already a label '{new}'. To make the two one, merge '{old}' into it."
                )
            labels.change(label._replace(name=checked_name(new)), action)

    def merge_labels(self, names: OneOrMore, into: str) -> None:
        """Give the documents of some labels to another, which is made if it is new."""
        merged = [name for name in listed(names) if name != into]
        if not merged:
            raise UsageError(f"Name another label to merge into '{into}'.")
        with self._changing("merge", f"Merge {', '.join(merged)} into {into}") as (labels, action):
            sources = [require_label(labels, name) for name in merged]
            labels.ensure([checked_name(into)], action)
            for label in sources:
                labels.change(label._replace(merged_into=labels.by_name[into].id), action)

    def delete_label(self, name: str) -> None:
        """Take a label off every document. Those that had no other become unlabelled."""
        with self._changing("delete", f"Delete {name}") as (labels, action):
            labels.change(require_label(labels, name)._replace(deleted=True), action)

    @contextmanager
    def _changing(self, kind: str, summary: str) -> Iterator[tuple[Labels, int]]:
        db = self._workspace.db
        with self._workspace.writing() as corpus:
            yield Labels(db, corpus.id), Step(db, corpus.id, kind, summary).action()
