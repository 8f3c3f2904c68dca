"""What readers and writers implement. They deal in plain rows; the core finds the columns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Protocol, TypeAlias

from evapp.api.records import Problem

PREDICTED_COLUMNS = ("predicted_labels", "predicted_scores")
"""Where an export puts a model's guesses. They are never read back as labels or fields."""
PAGES_COLUMN = "evapp_pages"
STATE_COLUMN = "evapp_state"
NOTE_COLUMN = "evapp_note"
OWN_COLUMNS = (*PREDICTED_COLUMNS, PAGES_COLUMN, STATE_COLUMN, NOTE_COLUMN)

Row: TypeAlias = tuple[int | None, dict[str, Any] | list[str]]
"""The line on which a row begins, and either JSON values by name or a table's cells.

Give a table whole, from its first row: the core finds the header among the cells.
"""


@dataclass(slots=True)
class Content:
    """What a file holds when it is one document."""

    text: str
    title: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    pages: tuple[int, ...] = ()
    """The offset in the text at which each page begins."""


class InputFile(Protocol):
    """A file or standard input, decompressed and held to the limits. Read it once, in one way."""

    def lines(self) -> Iterator[str]:
        """The decoded lines, with their endings."""

    def text(self) -> str:
        """All of the decoded text."""

    def binary(self) -> BinaryIO:
        """The bytes, seekable."""

    def decode(self, data: bytes, declared: str | None = None) -> str:
        """Text from bytes that lie inside the file, which may say what their encoding is."""

    def is_column(self, name: str) -> bool:
        """Whether a name is a usual or chosen one for the text, title, id or labels."""

    def report(self, finding: str) -> None:
        """Tell the person about a guess, such as "separated by semicolons"."""


class Reader(Protocol):
    def read(self, file: InputFile) -> Iterable[Row | Content | Problem]:
        """Yield a `Problem` for a bad record. Raise `EvappError` to give up on the file."""


@dataclass(frozen=True)
class Loss:
    """Something of a document that a format couldn't hold."""

    id: str
    reason: str

    def __str__(self) -> str:
        return f"{self.id}: {self.reason}"


class Writer(Protocol):
    def write(
        self, rows: Iterable[dict[str, Any]], columns: Sequence[str], output: BinaryIO
    ) -> Iterable[Loss]:
        """Write every row, and yield whatever was lost.

        A row has `id`, `title`, `text` and `labels` (None if unlabelled), and may have any of
        the other `columns`. `output` may be a pipe.
        """
