"""Verbs that bring documents in."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evapp.corpus.representations import representations_of
from evapp.project.base import Verbs

if TYPE_CHECKING:
    from evapp.ingest import ReadOptions
    from evapp.ingest.fetch import Fetched
    from evapp.ingest.identity.entries import AddReport
    from evapp.ingest.preview import Preview


class Adding(Verbs):
    def add(
        self,
        inputs: Any,
        *,
        reading: ReadOptions | None = None,
        index: bool = True,
        update: bool = False,
        dry_run: bool = False,
    ) -> AddReport:
        """Store a path, a list of `Path`s, texts, dicts or a data frame, ready to be searched.

        With `index`, the default representation is brought up to date too. With `update`, a
        record replaces the document of its id even if that came from another source; but labels
        stay with their text, unless the record is an edit of it. A dry run only reports what
        would happen.
        """
        from evapp.ingest import ReadOptions
        from evapp.ingest.add import add

        workspace = self._workspace
        report = add(workspace, inputs, reading or ReadOptions(), update, dry_run)
        if index and report.accepted and not dry_run:
            with workspace.reading() as snapshot:
                representations_of(workspace).get().complete(snapshot)
        return report

    def preview(
        self, path: str | os.PathLike[str], reading: ReadOptions | None = None, limit: int = 5
    ) -> Preview:
        """The first records and the columns of a file or folder. The rest isn't read."""
        from evapp.ingest import ReadOptions
        from evapp.ingest.preview import preview

        workspace = self._workspace
        return preview(path, workspace.registry, reading or ReadOptions(), workspace.monitor, limit)

    def fetch(
        self,
        name: str,
        folder: str | os.PathLike[str] = "corpora",
        *,
        url: str | None = None,
        sha256: str | None = None,
    ) -> list[Fetched]:
        """Download "20newsgroups" or "reuters" as files to add. The project isn't changed.

        `url` names another copy of the archive, and `sha256` its checksum if that differs.
        """
        from evapp.ingest.fetch import fetch_corpus

        return fetch_corpus(self._workspace, name, Path(folder), url, sha256)
