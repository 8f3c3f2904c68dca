"""Pairs the records that `add` is in doubt about with stored documents, each at most once."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from evapp.engine.identity import Entry
from evapp.store.documents import Version

# With more to choose from, a clue says too little to be worth the quadratic search.
_MOST_TRIED = 50


class Pairs:
    def __init__(self, claimed: Iterable[int]) -> None:
        self.document_of: dict[str, Version] = {}
        """By the entry's id."""
        self.claimed = set(claimed)
        """The keys of the documents that are spoken for."""

    def open(self, entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.id not in self.document_of]

    def unclaimed(self, documents: Iterable[Version]) -> list[Version]:
        return [document for document in documents if document.key not in self.claimed]

    def join(
        self,
        entries: Sequence[Entry],
        documents: Iterable[Version],
        clue: Callable[[Entry | Version], Hashable],
        fits: Callable[[Entry, Version], bool] = lambda *_: True,
    ) -> None:
        """Give each open entry the first unclaimed document that has the same clue, and fits."""
        if not (entries := self.open(entries)):
            return
        waiting: defaultdict[Hashable, deque[Version]] = defaultdict(deque)
        for document in self.unclaimed(documents):
            waiting[clue(document)].append(document)
        for entry in entries if waiting else ():
            alike = waiting.get(clue(entry), deque())
            for document, _ in zip(alike, range(_MOST_TRIED), strict=False):
                if fits(entry, document):
                    alike.remove(document)
                    self.document_of[entry.id] = document
                    self.claimed.add(document.key)
                    break

    def release(self, entry: Entry) -> None:
        if document := self.document_of.pop(entry.id, None):
            self.claimed.remove(document.key)
