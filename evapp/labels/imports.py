"""Sets labels from a file. Where its records have their texts, those outweigh their ids."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from evapp.api import Problem, Record
from evapp.corpus.resemblance import is_edit
from evapp.labels.log import Difference, Step
from evapp.store import documents
from evapp.store.database import Database
from evapp.store.decisions import IMPORTED, PERSON


@dataclass
class LabelImport:
    changed: int = 0
    unchanged: int = 0
    kept: int = 0
    """Documents whose labels, from a person or an earlier import, differ and stand."""
    without_labels: int = 0
    differences: list[Difference] = field(default_factory=list)
    """Every document that had other labels than the file's, and whether they were replaced."""
    left_out: list[Problem] = field(default_factory=list)


def import_labels(
    db: Database, corpus: int, items: Iterable[Record | Problem], overwrite: bool
) -> LabelImport:
    """Call it in a transaction."""
    report, records = LabelImport(), []
    for item in items:
        if isinstance(item, Problem):
            report.left_out.append(item)
        elif item.labels is None:
            report.without_labels += 1
        else:
            records.append(item)

    firsts: dict[int, Record] = {}
    for record, key in zip(records, _keys(db, corpus, records), strict=True):
        if isinstance(key, str):
            report.left_out.append(Problem(key, record.source, record.line))
        elif set(firsts.setdefault(key, record).labels or ()) != set(record.labels or ()):
            what = f"id '{record.id}'" if record.id else "its text"
            reason = f"{what} has other labels on line {firsts[key].line}"
            report.left_out.append(Problem(reason, record.source, record.line))
    step = Step(db, corpus, "import", "Import labels")
    labels = {key: record.labels or () for key, record in firsts.items()}
    step.decide(labels, PERSON if overwrite else IMPORTED)
    vars(report).update(vars(step.outcome))
    return report


def _keys(db: Database, corpus: int, records: list[Record]) -> list[int | str]:
    """For each record, its document's key, or why it has none."""
    keys = documents.keys_of(db, corpus, [record.id for record in records if record.id])
    texts_of = dict(
        documents.columns(
            db, "d.key, text", [keys[r.id] for r in records if r.text and r.id in keys]
        )
    )
    strays = {r.text for r in records if r.text and r.text != texts_of.get(keys.get(r.id or ""))}
    holders = documents.keys_by_text(db, corpus, list(strays)) if strays else {}

    def key_of(record: Record) -> int | str:
        key, text = keys.get(record.id or ""), record.text
        if key and (not text or text == texts_of[key]):
            return key
        found = holders.get(text, [])
        # An unknown id may be another ticket that has the same words, and was never added.
        if len(found) == 1 and (key or record.id is None):
            return found[0]
        if key is None and (record.id or not text):
            return f"there is no document '{record.id}'" if record.id else "it has no id"
        if key and not found and is_edit(texts_of[key], text):
            return key
        have = f"{len(found):,} documents have" if found else "no document has"
        return f"{have} its text" + f", and document '{record.id}' has another" * bool(key)

    return list(map(key_of, records))
