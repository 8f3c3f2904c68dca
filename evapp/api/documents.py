"""Analysed documents, as representations and classifiers see them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy import ndarray
    from scipy.sparse import csr_array


class Tokenizer(Protocol):
    """Finds the words in a script that is written without spaces.

    The text is folded first, and so are its file options: see docs/architecture.md.
    """

    @property
    def characters(self) -> str:
        """The script, as the inside of a regular expression's character class."""

    @property
    def version(self) -> str:
        """Changes when the same text may be cut differently."""

    def segment(self, runs: list[str]) -> list[str]:
        """Return each run of those characters and spaces, with spaces between all its words."""


class Tokens(NamedTuple):
    """Many documents' tokens, end to end: document i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: ndarray
    offsets: ndarray


class Vocabulary(Protocol):
    """A corpus's terms. A term is a stem, and its id, which never changes, is its place here."""

    @property
    def language(self) -> str:
        """The stemmer's language, such as "english"."""

    @property
    def terms(self) -> Sequence[str]:
        """Each term's stem."""

    @property
    def words(self) -> Sequence[str]:
        """Each term's usual real word, to show to people."""

    @property
    def forms(self) -> Sequence[Sequence[str]]:
        """Each term's real words, the usual one first."""

    @property
    def stop(self) -> ndarray:
        """For each term, whether it is a stop word."""

    def find(self, word: str) -> int | None:
        """The term of a word as a person would type it, if the corpus has it."""

    def __len__(self) -> int: ...


class Documents(Protocol):
    """Some documents in a fixed order. Each property is loaded on first use: don't change it.

    Outside `fit`, the vocabulary is the one that `fit` saw and later terms are left out, unless
    the component has the trait NEW_WORDS.
    """

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def counts(self) -> csr_array:
        """Documents by terms, float32 with int32 indices, stop words included."""

    @property
    def tokens(self) -> Tokens:
        """The term id (int32) at each position, stop words included."""

    @property
    def texts(self) -> Sequence[str]:
        """Each document's title and text."""

    def subset(self, rows: Sequence[int] | ndarray) -> Documents:
        """These rows, in this order. It loads only what they need."""

    def __len__(self) -> int: ...
