"""Rebuilds a corpus's vocabulary and index from its documents."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from evapp.corpus.analysis import analysis_pool, make_analyser, require_tokenizer
from evapp.corpus.index import Indexer, batches, one_ahead
from evapp.corpus.workspace import Workspace
from evapp.store import corpora, documents
from evapp.store.corpora import Settings
from evapp.store.database import Database

_READ_AT_ONCE = 500


def reanalyse(workspace: Workspace, settings: Settings, *, keep_terms: bool = False) -> None:
    """All or nothing. Unless term ids are kept, the representations and models go."""
    require_tokenizer(settings)
    db, analyser = workspace.db, make_analyser(settings)
    settings = replace(settings, sorted_terms=settings.sorted_terms or not keep_terms)
    with workspace.writing() as corpus:
        corpora.save_settings(db, corpus.id, replace(settings, analyser_version=analyser.version))
        corpora.forget_index(db, corpus.id)
        if not keep_terms:
            corpora.forget_terms(db, corpus.id)
        keys, done = documents.every_key(db, corpus.id), 0
        indexer = Indexer(db, corpus.id, analyser)
        with analysis_pool(settings, analyser) as pool:
            started = (
                ([key for key, _ in batch], pool.submit([text for _, text in batch]))
                for batch in batches(_texts(db, keys), lambda pair: len(pair[1]))
            )
            for batch_keys, analysed in one_ahead(started):
                serials = corpora.take_serials(db, corpus.id, len(batch_keys))
                with indexer.appending(batch_keys, serials, analysed()):
                    documents.renumber(db, batch_keys, serials)
                done += len(batch_keys)
                workspace.monitor.progress("Analysing documents", done, len(keys))


def _texts(db: Database, keys: list[int]) -> Iterator[tuple[int, str]]:
    for start in range(0, len(keys), _READ_AT_ONCE):
        some = keys[start : start + _READ_AT_ONCE]
        yield from zip(some, documents.texts(db, some), strict=True)
