"""Writes to the label log. Each `Step` is undone as one, however many documents it touches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from evapp.api import NotFound, UsageError
from evapp.store import actions, decisions, documents
from evapp.store.database import Database
from evapp.store.decisions import IMPORTED, ORIGINS, PERSON, REVIEWED, SKIPPED, UNDECIDED, Decision
from evapp.store.labels import Label, Labels

Names = tuple[str, ...]
Revision = tuple[str, Names] | None
"""A document's new state and labels, or None to leave it alone."""


@dataclass(frozen=True)
class Difference:
    """A document that had labels, and was given others."""

    id: str
    had: Names
    given: Names
    replaced: bool
    """Otherwise it keeps those that it had."""

    def __str__(self) -> str:
        had, given = (" | ".join(names) or "(none applies)" for names in (self.had, self.given))
        return f"{self.id}: {had} -> {given}" if self.replaced else f"{self.id}: {had}, not {given}"


@dataclass
class Outcome:
    changed: int = 0
    unchanged: int = 0
    kept: int = 0
    """Documents whose earlier decision stood, since it came at least as directly from a person."""
    differences: list[Difference] = field(default_factory=list)


class Step:
    """Call its methods inside a transaction; it may span several. A step that changes nothing
    leaves no trace."""

    def __init__(self, db: Database, corpus: int, kind: str, summary: str) -> None:
        self._db, self._corpus, self._kind, self._summary = db, corpus, kind, summary
        self._action: int | None = None
        self.outcome = Outcome()

    def action(self) -> int:
        # Someone may have undone the first batches of a long import.
        if self._action is None or not actions.is_done(self._db, self._action):
            self._action = actions.begin(self._db, self._corpus, self._kind, self._summary)
        return self._action

    def decide(
        self, wanted: Mapping[int, Names], origin: str = PERSON, via: str | None = None
    ) -> None:
        """Give each document exactly these labels; none at all means that none applies."""
        self.revise(list(wanted), lambda key, *_: (REVIEWED, wanted[key]), origin, via)

    def revise(
        self,
        keys: Sequence[int],
        revised: Callable[[int, str, Names], Revision],
        origin: str = PERSON,
        via: str | None = None,
    ) -> None:
        """Change each document's state and labels to what `revised` makes of them."""
        labels = Labels(self._db, self._corpus)
        before = decisions.current(self._db, labels, keys)
        changes: dict[int, tuple[str, Names]] = {}
        differing: dict[int, tuple[Names, Names]] = {}
        for key in dict.fromkeys(keys):
            old = before.get(key, UNDECIDED)
            old_names = tuple(map(labels.name, old.labels))
            revision = revised(key, old.state, old_names)
            if revision is None:
                continue
            state, names = revision
            same = state == old.state and set(names) == set(old_names)
            # Agreeing with a file's label is a decision too: the file can't change it afterwards.
            confirms = state == REVIEWED and _outranks(origin, old.origin) and key in before
            if not same and old.state == state == REVIEWED:
                differing[key] = old_names, names
            if same and not confirms:
                self.outcome.unchanged += 1
            elif _stands(old, origin):
                self.outcome.kept += 1
            else:
                changes[key] = state, names
        for id, key in zip(documents.ids(self._db, list(differing)), differing, strict=True):
            self.outcome.differences.append(Difference(id, *differing[key], key in changes))
        if changes:
            self._write(labels, changes, origin, via)

    def _write(
        self, labels: Labels, changes: dict[int, tuple[str, Names]], origin: str, via: str | None
    ) -> None:
        distinct = dict.fromkeys(changes.values())
        used = dict.fromkeys(chain.from_iterable(names for _, names in distinct))
        action = self.action()
        labels.ensure(map(checked_name, used), action)
        made = {
            (state, names): Decision(state, _ids(labels, names), origin, via)
            for state, names in distinct
        }
        decided = {key: made[change] for key, change in changes.items()}
        decisions.append(self._db, self._corpus, action, decided)
        self.outcome.changed += len(changes)

    def write_notes(self, texts: Mapping[int, str]) -> None:
        before = decisions.notes(self._db, list(texts))
        if changed := {key: text for key, text in texts.items() if text != before.get(key, "")}:
            decisions.add_notes(self._db, self.action(), changed)


def checked_name(name: str) -> str:
    if not name.strip():
        raise UsageError("A label needs a name that isn't blank.")
    return name


def require_label(labels: Labels, name: str) -> Label:
    if name in labels.by_name:
        return labels.by_name[name]
    from difflib import get_close_matches

    near = get_close_matches(name, labels.by_name, 1)
    advice = f"Did you mean '{near[0]}'?" if near else "`evapp label list` shows the labels."
    raise NotFound(f"There is no label '{name}'. {advice}")


def _ids(labels: Labels, names: Iterable[str]) -> tuple[int, ...]:
    return tuple(labels.by_name[name].id for name in dict.fromkeys(names))


def _stands(old: Decision, origin: str) -> bool:
    """Two imports may be two people's answers, so the later has no more right than the earlier."""
    if old.origin == origin == IMPORTED:
        return old.state == REVIEWED
    return old.state != SKIPPED and _outranks(old.origin, origin)


def _outranks(origin: str, other: str) -> bool:
    return ORIGINS.index(origin) > ORIGINS.index(other)
