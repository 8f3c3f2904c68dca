"""Verbs that lead out of the project: to an exported file, or back to an original one."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from evapp.api import NotFound
from evapp.project.base import Verbs
from evapp.store import documents

if TYPE_CHECKING:
    from evapp.export import ExportReport
    from evapp.search.originals import Original


class Exporting(Verbs):
    def export(
        self,
        output: str | os.PathLike[str] | BinaryIO,
        *,
        format: str | None = None,
        where: str | None = None,
        predictions: bool = True,
        decision_order: bool = False,
    ) -> ExportReport:
        """Write documents to a path or a binary stream. A failure leaves a file as it was.

        The format follows the file's ending, or else is JSON Lines. With `predictions`, unlabelled
        documents get the current model's, in columns of their own. With `decision_order`, reviewed
        documents come first, in the order that they were decided.
        """
        from evapp.export import export

        target = Path(output).expanduser() if isinstance(output, str | os.PathLike) else output
        return export(self._workspace, target, format, where or "", predictions, decision_order)

    def original(self, id: str, query: str = "") -> Original:
        """The file that a document came from, and the page that matches a query best.

        Its `open()` shows them in another program.
        """
        from evapp.search.originals import Original
        from evapp.search.snippets import Highlighter

        workspace = self._workspace
        (document,) = documents.read(workspace.db, self._keys(id))
        if document.source is None:
            raise NotFound(f"'{id}' didn't come from a file. `evapp show` prints it.")
        if not Path(document.source).exists():
            raise NotFound(f"{document.source} has gone. If it has moved, add its new folder.")
        if not query or not document.pages:
            return Original(Path(document.source))
        snippet = Highlighter(workspace, query).snippet(document.text, document.pages)
        return Original(Path(document.source), snippet.page)
