"""Random sequences of operations, against a model of the project that is simple enough to trust."""

import copy
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import evapp

WORDS = ["apple", "brick", "cloud", "利率"]
IDS = st.sampled_from("abcde")
NAMES = st.sampled_from(["x", "y", "z, z"])
TEXTS = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)


class ProjectModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = evapp.open(Path(self.folder.name, "p.db"))
        self.texts = {}
        self.labels = {}
        self.earlier, self.later = [], []

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def step_to(self, labels):
        self.earlier.append(copy.deepcopy(self.labels))
        self.labels, self.later = labels, []

    def names(self):
        return {label.name for label in self.project.labels()}

    @initialize()
    def start(self):
        self.add_or_replace({"a": "apple", "b": "brick"})

    @rule(texts=st.dictionaries(IDS, TEXTS, min_size=1))
    def add_or_replace(self, texts):
        # Each is an edit of any other with its id: test_identity.py has the rest.
        texts = {id: f"{id * 80} {text}" for id, text in texts.items()}
        records = [{"id": id, "text": text} for id, text in texts.items()]
        self.project.add(records, update=True, index=False)
        self.texts |= texts

    @precondition(lambda self: len(self.texts) > 1)
    @rule(data=st.data())
    def remove(self, data):
        id = data.draw(st.sampled_from(sorted(self.texts)))
        self.project.remove(id, force=True)
        del self.texts[id]
        for labels in [self.labels, *self.earlier, *self.later]:
            labels.pop(id, None)

    @rule(data=st.data(), names=st.sets(NAMES, max_size=2))
    def label(self, data, names):
        ids = data.draw(st.sets(st.sampled_from(sorted(self.texts)), min_size=1))
        self.project.label(sorted(ids), sorted(names))
        if (labels := self.labels | dict.fromkeys(ids, names)) != self.labels:
            self.step_to(labels)

    @rule(old=NAMES, new=NAMES)
    def merge_or_rename(self, old, new):
        if old == new or old not in self.names():
            return
        change = self.project.merge_labels if new in self.names() else self.project.rename_label
        change(old, new)
        self.step_to({id: {new if n == old else n for n in has} for id, has in self.labels.items()})

    @rule(name=NAMES)
    def delete(self, name):
        if name in self.names():
            self.project.delete_label(name)
            self.step_to({id: has - {name} for id, has in self.labels.items() if has != {name}})

    @rule()
    def undo(self):
        assert (self.project.undo() is not None) == bool(self.earlier)
        if self.earlier:
            self.later.append(self.labels)
            self.labels = self.earlier.pop()

    @rule()
    def redo(self):
        assert (self.project.redo() is not None) == bool(self.later)
        if self.later:
            self.earlier.append(self.labels)
            self.labels = self.later.pop()

    @rule()
    def reopen(self):
        self.project.close()
        self.project = evapp.open(self.project.path)

    @invariant()
    def documents_and_labels_agree(self):
        shown = list(map(self.project.show, self.texts))
        assert {each.id: each.text for each in shown} == self.texts
        assert {d.id: set(d.labels) for d in shown if d.state == "reviewed"} == self.labels
        status = self.project.status()
        assert (status.documents, status.labelled) == (len(self.texts), len(self.labels))

    @invariant()
    def search_finds_exactly_the_holders(self):
        for word in WORDS:
            hits = {hit.id for hit in self.project.search(word, mode="keyword")}
            assert hits == {id for id, text in self.texts.items() if word in text}


TestProjectModel = ProjectModel.TestCase
TestProjectModel.settings = settings(max_examples=25, stateful_step_count=30)
