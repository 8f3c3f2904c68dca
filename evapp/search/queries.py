"""Turns typed text, plain text or a document into what rankers are asked: `evapp.api.Query`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evapp import defaults
from evapp.api import EvappError, Monitor, Problem
from evapp.api.matrices import best_rows
from evapp.corpus.snapshot import Snapshot
from evapp.query.terms import Terms
from evapp.registry import Registry

if TYPE_CHECKING:
    from evapp.query.selection import Matcher

_MOST_RELATIVES = 32  # a prefix or a short Chinese word ranks by the commonest words that it finds
# Beside 1 for a Chinese word itself: a longer word that holds it, and a part of it.
_LONGER_WORD_WEIGHT = 0.7
_SHORTER_WORD_WEIGHT = 0.25
_MOST_TERMS = 128  # of a document, to seek in others: each costs time, and more add nothing
_MOST_HOLDERS = 20_000  # a word in more documents says the least about any, and costs the most
# In a sentence, joined words such as "1,000" are identifiers only if few documents have them.
_SHORT_QUERY = 5
_FEW_HOLDERS = 10
_NO_ROWS = np.zeros(0, np.int64)


class TextQuery(NamedTuple):
    text: str
    terms: Mapping[int, float]
    allowed: np.ndarray | None = None
    exact: np.ndarray = _NO_ROWS
    unranked: Sequence[int] = ()
    """The rarer words that a prefix or a Chinese word finds. Their documents are the last hits."""
    all_allowed_match: bool = False
    """With no bare word to match, an allowed row is a hit even if it scores nothing."""
    row: None = None


class DocumentQuery:
    """Asks for the documents that are like one. Only what a ranker uses is read."""

    exact, unranked, all_allowed_match = _NO_ROWS, (), False

    def __init__(self, snapshot: Snapshot, row: int, where: np.ndarray | None) -> None:
        self._snapshot, self.row, self._where = snapshot, row, where

    @property
    def text(self) -> str:
        return self._snapshot.texts([self.row])[0]

    @property
    def allowed(self) -> np.ndarray:
        allowed = np.ones(len(self._snapshot), bool) if self._where is None else self._where.copy()
        allowed[self.row] = False
        return allowed

    @cached_property
    def terms(self) -> dict[int, float]:
        """Its most telling words."""
        snapshot = self._snapshot
        terms, counts = np.unique(snapshot.tokens(np.array([self.row])).ids, return_counts=True)
        holders = snapshot.holders(terms)
        weights = (1 + np.log(counts)) * np.log1p(len(snapshot) / holders)
        weights *= (holders <= _MOST_HOLDERS) & ~snapshot.vocabulary.stop[terms]
        best = best_rows(weights, _MOST_TERMS)
        return dict(zip(terms[best].tolist(), weights[best].tolist(), strict=True))


class _Piece(NamedTuple):
    """What stands between two spaces, or in quotes."""

    text: str
    words: list[str]
    quoted: bool = False
    prefix: bool = False


def typed_query(matcher: Matcher, text: str, where: np.ndarray | None) -> TextQuery:
    """Bare words only rank. Phrases, exclusions, OR, AND and filters decide what is allowed."""
    from evapp.query.syntax import AllOf, Words, flatten, wanted_words

    query, terms = matcher.parse(text), matcher.terms
    conditions = list(flatten(query, lambda it: isinstance(it, AllOf) and not it.explicit))
    required = [node for node in conditions if not isinstance(node, Words) or node.quoted]
    allowed = matcher.rows(AllOf(*required))
    only_conditions = allowed is not None and len(required) == len(conditions)
    if where is not None:
        allowed = where if allowed is None else allowed & where
    pieces = [
        _Piece(node.text, terms.analyser.words(node.text), node.quoted, node.prefix)
        for node in wanted_words(query)
    ]
    known = terms.find(word for piece in pieces for word in piece.words)
    return _query(terms, pieces, known, allowed, only_conditions)


def plain_queries(terms: Terms, texts: Sequence[str], where: np.ndarray | None) -> list[TextQuery]:
    """For texts that are only bare words, whatever signs they hold."""
    split = [text.split() for text in texts]
    distinct = list(dict.fromkeys(chain.from_iterable(split)))
    analysed = terms.analyser.analyse(distinct)
    words = [analysed.words[place] for place in analysed.tokens.ids.tolist()]
    spans = pairwise(analysed.tokens.offsets.tolist())
    pieces = {text: _Piece(text, words[a:b]) for text, (a, b) in zip(distinct, spans, strict=True)}
    known = terms.find(analysed.words)
    return [_query(terms, [pieces[text] for text in each], known, where) for each in split]


def read_queries(
    path: str | os.PathLike[str], registry: Registry, monitor: Monitor
) -> list[tuple[str, str]]:
    """Each query's name, which is its id or else its text, and its text."""
    from evapp.ingest import ReadOptions, read_records

    lines = os.fspath(path).lower().endswith(".txt")
    options = ReadOptions(format=defaults.LINE_READER if lines else None)
    queries = []
    for record in read_records(path, registry, options, monitor):
        if isinstance(record, Problem):
            raise EvappError(f"{str(record).rstrip('.')}. Mend it, and search again.")
        queries.append((record.text if record.id is None else record.id, record.text))
    return queries


