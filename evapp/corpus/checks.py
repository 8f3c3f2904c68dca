"""Verifies a project file, and rebuilds what can be derived from its documents."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np

from evapp.api import Monitor, PluginError, StorageError, UsageError
from evapp.corpus.analysis import make_analyser, require_tokenizer
from evapp.corpus.representations import representations_of
from evapp.corpus.settings import reanalyse
from evapp.corpus.workspace import Workspace
from evapp.store import artifacts, corpora, maintenance, segments
from evapp.store.arrays import Damaged
from evapp.store.corpora import Corpus
from evapp.store.database import Database


def check(db: Database, monitor: Monitor) -> list[str]:
    """Returns what was mended, in every corpus."""
    monitor.progress("Checking the file", 0)
    maintenance.require_sound(db)
    mended = []
    for corpus in corpora.every(db):
        with closing(Workspace(db.path, corpus.name, monitor)) as workspace:
            mended += [f"{corpus.name}: {repair}" for repair in _mend_corpus(workspace)]
    if db.value("PRAGMA freelist_count") and not db.read_only:
        with suppress(StorageError):
            maintenance.wipe(db)  # in case a removal was cut short
    return mended


def _mend_corpus(workspace: Workspace) -> Iterator[str]:
    """Yields a sentence for each thing that was wrong."""
    db = workspace.db
    with db.reading():
        corpus = workspace.corpus()
        words_whole = maintenance.vocabulary_is_whole(db, corpus)
        index_whole = words_whole and _index_is_whole(workspace, corpus)
        if index_whole:
            known = np.array(maintenance.terms(db, corpus), np.int64)
            used = (segment.terms for segment in segments.every(db, corpus.id))
            words_whole = all(np.isin(terms, known).all() for terms in used)
    if not words_whole:
        reanalyse(workspace, corpus.settings)
        yield "The vocabulary was damaged, and has been rebuilt. Run `evapp train` for a new model."
    elif not index_whole:
        reanalyse(workspace, corpus.settings, keep_terms=True)
        yield "The search index was damaged, and has been rebuilt."
    elif _analyser_changed(corpus):
        reanalyse(workspace, corpus.settings, keep_terms=True)
        yield "The stemmer or tokenizer has been upgraded, so the search index has been rebuilt."

    stored = artifacts.every_id(db, corpus.id)
    for done, artifact in enumerate(stored):
        workspace.monitor.progress("Checking what was learned", done, len(stored))
        yield from _mend_artifact(workspace, artifact)


def _analyser_changed(corpus: Corpus) -> bool:
    try:
        require_tokenizer(corpus.settings)
        return make_analyser(corpus.settings).version != corpus.settings.analyser_version
    except (PluginError, UsageError):
        return False  # without its tokenizer, the index that we have is the best there is


def _index_is_whole(workspace: Workspace, corpus: Corpus) -> bool:
    indexed = [np.zeros((0, 2), np.int64)]
    try:
        every = segments.every(workspace.db, corpus.id)
        for done, segment in enumerate(every):
            workspace.monitor.progress("Checking the index", done, len(every))
            segment.verify()
            pairs = np.column_stack([segment.read("serials"), segment.read("keys")])
            indexed.append(pairs[pairs[:, 1] > 0])
    except Damaged:
        return False
    stored = np.array(maintenance.serials_and_keys(workspace.db, corpus), np.int64).reshape(-1, 2)
    return np.array_equal(np.concatenate(indexed), stored)


def _mend_artifact(workspace: Workspace, artifact: int) -> Iterator[str]:
    db = workspace.db
    with db.reading():
        about = maintenance.name_of_artifact(db, artifact)
        if about is None:
            return
        state_whole = _state_is_whole(workspace, artifact)
        rows_whole = state_whole and _rows_are_whole(db, artifact)
    if not state_whole:
        with db.writing():
            artifacts.delete(db, artifact)
        yield (
            f"The {about} was damaged, and has been deleted with any model that used it. "
            "Run `evapp train` if you need one again."
        )
    elif not rows_whole:
        with db.writing():
            artifacts.delete_blocks(db, artifact)
        yield f"The stored results of the {about} were damaged. They will be made afresh."


def _state_is_whole(workspace: Workspace, artifact: int) -> bool:
    try:
        found = artifacts.find(workspace.db, artifact)
        assert found is not None
        representations_of(workspace).load_state(found)
    except Damaged:
        return False
    return True


def _rows_are_whole(db: Database, artifact: int) -> bool:
    try:
        for block in artifacts.blocks(db, artifact):
            block.verify(("serials", "rows"))
    except Damaged:
        return False
    return True
