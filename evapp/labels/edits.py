"""What a person does to some documents' labels. Each is one step of the log, and one undo."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from evapp.api import EvappError, NeedsConfirming, UsageError
from evapp.corpus.snapshot import require_keys
from evapp.labels.document import Document
from evapp.labels.log import Names, Revision, Step, require_label
from evapp.labels.reviews import Reviews
from evapp.store import decisions
from evapp.store.corpora import Corpus
from evapp.store.database import Database
from evapp.store.decisions import PERSON, REVIEWED, SKIPPED, UNREVIEWED
from evapp.store.labels import Labels


class Edits:
    """Use it in a transaction. Its methods return how many documents they changed."""

    def __init__(self, db: Database, corpus: Corpus, ids: Sequence[str], via: str | None) -> None:
        self._db, self._corpus, self._via = db, corpus, via
        self._keys = require_keys(db, corpus, ids)
        self._subject = ids[0] if len(ids) == 1 else f"{len(ids):,} documents"

    def set(self, names: Names) -> int:
        summary = ", ".join(names) or "no label applies"
        return self._revise("label", summary, lambda *_: (REVIEWED, names))

    def add(self, names: Names) -> int:
        if not names:
            raise UsageError("Name a label to add.")
        if self._corpus.settings.multi is False:
            return self.set(names)
        summary = f"add {', '.join(names)}"
        return self._revise("label", summary, lambda _, old: (REVIEWED, old + names))

    def remove(self, names: Names) -> int:
        labels = Labels(self._db, self._corpus.id)
        for name in names:
            require_label(labels, name)

        def without(state: str, old: Names) -> Revision:
            rest = tuple(name for name in old if names and name not in names)
            if names and rest == old:
                return None
            return REVIEWED if rest else UNREVIEWED, rest

        return self._revise("unlabel", f"remove {', '.join(names) or 'all labels'}", without)

    def skip(self) -> int:
        return self._revise(
            "skip", "skip", lambda old, _: None if old == REVIEWED else (SKIPPED, ())
        )

    def note(self, text: str) -> None:
        self._step("note", "note").write_notes(dict.fromkeys(self._keys, text))

    def _revise(self, kind: str, summary: str, revised: Callable[[str, Names], Revision]) -> int:
        step = self._step(kind, summary)
        step.revise(self._keys, lambda _, state, old: revised(state, old), PERSON, self._via)
        return step.outcome.changed

    def _step(self, kind: str, summary: str) -> Step:
        return Step(self._db, self._corpus.id, kind, f"{self._subject}: {summary}")


def open_to(reviews: Reviews, names: Sequence[str]) -> np.ndarray:
    """A mask of the rows that can be given these labels and lose or contradict no decision."""
    mask = np.ones(len(reviews.unlabelled), bool)
    if not reviews.multi:
        given = {
            reviews.labels.by_name[name].id for name in names if name in reviews.labels.by_name
        }
        mask[reviews.rows] = [bool(given) and set(old.labels) == given for old in reviews.decisions]
    return mask


def require_unjudged(db: Database, corpus: int, keys: Sequence[int]) -> None:
    """Before documents are removed for good."""
    decided = decisions.current(db, Labels(db, corpus), keys)
    precious = {key for key, each in decided.items() if each.state == REVIEWED}
    precious.update(key for key, note in decisions.notes(db, keys).items() if note)
    if precious:
        raise NeedsConfirming(
            f"This would remove {len(keys):,} documents, with the labels or notes of "
            f"{len(precious):,}, and can't be undone."
        )


def require_as_seen(now: Document, seen: Document, labels: Labels, names: Sequence[str]) -> None:
    """Before a decision is saved that a person made with `seen` and these labels before them."""
    grounds = attrgetter("title", "text", "state", "labels")
    if grounds(now) != grounds(seen):
        raise EvappError(f"Not saved: {seen.id} was changed meanwhile. Look at it again.")
    for name in names:
        require_label(labels, name)
