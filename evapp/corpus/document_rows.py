"""A row of numbers for each document, such as its vector: made once, then kept in the file."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from evapp.api import Monitor
from evapp.corpus.snapshot import Snapshot
from evapp.corpus.views import View
from evapp.store import artifacts
from evapp.store.database import Database, Unwritable

BLOCK_ROWS = 20_000


class DocumentRows:
    """One artifact's rows for one snapshot. Each block commits alone, so a rerun resumes."""

    def __init__(
        self,
        db: Database,
        monitor: Monitor,
        snapshot: Snapshot,
        artifact: int,
        make: Callable[[View], np.ndarray],
        task: str,
        block_rows: int = BLOCK_ROWS,
    ) -> None:
        self._db, self._monitor, self.snapshot, self._artifact = db, monitor, snapshot, artifact
        self._make, self._task, self._block_rows = make, task, block_rows
        self._matrix: np.ndarray | None = None
        self._known = np.zeros(len(snapshot), bool)
        self._loaded = False

    def get(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Those rows, or (without a copy) all of them. There must be at least one."""
        if not self._loaded:
            self._load()
        wanted = np.arange(len(self.snapshot)) if rows is None else rows
        if not self._known[wanted].all():
            self._compute(np.unique(wanted[~self._known[wanted]]), self._remember)
        assert self._matrix is not None
        return self._matrix if rows is None else self._matrix[rows]

    def complete(self) -> None:
        """Make and store the rows that are missing, without loading the rest."""
        missing = np.ones(len(self.snapshot) + 1, bool)  # the last stands for removed documents
        with self._db.reading():
            for block in artifacts.blocks(self._db, self._artifact):
                missing[self.snapshot.rows_of_serials(block["serials"].read())] = False
        self._compute(np.flatnonzero(missing[:-1]), self._remember if self._loaded else None)

    def _load(self) -> None:
        with self._db.reading():
            for block in artifacts.blocks(self._db, self._artifact):
                rows = self.snapshot.rows_of_serials(block["serials"].read())
                stored = block["rows"]
                matrix = self._allocate(stored.shape[1:], stored.dtype)
                if rows[0] >= 0 and (np.diff(rows) == 1).all():
                    stored.read(into=matrix[rows[0] : rows[-1] + 1])
                    self._known[rows] = True
                else:
                    self._remember(rows[rows >= 0], stored.read()[rows >= 0])
        self._loaded = True

    def _compute(
        self, rows: np.ndarray, use: Callable[[np.ndarray, np.ndarray], None] | None
    ) -> None:
        db, monitor, done = self._db, self._monitor, 0
        for view in self.snapshot.view(rows).blocks(most_rows=self._block_rows):
            monitor.progress(self._task, done, len(rows))
            made = self._make(view)
            if self._artifact and not db.read_only:
                # Rows that are wanted now are worth having even if there is no room to keep them.
                with suppress(*[Unwritable] if use else []), db.writing():
                    artifacts.add_block(db, self._artifact, self.snapshot.serials[view.rows], made)
            if use:
                use(view.rows, made)
            done += len(view)
        if done:
            monitor.progress(self._task, done, len(rows))

    def _remember(self, rows: np.ndarray, values: np.ndarray) -> None:
        self._allocate(values.shape[1:], values.dtype)[rows] = values
        self._known[rows] = True

    def _allocate(self, row_shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        if self._matrix is None:
            self._matrix = np.empty((len(self.snapshot), *row_shape), dtype)
        return self._matrix
