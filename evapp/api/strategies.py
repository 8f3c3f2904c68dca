"""What a labelling strategy implements. The core gathers candidates and fits a classifier."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from evapp.api.documents import Documents
from evapp.api.representations import Context

if TYPE_CHECKING:
    from numpy import ndarray


class Pool(Protocol):
    """A few thousand unlabelled documents at most, in random order, and what the labels imply.

    None is empty, and none is a copy of another or of a labelled document.
    """

    @property
    def documents(self) -> Documents: ...

    @property
    def scores(self) -> ndarray:
        """Documents by labels: near 1 for yes, and near 0 for no or unknown.

        There is a column for each label that has an example, so at first there are none.
        "No label applies" counts as a label.
        """

    @property
    def multi(self) -> bool:
        """Whether a document may have several labels."""

    @property
    def sought(self) -> int | None:
        """The column of the label that a person is screening for. All the rest share one."""

    def covariance(self, rows: ndarray, others: ndarray) -> ndarray:
        """What each of `rows` would say about each of `others`, beyond what the labels say."""

    def __len__(self) -> int: ...


class Strategy(Protocol):
    def choose(self, pool: Pool, count: int, context: Context) -> ndarray:
        """That many different rows of the pool, best first. The pool has at least that many."""
