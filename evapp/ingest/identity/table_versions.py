"""Tells which stored documents the rows of a file are, when the file has changed.

Texts and facts are believed before ids, which may be row numbers. What isn't evident is left
unpaired, so that both documents are kept.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise

from evapp.corpus.resemblance import Comparison, Facts, facts_of, is_edit
from evapp.ingest.identity.doubts import Candidates, FileDoubts
from evapp.ingest.identity.entries import Entry, is_content_id, is_set_aside_id
from evapp.ingest.identity.pairs import Pairs
from evapp.store.documents import Version

_NEIGHBOURS_COMPARED = 4
_CLASHES_SAMPLED = 200
# With fewer, the same texts under all-new ids may well be new records.
_FEWEST_RENAMED_TOGETHER = 3


class TableVersion:
    """One file's doubtful rows. Make one for each file before pairing any."""

    def __init__(self, file: FileDoubts, stored: Candidates, pairs: Pairs, update: bool) -> None:
        self._file, self._stored, self._pairs, self._update = file, stored, pairs, update
        entries = file.entries
        self._with_ids = [entry for entry in entries if entry.record.id is not None]
        self._without_ids = [entry for entry in entries if entry.record.id is None]
        self._known_ids = [(e, stored.by_id[e.id]) for e in self._with_ids if e.id in stored.by_id]
        self._holders = [holder for _, holder in self._known_ids]
        self._row_numbers = {
            name
            for name in entries[0].record.fields
            if self._counts_rows(entries, (str(e.record.fields.get(name)) for e in entries))
        }
        self._fingerprints: dict[str | None, int] = {}
        self._tallies: dict[tuple[str, ...], Counter[Hashable]] = {}
        self._own = stored.from_sources([file.path] if file.path else [])
        self._earlier_files = self._find_earlier_files()
        self._earlier = self._own + stored.from_sources(self._earlier_files)
        """The documents of this file, and of those that it is a later version of."""
        self._renumbered = self._is_renumbered()
        self._unnamed = entries if self._renumbered else self._without_ids
        """The entries whose ids say nothing of who they are."""

    def pair_own_unchanged(self) -> None:
        if not self._renumbered:
            self._pair_by_id_and_content()
        # In order, so that rows which are exactly alike keep their own labels as they shift.
        unnamed = sorted(self._unnamed, key=_counting_order)
        self._pairs.join(unnamed, sorted(self._own, key=_counting_order), self._content)

    def pair_unchanged(self) -> None:
        unnamed = sorted(self._pairs.open(self._unnamed), key=_counting_order)
        self._pairs.join(
            unnamed, sorted(self._earlier, key=_counting_order), self._content, self._fits
        )
        self._pair_by_id_and_content()
        set_aside = [document for document in self._earlier if is_set_aside_id(document.id)]
        self._pairs.join(self._with_ids, set_aside, self._content)
        self._pairs.join(self._without_ids, self._named_by_text, self._content, self._fits)

    def pair_changed(self) -> None:
        join, unnamed, earlier = self._pairs.join, self._unnamed, self._earlier
        unchanged = (
            self._file.records - self._file.added - len(self._pairs.open(self._file.entries))
        )
        self._mostly_unchanged = 0 < 2 * unchanged >= min(self._file.records, len(earlier))
        ids_hold = self._update or (not self._renumbered and self._ids_hold())
        if ids_hold:
            join(self._with_ids, self._holders, lambda x: (x.id, x.digest), self._id_is_enough)
        join(unnamed, self._own, lambda x: x.digest, self._facts_agree)
        if self._mostly_unchanged:
            join(unnamed, earlier, lambda x: x.digest, self._is_updated)
        if self._update:
            join(self._without_ids, self._own + self._named_by_text, lambda x: x.digest)
        if ids_hold or (self._renumbered and self._mostly_unchanged):
            fits = self._is_edited if ids_hold else self._is_only_edited
            join(self._with_ids, filter(self.owns, self._holders), lambda x: x.id, fits)
        if self._mostly_unchanged:
            owned = list(filter(self.owns, earlier))
            join(unnamed, owned, self._all_facts, self._is_edited_with_its_facts)
            join(unnamed, owned, self._row_before, self._is_only_edited)

    def owns(self, document: Version) -> bool:
        """Whether this file may change a document's text, or take its id."""
        source = document.source
        if self._update or (source and source == self._file.path):
            return True
        return source in self._earlier_files and (self._renumbered or self._stored.may_lack(source))

    def _pair_by_id_and_content(self) -> None:
        self._pairs.join(self._with_ids, self._holders, lambda x: (x.id, self._content(x)))

    def _find_earlier_files(self) -> set[str | None]:
        """The other sources whose records are here: most of them, or any if they have left it."""
        stored, contents = self._stored, set(map(self._content, self._with_known_texts))
        shared = self._file.settled + Counter(
            each.source for each in self._same_texts if self._content(each) in contents
        )
        return {
            source
            for source, count in shared.items()
            if not (source and source == self._file.path) and not stored.is_skipped(source)
            if stored.may_lack(source) or (count > 1 and 2 * count > stored.size_of(source))
        }

    def _is_renumbered(self) -> bool:
        """Whether the ids have been dealt out afresh."""
        by_id, named = self._stored.by_id, {entry.id: entry for entry in self._with_ids}
        loose = [
            document
            for document in self._pairs.unclaimed(self._earlier if named else ())
            if document.id not in named or not self._same(named[document.id], document)
        ]
        texts = {document.digest for document in loose}
        changed = [
            e for e in self._with_ids if e.digest in texts and not self._same(e, by_id.get(e.id))
        ]
        shifted = [e for e in changed if e.id not in by_id or by_id[e.id].digest != e.digest]
        moved = {entry.digest for entry in shifted}
        if any(entry.id in by_id for entry in shifted) or any(
            each.digest in moved and each.id in named and named[each.id].digest != each.digest
            for each in loose
        ):
            return True
        if len(moved) >= _FEWEST_RENAMED_TOGETHER and 2 * len(shifted) > self._file.records:
            return True
        # Among rows with one text, only the look of the ids tells a shift from an update.
        contents = set(map(self._content, loose if changed else ()))
        return any(self._content(entry) in contents for entry in changed) and self._counts_rows(
            self._with_ids, (re.sub(r".*\D", "", entry.id) for entry in self._with_ids)
        )

    def _ids_hold(self) -> bool:
        """Not if most ids that were known now have unrelated texts, as in next week's export."""
        clashes = [
            (entry, holder) for entry, holder in self._known_ids if entry.digest != holder.digest
        ]
        sample = clashes[:: len(clashes) // _CLASHES_SAMPLED + 1]
        unrelated = sum(not self._is_edited(*clash) for clash in sample) / max(len(sample), 1)
        return 2 * unrelated * len(clashes) <= self._file.settled.total() + len(self._known_ids)

    def _fits(self, entry: Entry, document: Version) -> bool:
        """With no id to go by, another file's labels are among the facts that must agree."""
        labels = entry.record.labels
        if labels is None or entry.record.id is not None or document.source is None:
            return True
        if document.source in self._earlier_files:
            return True
        return self._stored.file_labels.get(document.key, set(labels)) == set(labels)

    def _id_is_enough(self, entry: Entry, document: Version) -> bool:
        proven = self._update or self._texts_under_their_ids > 1
        return proven or not self._compare(entry, document).mostly_differ

    def _is_updated(self, entry: Entry, document: Version) -> bool:
        """The same text is the same record if the facts that single it out are unchanged."""
        same, different = self._compare(entry, document)
        if not different or self._singles_out(document, same):
            return True
        is_status = len(different) == 1 and not self._singles_out(document, different)
        return is_status and self._texts[document.digest] == 1

    def _is_edited(self, entry: Entry, document: Version) -> bool:
        others = (text for key, text in self._neighbours if key != document.digest)
        return self._id_is_enough(entry, document) and is_edit(
            self._stored.text(document), entry.whole, others
        )

    def _is_only_edited(self, entry: Entry, document: Version) -> bool:
        """Standing in its place is too little to go by, if the facts have changed as well."""
        return self._facts_agree(entry, document) and self._is_edited(entry, document)

    def _facts_agree(self, entry: Entry, document: Version) -> bool:
        return not self._compare(entry, document).different

    def _is_edited_with_its_facts(self, entry: Entry, document: Version) -> bool:
        names = tuple(sorted(self._facts(document.fields)))
        return self._singles_out(document, names) and self._is_edited(entry, document)

    def _singles_out(self, document: Version, names: tuple[str, ...]) -> bool:
        def values(facts: Facts) -> tuple[str | None, ...]:
            return tuple(map(facts.get, names))

        if names not in self._tallies:
            self._tallies[names] = Counter(values(self._facts(d.fields)) for d in self._earlier)
        return bool(names) and self._tallies[names][values(self._facts(document.fields))] == 1

    def _compare(self, entry: Entry, document: Version) -> Comparison:
        return Comparison.of(self._facts(entry.fields), self._facts(document.fields))

    def _same(self, entry: Entry, document: Version | None) -> bool:
        if document is None or document.digest != entry.digest:
            return False
        return self._all_facts(entry) == self._all_facts(document)

    def _content(self, item: Entry | Version) -> Hashable:
        return item.digest, self._all_facts(item)

    def _all_facts(self, item: Entry | Version) -> int:
        if item.fields not in self._fingerprints:
            self._fingerprints[item.fields] = hash(frozenset(self._facts(item.fields).items()))
        return self._fingerprints[item.fields]

    def _facts(self, fields: str | None) -> Facts:
        return facts_of(fields, self._row_numbers)

    def _row_before(self, item: Entry | Version) -> int | None:
        if isinstance(item, Entry):
            return self._file.places[item.id].after
        return self._texts_before.get(item.key)

    def _counts_rows(self, entries: Sequence[Entry], values: Iterable[str]) -> bool:
        """Whether the entries' values are just their places in the file, from 0, 1 or 2."""
        firsts = set()
        for entry, value in zip(entries, values, strict=True):
            if not value.isdecimal() or len(value) > 9:
                return False
            firsts.add(int(value) - self._file.places[entry.id].row)
        return len(entries) > 1 and len(firsts) == 1 and firsts <= {0, 1, 2}

    @cached_property
    def _same_texts(self) -> list[Version]:
        digests = dict.fromkeys(entry.digest for entry in self._file.entries)
        return [each for digest in digests for each in self._stored.by_digest.get(digest, ())]

    @cached_property
    def _with_known_texts(self) -> list[Entry]:
        return [entry for entry in self._file.entries if entry.digest in self._stored.by_digest]

    @cached_property
    def _named_by_text(self) -> list[Version]:
        """Documents of any file that came without an id, as these rows do."""
        skipped = self._stored.is_skipped
        return [d for d in self._same_texts if is_content_id(d.id) and not skipped(d.source)]

    @cached_property
    def _texts_under_their_ids(self) -> int:
        kept = {entry.digest for entry, holder in self._known_ids if entry.digest == holder.digest}
        return (
            0 if self._renumbered or not self._with_ids else self._file.settled.total() + len(kept)
        )

    @cached_property
    def _texts(self) -> Counter[int]:
        return Counter(document.digest for document in self._earlier)

    @cached_property
    def _texts_before(self) -> dict[int, int]:
        return {later.key: before.digest for before, later in pairwise(self._earlier)}

    @cached_property
    def _neighbours(self) -> list[tuple[int, str]]:
        distinct = {document.digest: document for document in self._earlier or self._holders}
        some = islice(distinct.values(), _NEIGHBOURS_COMPARED + 1)
        return [(document.digest, self._stored.text(document)) for document in some]


def _counting_order(item: Entry | Version) -> tuple[int, str]:
    return len(item.id), item.id
