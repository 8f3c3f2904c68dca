"""Keeps what filters derive from all the documents: in memory, and in the file if it is large."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import orjson

from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.store import caches

Arrays: TypeAlias = dict[str, np.ndarray]

WORTH_SAVING = 20_000  # fewer documents than this are read again in a blink


def cached(
    workspace: Workspace, snapshot: Snapshot, name: str, make: Callable[[], Arrays]
) -> Arrays:
    def load() -> Arrays:
        if len(snapshot) < WORTH_SAVING:
            return make()
        arrays = caches.load(workspace.db, snapshot.corpus, name)
        if arrays is None:
            arrays = make()
            caches.save(workspace.db, snapshot.corpus, name, arrays)
        return arrays

    return snapshot.kept(f"cached {name}", load)


def pack_texts(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer(orjson.dumps(texts), np.uint8)


def unpack_texts(packed: np.ndarray) -> list[str]:
    return orjson.loads(packed.data)
