"""Pairs the records that `add` is in doubt about with stored documents, each at most once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from evapp.ingest.identity.entries import Entry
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
        # The first to be tried comes last, where it is quickest to take out.
        waiting: defaultdict[Hashable, list[Version]] = defaultdict(list)
        for document in reversed(self.unclaimed(documents)):
            waiting[clue(document)].append(document)
        for entry in entries if waiting else ():
            alike = waiting.get(clue(entry), [])
            for place in range(len(alike))[: -_MOST_TRIED - 1 : -1]:
                if fits(entry, alike[place]):
                    document = self.document_of[entry.id] = alike.pop(place)
                    self.claimed.add(document.key)
                    break

    def release(self, entry: Entry) -> None:
        if document := self.document_of.pop(entry.id, None):
            self.claimed.remove(document.key)
