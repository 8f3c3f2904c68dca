"""Keeps a corpus's representations current: found if stored, learned if missing or outgrown."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from evapp import defaults
from evapp.api import PluginError, State, Trait
from evapp.corpus import states
from evapp.corpus.document_rows import DocumentRows
from evapp.corpus.fitted import KIND, FittedRepresentation
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.store import artifacts
from evapp.store.artifacts import Artifact
from evapp.store.database import Unwritable

# Relearning after a fixed share of change keeps the total work linear in the documents added.
_OUTGROWN_SHARE = 0.25
_VARIANTS_KEPT = 3


@dataclass(frozen=True)
class RepresentationInfo:
    """A stored representation."""

    name: str
    options: dict[str, Any]
    documents: int
    """How many it learned from. Later ones are folded in until the corpus outgrows it."""
    created: str

    @classmethod
    def of(cls, artifact: Artifact) -> RepresentationInfo:
        return cls(artifact.name, artifact.options, artifact.documents, artifact.created)


@dataclass(frozen=True)
class LearningContext:
    """Implements `evapp.api.Context`."""

    workspace: Workspace
    seed: int = 0
    outgrown_share: float = _OUTGROWN_SHARE
    """How far behind the corpus what it builds on may be."""

    def progress(self, task: str, done: int, total: int | None = None) -> None:
        self.workspace.monitor.progress(task, done, total)

    def representation(self, name: str | None = None, **options: Any) -> FittedRepresentation:
        return representations_of(self.workspace).get(name, options, self.outgrown_share)


class Representations:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._loaded: dict[int, FittedRepresentation] = {}
        self._unsaved: list[FittedRepresentation] = []  # when the file can't be written
        self._learning: list[str] = []

    def stored(self) -> list[Artifact]:
        return artifacts.every(self._workspace.db, self._workspace.corpus().id, KIND)

    def get(
        self,
        name: str | None = None,
        options: Mapping[str, Any] | None = None,
        outgrown_share: float = _OUTGROWN_SHARE,
    ) -> FittedRepresentation:
        """Options that aren't given are those that a person last indexed it with."""
        name = name or defaults.REPRESENTATION
        chosen = next((a for a in self.stored() if a.name == name and a.chosen), None)
        values = self._workspace.registry.options(
            KIND, name, options, chosen.options if chosen else None
        )
        return self._current(name, values, chosen.seed if chosen else 0, outgrown_share)

    def index(
        self, name: str | None, options: Mapping[str, Any] | None, seed: int
    ) -> FittedRepresentation:
        """Learn it from the corpus as it is, and make these its options from now on."""
        name = name or defaults.REPRESENTATION
        return self.index_with(name, self._workspace.registry.options(KIND, name, options), seed)

    def index_with(self, name: str, values: dict[str, Any], seed: int) -> FittedRepresentation:
        """As `index`, with every option's value as it is stored."""
        workspace = self._workspace
        with workspace.reading_documents() as snapshot:
            fitted = self._current(name, values, seed, outgrown_share=0)
            if Trait.PRETRAINED in fitted.spec.traits and self._model_changed(fitted, snapshot):
                fitted = self._learn(snapshot, states.describe(snapshot, KIND, name, values, seed))
            with workspace.writing():
                rivals = [other.id for other in self.stored() if other.name == name]
                artifacts.choose(workspace.db, fitted.artifact.id, rivals)
            fitted.complete(snapshot)
        return fitted

    def by_id(self, artifact_id: int) -> FittedRepresentation:
        if artifact_id not in self._loaded:
            artifact = artifacts.find(self._workspace.db, artifact_id)
            if artifact is None:
                raise KeyError(artifact_id)
            load = partial(self.load_state, artifact)
            self._loaded[artifact_id] = self._fitted(artifact, load)
        return self._loaded[artifact_id]

    def load_state(self, artifact: Artifact) -> State:
        """Of a representation, or of a model that may hold some."""
        return states.load_state(self._workspace.db, artifact, self.by_id)

    def _fitted(self, artifact: Artifact, load_state: Callable[[], State]) -> FittedRepresentation:
        stored_rows = partial(DocumentRows, self._workspace.db, self._workspace.monitor)
        return FittedRepresentation(artifact, load_state, self._workspace.registry, stored_rows)

    def _current(
        self, name: str, options: dict[str, Any], seed: int, outgrown_share: float
    ) -> FittedRepresentation:
        traits = self._workspace.registry.spec(KIND, name).traits
        if Trait.SPARSE in traits:
            outgrown_share = 0
        with self._workspace.reading() as snapshot:
            stored = [self.by_id(a.id) for a in self.stored() if a.name == name]
            for fitted in self._unsaved + stored:
                artifact = fitted.artifact
                if (artifact.name, artifact.options, artifact.seed) != (name, options, seed):
                    continue
                fixed = Trait.PRETRAINED in traits or not len(snapshot)
                fits = (
                    fixed
                    or changes_since(artifact, snapshot) <= outgrown_share * artifact.documents
                )
                db, registry = self._workspace.db, self._workspace.registry
                if fits and not (artifact.id and states.plugin_change(db, registry, artifact)):
                    return fitted
        with self._workspace.reading_documents() as snapshot:
            artifact = states.describe(snapshot, KIND, name, options, seed)
            return self._learn(snapshot, artifact, outgrown_share)

    def _model_changed(self, fitted: FittedRepresentation, snapshot: Snapshot) -> bool:
        """A pretrained model lives outside the file, where it can be lost or replaced."""
        context = LearningContext(self._workspace, fitted.artifact.seed)
        with self._workspace.registry.blame(KIND, fitted.name):
            state = fitted.plugin.fit(snapshot.view(), context)
            return states.pack(state).outline != states.pack(fitted.state).outline

    def _learn(
        self, snapshot: Snapshot, artifact: Artifact, outgrown_share: float = 0
    ) -> FittedRepresentation:
        workspace, name = self._workspace, artifact.name
        context = LearningContext(workspace, artifact.seed, outgrown_share)
        if name in self._learning:
            raise PluginError(f"The representation {name} needs itself in order to learn.")
        plugin = workspace.registry.create(KIND, name, artifact.options)
        self._learning.append(name)
        try:
            with workspace.registry.blame(KIND, name):
                state = plugin.fit(snapshot.view(), context)
        finally:
            self._learning.pop()
        try:
            with workspace.writing(snapshot.corpus) as corpus:
                saved = states.save(workspace.db, workspace.registry, corpus.id, artifact, state)
                self._retire_for(saved)
        except Unwritable:
            # Searching and exporting must go on in a project that is read-only, or on a full disk.
            self._unsaved.append(self._fitted(artifact, lambda: state))
            return self._unsaved[-1]
        artifact = saved
        self._loaded[artifact.id] = self._fitted(artifact, lambda: state)
        return self._loaded[artifact.id]

    def _retire_for(self, newest: Artifact) -> None:
        """Drop what it replaces, and the oldest variants with other options."""
        db = self._workspace.db
        others = [a for a in self.stored() if a.name == newest.name and a.id != newest.id]
        replaced = [a for a in others if (a.options, a.seed) == (newest.options, newest.seed)]
        spare = [a for a in others if a not in replaced and not a.chosen][_VARIANTS_KEPT - 1 :]
        if any(artifact.chosen for artifact in replaced):
            artifacts.choose(db, newest.id, [])
        artifacts.retire(db, [artifact.id for artifact in replaced + spare])
        for artifact in replaced + spare:
            self._loaded.pop(artifact.id, None)


def changes_since(artifact: Artifact, snapshot: Snapshot) -> int:
    """How many documents have come or gone since it was learned; a replaced one counts once."""
    seen = int(snapshot.serials.searchsorted(artifact.last_serial, "right"))
    return max(len(snapshot), artifact.documents) - seen


def representations_of(workspace: Workspace) -> Representations:
    return workspace.kept("representations", partial(Representations, workspace))
