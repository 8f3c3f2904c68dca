"""Verbs that bring documents in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from evapp.project.base import Verbs

if TYPE_CHECKING:
    from evapp.engine.importing import AddReport


class Adding(Verbs):
    def add(
        self, inputs: Any, *, index: bool = True, update: bool = False, id_prefix: str = ""
    ) -> AddReport:
        """Store files, folders, texts, dicts or a data frame. They can be searched at once.

        With `index`, the default representation is brought up to date too.
        """
        from evapp.engine.importing import Importer
        from evapp.intake import read_records

        workspace = self._workspace
        records = read_records(inputs, workspace.registry, monitor=workspace.monitor)
        importer = Importer(workspace, update=update, id_prefix=id_prefix)
        report = importer.run(records, "Labels of added documents")
        if index and report.added + report.updated + report.unchanged:
            with workspace.reading() as snapshot:
                workspace.representations.get().complete(snapshot)
        return report
