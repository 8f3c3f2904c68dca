"""Hands documents to a writer, with people's labels apart from a model's predictions."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import numpy as np

from evapp import defaults
from evapp.api import Loss, PluginError, StorageError, UsageError
from evapp.api.files import NOTE_COLUMN, OWN_COLUMNS, PAGES_COLUMN, PREDICTED_COLUMNS, STATE_COLUMN
from evapp.corpus.outputs import check_output
from evapp.corpus.workspace import Workspace
from evapp.labels.document import Document, with_labels
from evapp.labels.reviews import reviews_of
from evapp.registry import Registry
from evapp.store import decisions, documents
from evapp.store.database import Database
from evapp.store.drafts import replacing

if TYPE_CHECKING:
    from evapp.models.predictions import Prediction

_MAIN_COLUMNS = ("id", "title", "text", "labels")
_RESERVED = {*_MAIN_COLUMNS, *OWN_COLUMNS}
_DOCUMENTS_AT_ONCE = 2000


@dataclass
class ExportReport:
    format: str
    documents: int
    predicted: int
    """How many unlabelled documents have a prediction beside them."""
    losses: list[Loss] = field(default_factory=list)
    """What the format couldn't hold. The rest was written."""


def export(
    workspace: Workspace,
    output: Path | BinaryIO,
    format: str | None,
    chosen: np.ndarray,
    predictions: bool,
    decision_order: bool,
) -> ExportReport:
    format = format or _format_of(workspace.registry, output)
    writer = workspace.registry.create("writer", format)
    with workspace.reading() as snapshot:
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(snapshot.keys[rows])]
        if decision_order:
            reviews = reviews_of(workspace)
            rows = np.r_[reviews.rows[chosen[reviews.rows]], rows[reviews.unlabelled[rows]]]
        keys = snapshot.keys_of(rows)
        predicted, guesses = _predictions(workspace, keys) if predictions else (0, repeat(None))
        report = ExportReport(format, len(keys), predicted)
        with workspace.db.reading(), _opened(workspace.db, output) as stream:
            names = map(_field_column, documents.field_names(snapshot.db, keys))
            noted = bool(decisions.noted_keys(workspace.db, snapshot.corpus.id))
            own = [STATE_COLUMN, *[NOTE_COLUMN] * noted, *PREDICTED_COLUMNS * bool(predicted)]
            records = _rows(workspace, keys, guesses)
            with _blaming(workspace.registry, format):
                report.losses += writer.write(records, [*_MAIN_COLUMNS, *names, *own], stream)
    return report


@contextmanager
def _blaming(registry: Registry, format: str) -> Iterator[None]:
    """A full disk or a closed pipe is not the writer's fault."""
    try:
        with registry.blame("writer", format):
            yield
    except PluginError as error:
        if isinstance(error.__cause__, OSError):
            raise error.__cause__ from None
        raise


def _format_of(registry: Registry, output: Path | BinaryIO) -> str:
    name = output.name.lower().removesuffix(".gz") if isinstance(output, Path) else ""
    specs = registry.specs("writer")
    return next((spec.name for spec in specs if name.endswith(spec.extensions)), defaults.WRITER)


def _predictions(workspace: Workspace, keys: list[int]) -> tuple[int, Iterator[Prediction | None]]:
    """How many of the documents get a prediction, and each one's in turn."""
    from evapp.models import catalogue
    from evapp.models.predictions import Predictions, PredictOptions
    from evapp.models.stored_predictions import stored_ranking

    model = catalogue.current(workspace)
    if model is None:
        return 0, repeat(None)
    with workspace.reading() as snapshot:
        rows = snapshot.rows_of_keys(keys)
        unlabelled = reviews_of(workspace).unlabelled[rows]
        try:
            # All are worked out first, so that no failure comes in the middle of the file.
            stored_ranking(workspace, snapshot, model, rows[unlabelled])
            predicting = Predictions(workspace, model, PredictOptions())
        except (StorageError, PluginError, UsageError) as error:
            # A broken model must never keep a person from getting their labels out.
            workspace.monitor.notice(f"Exporting without predictions. {error}")
            return 0, repeat(None)
        found = predicting.of_stored(snapshot.keys[rows[unlabelled]])
    return int(unlabelled.sum()), (next(found) if wanted else None for wanted in unlabelled)


@contextmanager
def _opened(db: Database, output: Path | BinaryIO) -> Iterator[BinaryIO]:
    if not isinstance(output, Path):
        yield output
        output.flush()
        return
    check_output(db, output)
    with ExitStack() as closing:
        stream = closing.enter_context(replacing(output, like=db.path))
        if output.suffix.lower() == ".gz":
            packed = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
            stream = cast(BinaryIO, closing.enter_context(packed))
        yield stream


def _rows(
    workspace: Workspace, keys: list[int], guesses: Iterator[Prediction | None]
) -> Iterator[dict[str, Any]]:
    for start in range(0, len(keys), _DOCUMENTS_AT_ONCE):
        workspace.monitor.progress("Exporting", start, len(keys))
        some = keys[start : start + _DOCUMENTS_AT_ONCE]
        with workspace.reading() as snapshot:
            stored = documents.read(snapshot.db, some)
        for document in with_labels(workspace.db, workspace.corpus().id, stored):
            yield _row(document, next(guesses))


def _row(document: Document, prediction: Prediction | None) -> dict[str, Any]:
    row: dict[str, Any] = {
        "id": document.id,
        "title": document.title,
        "text": document.text,
        "labels": list(document.labels) if document.state == decisions.REVIEWED else None,
        **{_field_column(name): value for name, value in document.fields.items()},
        STATE_COLUMN: document.state,
    }
    if document.note:
        row[NOTE_COLUMN] = document.note
    if document.pages:
        row[PAGES_COLUMN] = list(document.pages)
    if prediction:
        row.update(zip(PREDICTED_COLUMNS, (prediction.labels, prediction.scores), strict=True))
    return row


def _field_column(name: str) -> str:
    return f"original_{name}" if name in _RESERVED else name
