"""Exports a model to a file of its own."""

from __future__ import annotations

import os
import tempfile
from contextlib import closing
from pathlib import Path

from evapp.api import EvappError
from evapp.corpus.outputs import check_output
from evapp.corpus.reanalysis import reanalyse
from evapp.corpus.representations import representations_of
from evapp.corpus.shareable import as_file
from evapp.corpus.workspace import Workspace
from evapp.models import catalogue
from evapp.models.training import train
from evapp.store import artifacts, documents
from evapp.store.artifacts import Artifact
from evapp.store.drafts import replacing


def export_model(workspace: Workspace, model: Artifact, path: Path) -> None:
    if os.path.lexists(path):
        raise EvappError(f"{path} is already there. Remove it, or choose another name.")
    check_output(workspace, path)
    corpus = workspace.corpus()
    if corpus.settings.sorted_terms or not documents.count(workspace.db, corpus.id):
        content = _content(workspace, model)
    else:
        content = _content_renumbered(workspace, model)
    with replacing(path, like=workspace.path) as stream:
        stream.write(content)


def _content(workspace: Workspace, model: Artifact) -> bytes:
    labels = catalogue.load(workspace, model).scorer.labels.tolist()
    has_documents = documents.count(workspace.db, workspace.corpus().id)
    examples = catalogue.decisions_seen(workspace, model)[0] if has_documents else None
    return as_file(workspace, model, examples, labels)


def _content_renumbered(workspace: Workspace, model: Artifact) -> bytes:
    """A state knows terms by their numbers, so only training again can give them others."""
    workspace.monitor.notice(
        "This corpus numbers its words in the order of its texts, which a model would give away. "
        "So the exported model is trained afresh, by the same method, on the labels as they are."
    )
    indexed = [each for each in representations_of(workspace).stored() if each.chosen]
    needed = {each.name for each in artifacts.with_needs(workspace.db, model)}
    with tempfile.TemporaryDirectory() as folder:
        workspace.db.copy_to(copy := Path(folder, "project"), workspace.monitor)
        with closing(Workspace(copy, workspace.corpus_name, workspace.monitor)) as scratch:
            reanalyse(scratch, scratch.corpus().settings)
            for each in reversed(indexed):
                if each.name in needed:
                    representations_of(scratch).index_with(each.name, each.options, each.seed)
            return _content(scratch, train(scratch, catalogue.recipe_of(model)))
