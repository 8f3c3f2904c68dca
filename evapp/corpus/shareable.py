"""Writes what was learned to a file that can be given away: it has no document's text in it."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from evapp.corpus.snapshot import Snapshot
from evapp.corpus.workspace import Workspace
from evapp.store import documents
from evapp.store.artifacts import Artifact
from evapp.store.portable import copy_artifact


def as_file(
    workspace: Workspace, artifact: Artifact, examples: np.ndarray | None, labels: Iterable[int]
) -> bytes:
    """`examples` has the keys of the documents that trained it: by default, all of them."""
    with workspace.reading() as snapshot, tempfile.TemporaryDirectory() as folder:
        keys = snapshot.keys if examples is None else examples
        rows = snapshot.rows_of_keys(keys)
        words = _shared_words(workspace, snapshot, artifact, np.sort(rows[rows >= 0]))
        copy_artifact(snapshot.db, artifact.id, words, labels, path := Path(folder, "copy"))
        return path.read_bytes()


def _shared_words(
    workspace: Workspace, snapshot: Snapshot, artifact: Artifact, examples: np.ndarray
) -> Iterator[tuple[str, str, int]]:
    """The terms of the examples and those that two other texts have, with one word for each."""
    vocabulary = snapshot.vocabulary
    holders = np.zeros(len(vocabulary), np.int64)
    digests = documents.digests(snapshot.db, snapshot.keys.tolist())
    for view in snapshot.view(np.sort(np.unique(digests, return_index=True)[1])).blocks():
        holders += np.bincount(view.counts.indices, minlength=len(holders))
    # A file that was shared before has no documents, and only such words.
    shared = (holders > 1) | (not len(snapshot))
    taught: set[str] = set()
    with workspace.analysis_pool(snapshot.corpus) as pool:
        for view in snapshot.view(examples).blocks():
            shared[view.tokens.ids] = True
            taught.update(pool.analyse(view.texts).words)
    for term in np.flatnonzero(shared[: artifact.terms]).tolist():
        if stem := vocabulary.terms[term]:
            forms = vocabulary.forms[term]
            yield stem, next((word for word in forms if word in taught), min(forms, key=len)), term