def _query(
    terms: Terms,
    pieces: list[_Piece],
    known: Mapping[str, int],
    allowed: np.ndarray | None,
    only_conditions: bool = False,
) -> TextQuery:
    pieces = [piece for piece in pieces if piece.words]
    text = " ".join([piece.text for piece in pieces])
    words = [word for piece in pieces for word in piece.words]
    prefixes = {piece.words[-1] for piece in pieces if piece.prefix}
    weights, unranked = _weigh(terms, words, known, prefixes)
    joined = len(words) > len(pieces) or not text.isascii()  # most queries have no identifier
    exact = _exact_rows(terms, pieces) if joined else _NO_ROWS
    return TextQuery(
        text,
        weights,
        allowed,
        exact if allowed is None else exact[allowed[exact]],
        unranked,
        only_conditions or (allowed is not None and not pieces),
    )


def _exact_rows(terms: Terms, pieces: list[_Piece]) -> np.ndarray:
    """Joined words count if they have a digit or are the whole point, unlike a passing "e.g."."""
    stop_words = terms.analyser.stop_words
    telling = [piece for piece in pieces if not stop_words.issuperset(piece.words)]
    identifiers = [
        piece
        for piece in telling
        if (len(piece.words) > 1 or _is_cut_otherwise(terms, piece.words[0]))
        and (len(telling) == 1 or any(map(str.isdigit, piece.text)))
        and not piece.quoted
    ]
    if not identifiers:
        return _NO_ROWS
    from evapp.query.phrases import Phrases

    phrases = Phrases.of(terms.snapshot)
    masks = (phrases.rows(tuple(piece.words), piece.prefix) for piece in identifiers)
    if len(telling) > _SHORT_QUERY:
        masks = (mask for mask in masks if mask.sum() <= _FEW_HOLDERS)
    return np.flatnonzero(reduce(np.logical_or, masks, np.zeros(1, bool)))


def _is_cut_otherwise(terms: Terms, word: str) -> bool:
    return terms.is_segmented(word) and not len(terms.around(word))


def _weigh(
    terms: Terms, words: list[str], known: Mapping[str, int], prefixes: set[str]
) -> tuple[dict[int, float], list[int]]:
    """A query's `terms` and `unranked`."""
    weights: dict[int, float] = {}
    unranked: set[int] = set()
    telling = terms.telling(words)
    for word in chain(telling, sorted(prefixes.difference(telling))):
        own = known.get(word)
        if own is not None:
            weights[own] = weights.get(own, 0.0) + 1.0
        if terms.is_segmented(word):
            family = terms.around(word)
            found = _chinese_relatives(terms, word, alone=len(telling) == 1)
        elif word in prefixes:
            family = terms.starting_with(word)
            found = _as_one_word(terms, family, 1.0)
        else:
            continue
        if found and len(family) > _MOST_RELATIVES:
            unranked.update(family.tolist())
        for term, weight in found.items():
            if term != own:
                weights[term] = max(weights.get(term, 0.0), weight)
    return weights, list(unranked.difference(weights))


def _chinese_relatives(terms: Terms, word: str, alone: bool) -> dict[int, float]:
    """The longer words that hold a word, and the shorter ones that it could have been cut into."""
    longer = terms.around(word)
    if len(word) == 1 and len(longer) and not alone:
        return {}  # one character is in too many words to say much beside the others
    shortest = 2 if len(longer) else 1
    parts = {word[start:end] for start, end in terms.parts(word) if end - start >= shortest}
    shorter = list(terms.find(parts - terms.analyser.stop_words).values())
    if not len(longer):
        # Its characters may end one word and begin the next.
        for cut in range(1, len(word)):
            ending, beginning = (
                terms.around(word[:cut], True, False),
                terms.around(word[cut:], False),
            )
            if len(ending) and len(beginning):
                rarer = min(ending, beginning, key=lambda some: terms.frequencies[some].sum())
                shorter += terms.commonest(rarer, _MOST_RELATIVES).tolist()
    weights = dict.fromkeys(sorted(shorter), _SHORTER_WORD_WEIGHT)
    return weights | _as_one_word(terms, longer, _LONGER_WORD_WEIGHT)


def _as_one_word(terms: Terms, found: np.ndarray, weight: float) -> dict[int, float]:
    """Weights that undo the rarity of each, lest the oddest word with a prefix rank first."""
    found = terms.commonest(found, _MOST_RELATIVES)
    documents = len(terms.snapshot)
    each = terms.frequencies[found].clip(max=documents)
    together = min(each.sum(), documents)
    shares = np.log((documents + 1) / (together + 0.5)) / np.log((documents + 1) / (each + 0.5))
    return dict(zip(found.tolist(), (weight * shares).tolist(), strict=True))
