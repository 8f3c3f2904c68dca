"""What every group of verbs shares."""

from __future__ import annotations

import os
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Self

from evapp.api import Monitor
from evapp.corpus.snapshot import require_keys
from evapp.corpus.workspace import Workspace

OneOrMore = str | Iterable[str]


class Verbs:
    def __init__(self, path: str | os.PathLike[str], corpus: str, monitor: Monitor) -> None:
        self._workspace = Workspace(Path(path).expanduser(), corpus, monitor)

    @property
    def path(self) -> Path:
        return self._workspace.path

    @property
    def corpus(self) -> str:
        return self._workspace.corpus_name

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _keys(self, ids: OneOrMore) -> list[int]:
        return require_keys(self._workspace.db, self._workspace.corpus(), listed(ids))


def listed(values: OneOrMore) -> list[str]:
    """Ids and labels are strings, even where a script holds them as numbers."""
    return [str(values)] if isinstance(values, str | Integral) else list(map(str, values))
