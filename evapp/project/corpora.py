"""Verbs about a corpus as a whole: its state, its settings and its representations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from evapp.api import NeedsConfirming, NotFound, UsageError
from evapp.corpus.representations import representations_of
from evapp.labels.reviews import takes_several
from evapp.project.base import Verbs
from evapp.store import artifacts, corpora, decisions, documents
from evapp.store.corpora import Corpus, Settings
from evapp.store.database import Database
from evapp.store.labels import Labels

LabelsEach = Literal["one", "several", "auto"]
_MULTI: dict[str, bool | None] = {"one": False, "several": True, "auto": None}


@dataclass(frozen=True)
class Status:
    corpus: str
    documents: int
    labelled: int
    """Reviewed documents, including those to which no label applies."""
    skipped: int
    labels: int
    labels_each: str
    """Either "one" or "several" a document."""
    labels_each_inferred: bool
    language: str
    tokenizer: str
    terms: int


@dataclass(frozen=True)
class Learned:
    """A stored representation."""

    name: str
    options: dict[str, Any]
    documents: int
    """How many it learned from. Later ones are folded in until the corpus outgrows it."""
    created: str


class Corpora(Verbs):
    def exists(self) -> bool:
        """Whether the file and this corpus have been made."""
        return self._workspace.find_corpus() is not None

    def revision(self) -> tuple[int, ...]:
        """A quick value that changes when any process changes the documents, labels or models."""
        corpus = self._workspace.find_corpus()
        if corpus is None:
            return ()
        models = artifacts.every(self._workspace.db, corpus.id, "classifier")
        current = next((model.id for model in models if model.chosen), 0)
        return corpus.id, corpus.revision, corpus.label_revision, len(models), current

    def commits(self) -> int:
        """A quick value that changes whenever anyone else writes to the file; 0 without one."""
        try:
            return self._workspace.db.data_version()
        except NotFound:
            return 0

    def status(self) -> Status:
        with self._workspace.db.reading():
            return _status(self._workspace.db, self._workspace.corpus())

    def corpora(self) -> list[Status]:
        """Every corpus in the file."""
        db = self._workspace.db
        with db.reading():
            return [_status(db, corpus) for corpus in corpora.every(db)]

    def remove_corpus(self, *, force: bool = False) -> None:
        """Remove this corpus for good. One that has labels or notes needs `force`."""
        from evapp.corpus import removal

        db = self._workspace.db
        with self._workspace.writing() as corpus:
            status = _status(db, corpus)
            if not force and (status.labelled or decisions.noted_keys(db, corpus.id)):
                raise NeedsConfirming(
                    f"This would remove {status.documents:,} documents, the labels of "
                    f"{status.labelled:,} and all notes, and can't be undone."
                )
            corpora.delete(db, corpus.id)
        removal.wipe(self._workspace)

    def configure(
        self,
        *,
        language: str | None = None,
        tokenizer: str | None = None,
        tokenizer_options: Mapping[str, Any] | None = None,
        labels_each: LabelsEach | None = None,
    ) -> Status:
        """Change the corpus's settings, making it if need be.

        Another language or tokenizer analyses the documents afresh, and deletes the models.
        """
        from evapp.corpus.reanalysis import reanalyse

        workspace = self._workspace
        corpus = workspace.find_corpus()
        old = corpus.settings if corpus else Settings()
        new = replace(old, language=(language or old.language).lower())
        if tokenizer or tokenizer_options:
            name = tokenizer or old.tokenizer
            base = old.tokenizer_options if name == old.tokenizer else None
            options = workspace.registry.options("tokenizer", name, tokenizer_options, base)
            new = replace(new, tokenizer=name, tokenizer_options=options)
        other_terms = new != old
        if labels_each:
            if labels_each not in _MULTI:
                raise UsageError(f"labels_each is one of {', '.join(_MULTI)}, not '{labels_each}'.")
            new = replace(new, multi=_MULTI[labels_each])

        if corpus is None:
            workspace.create_corpus(new)
        elif other_terms:
            had_models = bool(artifacts.every(workspace.db, corpus.id, "classifier"))
            reanalyse(workspace, new)
            if had_models:
                workspace.monitor.notice("The models knew the old words. Run `evapp train` again.")
        elif new != old:
            with workspace.writing():
                corpora.save_settings(workspace.db, corpus.id, new)
        return self.status()

    def index(
        self, using: str | None = None, options: Mapping[str, Any] | None = None, *, seed: int = 0
    ) -> Learned:
        """Learn a representation now. Its name stands for these options from then on."""
        return _learned(representations_of(self._workspace).index(using, options, seed).artifact)

    def representations(self) -> list[Learned]:
        """The representations that have been learned, the newest first."""
        return list(map(_learned, representations_of(self._workspace).stored()))


def _learned(artifact: artifacts.Artifact) -> Learned:
    return Learned(artifact.name, artifact.options, artifact.documents, artifact.created)


def _status(db: Database, corpus: Corpus) -> Status:
    labels, settings = Labels(db, corpus.id), corpus.settings
    tally = decisions.tally(db, corpus.id, labels)
    return Status(
        corpus=corpus.name,
        documents=documents.count(db, corpus.id),
        labelled=sum(count for each, count in tally if each.state == decisions.REVIEWED),
        skipped=sum(count for each, count in tally if each.state == decisions.SKIPPED),
        labels=len(labels.by_name),
        labels_each="several" if takes_several(settings.multi, tally) else "one",
        labels_each_inferred=settings.multi is None,
        language=settings.language,
        tokenizer=settings.tokenizer,
        terms=corpus.terms,
    )
