"""What a representation implements, and what any learner is given to work with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from evapp.api.documents import Documents, Vocabulary

if TYPE_CHECKING:
    from numpy import ndarray
    from scipy.sparse import csr_array

Matrix: TypeAlias = "ndarray | csr_array"

State: TypeAlias = dict[str, Any]
"""All that was learned: JSON values, numeric arrays, CSR matrices and `Fitted` representations,
in dicts and lists of any depth. It is stored as data; tuples come back as lists."""


class Fitted(Protocol):
    """A representation that has learned the corpus. Put it in a `State` to keep using it."""

    @property
    def name(self) -> str: ...

    @property
    def state(self) -> State: ...

    def transform(self, documents: Documents) -> Matrix:
        """A row for each document. Dense vectors of stored documents are made only once."""

    def word_vectors(self) -> tuple[ndarray, ndarray]:
        """With the trait WORDS: see `KnowsWords`."""


class Context(Protocol):
    """The services that a component may use while it learns."""

    @property
    def seed(self) -> int: ...

    def progress(self, task: str, done: int, total: int | None = None) -> None:
        """Report progress. Call it often: it raises `Cancelled` when a person stops the work."""

    def representation(self, name: str | None = None, **options: Any) -> Fitted:
        """Another representation (by default, evapp's own), learned once from the whole corpus."""


class Representation(Protocol):
    """Turns documents into vectors, which are compared by cosine."""

    def fit(self, documents: Documents, context: Context) -> State:
        """Learn from documents, without their labels."""

    def transform(self, state: State, documents: Documents) -> Matrix:
        """A float32 row for each document, whatever batch it comes in."""


class EmbedsQueries(Protocol):
    def transform_queries(self, state: State, queries: Documents) -> Matrix:
        """As `transform`, for search queries, where they are best treated in another way."""


class KnowsWords(Protocol):
    def word_vectors(self, state: State) -> tuple[ndarray, ndarray]:
        """The ids of the terms that were learned, and a vector for each."""


@dataclass(frozen=True)
class Topic:
    """A word class, a topic, or a node of a label's tree."""

    name: str
    words: Sequence[str] = ()
    """Real words, the most telling first."""
    weight: float | None = None
    note: str = ""
    children: Sequence[Topic] = ()
    column: int | None = None
    """The vector dimension, or the label's column, that measures it in a document."""


class HasTopics(Protocol):
    def topics(self, state: State, vocabulary: Vocabulary, labels: Sequence[str]) -> list[Topic]:
        """What was learned. `labels` names a classifier's columns as they are called now."""
