"""Saves and loads artifacts: a representation's or a model's description, and its state."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evapp.api import EvappError, State
from evapp.corpus import states
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.store import artifacts
from evapp.store.arrays import Damaged
from evapp.store.artifacts import Artifact
from evapp.store.database import Database


def describe(
    snapshot: Snapshot, kind: str, name: str, options: dict[str, Any], seed: int
) -> Artifact:
    """The description of something that is learned from this snapshot."""
    corpus = snapshot.corpus
    return Artifact(kind, name, options, seed, corpus.terms, len(snapshot), corpus.last_serial)


def save(workspace: Workspace, snapshot: Snapshot, artifact: Artifact, state: State) -> Artifact:
    """Returns the artifact with its id. Representations in the state are kept while it is."""
    with workspace.registry.blame(artifact.kind, artifact.name):
        packed = states.pack(state)
    db = workspace.db
    version = workspace.registry.component(artifact.kind, artifact.name).version
    artifact = replace(artifact, info=artifact.info | {"version": version})
    with workspace.writing(snapshot.corpus) as corpus:
        if any(artifacts.find(db, needed) is None for needed in packed.needs):
            raise EvappError("A representation was learned afresh meanwhile. Run this again.")
        saved = artifacts.save(db, corpus.id, artifact, packed.outline, packed.arrays, packed.needs)
    return replace(artifact, id=saved)


def plugin_change(workspace: Workspace, artifact: Artifact) -> str | None:
    """Names a plugin that has changed since it learned this, or something that this needs."""
    registry = workspace.registry
    for each in artifacts.with_needs(workspace.db, artifact):
        if registry.has(each.kind, each.name):
            now = registry.component(each.kind, each.name)
            # Where none was recorded, a representation is cheap to doubt; a model is not.
            unrecorded = "" if each is artifact and each.kind != "classifier" else now.version
            if (then := each.info.get("version", unrecorded)) != now.version:
                return f"version {then} of the plugin {now.plugin}, which is now {now.version}"
    return None


def load_state(db: Database, artifact: Artifact, fitted: Callable[[int], Any]) -> State:
    """Raises `Damaged` if it isn't as it was saved. `fitted` gives a representation by its id."""
    with db.reading():
        outline, stored = artifacts.state(db, artifact.id)
        if outline is None:
            raise EvappError(f"The {artifact.kind} {artifact.name} was deleted. Run this again.")
        arrays = {name: array.read(verify=True) for name, array in stored.items()}
        try:
            return states.unpack(outline, arrays, fitted)
        except (ValueError, KeyError, TypeError) as error:
            raise Damaged(db) from error
