"""What rankers and rerankers implement. The core parses, filters, adds up, cuts and explains.

They score the rows of an `Index`. Ask the index about a row, and don't take it for a whole
document: the same code can then rank passages.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from evapp.api.documents import Documents
from evapp.api.representations import Matrix

if TYPE_CHECKING:
    from numpy import ndarray

Value = TypeVar("Value")


class Query(Protocol):
    """What a person typed, a line of their file, or the document that `similar` was given."""

    @property
    def text(self) -> str:
        """Its words, without operators, filters or exclusions."""

    @property
    def terms(self) -> Mapping[int, float]:
        """The ids of the terms to seek, with their weights."""

    @property
    def row(self) -> int | None:
        """For `similar`, the row that hits should be like."""

    @property
    def allowed(self) -> ndarray | None:
        """A mask of the rows that may be hits, or None for all. The core applies it."""

    @property
    def exact(self) -> ndarray:
        """The allowed rows that have the parts of an identifier, such as INV-2041, side by side."""


class Space(Protocol):
    """One representation's vector for each row."""

    name: str
    pretrained: bool

    @property
    def vectors(self) -> Matrix: ...

    @property
    def placed(self) -> ndarray:
        """For each row, whether its vector is more than zeros."""

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Vectors for the texts of queries."""

    def cosines(self, asked: Matrix) -> Iterator[ndarray]:
        """For each of those vectors, its cosine with every row."""

    def among(self, rows: ndarray) -> ndarray:
        """The cosine of each pair of these rows."""


class Index(Protocol):
    """The rows to rank, for one batch of queries. Its arrays are shared: don't change them."""

    @property
    def documents(self) -> Documents:
        """Each row's text and tokens."""

    @property
    def lengths(self) -> ndarray:
        """Each row's number of words, without stop words."""

    def postings(self, terms: Sequence[int]) -> Sequence[tuple[ndarray, ndarray]]:
        """For each term, the rows that hold it, in order, and how often each does."""

    def holders(self, terms: ndarray) -> ndarray:
        """About how many rows hold each term, without reading the postings."""

    def space(self, representation: str | None = None) -> Space:
        """By default, the one that the person chose with `--using`, or else evapp's own."""

    def kept(self, name: str, make: Callable[[], Value]) -> Value:
        """What `make` gives, remembered until the rows change. Start the name with your own."""

    def shared(self, name: str, make: Callable[[], Value]) -> Value:
        """As `kept`, for this batch only."""

    def __len__(self) -> int: ...


class Scores(NamedTuple):
    """A ranker's answer to one query."""

    values: ndarray
    """For each row; higher is better. Several rankers' values are added, so aim for 0 to 1."""
    found: ndarray | None = None
    """A mask of the rows that deserve to be hits. By default, those that score over 0."""
    name: str = ""
    """What `--explain` calls this part of the score. By default, the ranker's name."""
    words: Callable[[ndarray], Mapping[int, ndarray]] | None = None
    """For `--explain`: given some rows, how much each term counted in each, on any scale."""


class Ranker(Protocol):
    def rank(self, queries: Sequence[Query], index: Index) -> Iterable[Scores | None]:
        """Yield for each query, whatever batch it comes in. None has nothing to say of it."""


class Candidates(Protocol):
    """One query's hits, before the best are cut."""

    @property
    def fused(self) -> ndarray:
        """For each row, the weighted sum of the rankers' values; 0 if it is no hit."""

    @property
    def scores(self) -> ndarray:
        """The same, with what earlier rerankers added."""

    def best(self, count: int) -> ndarray:
        """The rows of at most that many hits, best first."""


class Boost(NamedTuple):
    """What a reranker adds to the scores of some different rows. It can't make a row a hit."""

    rows: ndarray
    amounts: ndarray
    name: str = ""
    """What `--explain` calls it. By default, the reranker's name."""


class Reranker(Protocol):
    def rerank(self, query: Query, candidates: Candidates, index: Index) -> Boost | None:
        """It isn't told how many hits are wanted, so that the pages of a ranking join up."""
