"""Exports a model to a file of its own."""

from __future__ import annotations

import os
import tempfile
from contextlib import closing
from pathlib import Path

from evapp.api import EvappError
from evapp.engine.outputs import check_output
from evapp.engine.reanalysis import reanalyse
from evapp.engine.sharing import as_file
from evapp.engine.workspace import Workspace
from evapp.learning.training import train
from evapp.prediction import models
from evapp.store import artifacts, documents
from evapp.store.artifacts import Artifact
from evapp.store.backup import write_backup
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
    labels = models.load(workspace, model).scorer.labels.tolist()
    has_documents = documents.count(workspace.db, workspace.corpus().id)
    examples = models.decisions_seen(workspace, model)[0] if has_documents else None
    return as_file(workspace, model, examples, labels)


def _content_renumbered(workspace: Workspace, model: Artifact) -> bytes:
    """A state knows terms by their numbers, so only training again can give them others."""
    workspace.monitor.notice(
        "This corpus numbers its words in the order of its texts, which a model would give away. "
        "So the exported model is trained afresh, by the same method, on the labels as they are."
    )
    indexed = [each for each in workspace.representations.stored() if each.chosen]
    needed = {each.name for each in artifacts.with_needs(workspace.db, model)}
    with tempfile.TemporaryDirectory() as folder:
        write_backup(workspace.db, copy := Path(folder, "project"), workspace.monitor)
        with closing(Workspace(copy, workspace.corpus_name, workspace.monitor)) as scratch:
            reanalyse(scratch, scratch.corpus().settings)
            for each in reversed(indexed):
                if each.name in needed:
                    scratch.representations.index_with(each.name, each.options, each.seed)
            return _content(scratch, train(scratch, models.recipe_of(model)))
