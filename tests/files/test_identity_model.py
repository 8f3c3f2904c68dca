"""However files are edited, sorted and renamed, labels stay with their texts and no record goes."""

import csv
import itertools
import random
import string
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import evapp

PLACE = st.integers(0, 9)
LABEL = st.sampled_from("xyz")


@dataclass(frozen=True)
class Item:
    """A record. `origin` is the same for all of its edits, and no file ever shows it."""

    origin: int
    text: str
    customer: str


class Files(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name, "docs")
        self.folder.mkdir()
        self.project = evapp.open(self.folder / "project.db")
        self.chance, self.numbers = random.Random(0), itertools.count()
        self.origins = {}
        self.added = set()
        self.labels, self.earlier = [], []
        """The labels that there should be, each as an origin and a name."""

    def teardown(self):
        self.project.close()
        self.temporary.cleanup()

    def word(self):
        return "".join(self.chance.choices(string.ascii_lowercase, k=6))

    def known(self, item):
        self.origins[item.text, item.customer] = item.origin
        return item

    def new(self, text=None):
        text = text or " ".join(self.word() for _ in range(6))
        return self.known(Item(next(self.numbers), text, self.word() * self.has_facts))

    def documents(self):
        return self.project.documents(limit=1000).documents

    def origin(self, document):
        return self.origins[document.text, document.fields.get("customer", "")]

    def current_labels(self):
        return sorted((self.origin(d), *d.labels) for d in self.documents() if d.labels)

    def step(self, document, label):
        self.earlier.append(self.labels)
        self.labels = [*self.labels, (self.origin(document), label)]
        if document.labels:
            self.labels.remove((self.origin(document), *document.labels))

    @initialize(
        layout=st.sampled_from(["row numbers", "own ids", "no ids", "files"]), facts=st.booleans()
    )
    def start(self, layout, facts):
        self.layout, self.has_facts = layout, facts and layout != "files"
        self.items, self.name, self.labels = [self.new() for _ in range(4)], "export", []
        self.add()

    @rule(place=PLACE)
    def insert(self, place):
        self.items.insert(place, self.new())

    @precondition(lambda self: self.has_facts)
    @rule(place=PLACE, like=PLACE)
    def insert_the_same_words_from_another_customer(self, place, like):
        self.items.insert(place, self.new(self.items[like % len(self.items)].text))

    @precondition(lambda self: len(self.items) > 1)
    @rule(place=PLACE)
    def delete(self, place):
        del self.items[place % len(self.items)]

    @rule(place=PLACE)
    def edit(self, place):
        item = self.items[place % len(self.items)]
        edited = replace(item, text=f"{item.text} {self.word()}")
        self.items[place % len(self.items)] = self.known(edited)

    @rule()
    def sort(self):
        self.chance.shuffle(self.items)

    @rule()
    def export_another_week(self):
        self.items = [self.new() for _ in self.items]

    @rule()
    def rename(self):
        self.name = self.word()

    @rule()
    def add(self):
        if self.looks_like_a_correction():
            return
        for path in [*self.folder.glob("*.csv"), *self.folder.glob("*.txt")]:
            path.unlink()
        if self.layout == "files":
            for place, item in enumerate(self.items):
                (self.folder / f"{self.name}{place}.txt").write_text(item.text)
        else:
            with (self.folder / f"{self.name}.csv").open("w") as file:
                rows = csv.writer(file)
                rows.writerow(["id", "text", "customer"])
                for place, item in enumerate(self.items):
                    id = {"row numbers": place, "own ids": f"T-{500 + item.origin}"}.get(
                        self.layout
                    )
                    rows.writerow([id, item.text, item.customer])
        # Named, since a file written twice within a tick of the clock would pass for unchanged.
        paths = sorted(path for path in self.folder.iterdir() if path.suffix in (".csv", ".txt"))
        report = self.project.add(paths, index=False)
        assert report.accepted + len(report.left_out) == len(self.items)
        left_out = {problem.line - 2 for problem in report.left_out}
        stored = [(d.text, d.fields.get("customer", "")) for d in self.documents()]
        for place, item in enumerate(self.items):
            if place not in left_out:
                assert stored.count((item.text, item.customer)) == 1
                # A file is its document: what was written over is kept only if it was labelled.
                self.added.update([] if self.layout == "files" else [item.origin])

    def looks_like_a_correction(self):
        """A row has gone, and one with its text has its number: no one could tell them apart."""
        rows = {(str(place), item.text) for place, item in enumerate(self.items)}
        present = {item.origin for item in self.items}
        return any(
            (document.id, document.text) in rows and self.origin(document) not in present
            for document in (self.documents() if self.project.exists() else [])
        )

    @rule(place=PLACE, label=LABEL)
    def label(self, place, label):
        document = (found := self.documents())[place % len(found)]
        if self.project.label(document.id, label):
            self.step(document, label)

    @rule(place=PLACE, stale_id=PLACE, label=LABEL)
    def import_a_label_under_any_id(self, place, stale_id, label):
        found = self.documents()
        document, id = found[place % len(found)], found[stale_id % len(found)].id
        if sum(other.text == document.text for other in found) > 1:
            id = document.id
        if self.project.import_labels([{"id": id, "text": document.text, "label": label}]).changed:
            assert not document.labels
            self.step(document, label)

    @rule()
    def undo(self):
        if self.project.undo():
            self.labels = self.earlier.pop()

    @invariant()
    def labels_are_on_the_texts_that_got_them_and_no_record_is_lost(self):
        assert self.current_labels() == sorted(self.labels)
        assert self.added <= set(map(self.origin, self.documents()))


TestFiles = Files.TestCase
TestFiles.settings = settings(max_examples=60, stateful_step_count=30)
