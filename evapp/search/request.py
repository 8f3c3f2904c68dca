"""Turns a query into what ranking needs: weighted terms, plain words, and the rows allowed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain

import numpy as np

from evapp.corpus.workspace import Workspace
from evapp.query.selection import Matcher
from evapp.query.syntax import AllOf, Words, flatten, wanted_words
from evapp.query.terms import Terms

_MOST_RELATIVES = 32  # a prefix or a short Chinese word ranks by the commonest words that it finds
_LONGER_WORD_WEIGHT = 0.7
_SHORTER_WORD_WEIGHT = 0.25
_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Request:
    terms: dict[int, float]
    """The terms to rank by, with their weights."""
    unranked: list[int]
    """The rarer words that a prefix or a Chinese word finds. Their documents are the last hits."""
    text: str
    """The wanted words without any operator, to embed."""
    allowed: np.ndarray | None = None
    """A mask, not to be changed, of the rows that may be hits. None allows all."""
    exact: np.ndarray = field(default_factory=lambda: _NO_ROWS)
    """Allowed rows that have the parts of a typed identifier, such as INV-2041, side by side."""
    all_allowed_match: bool = False
    """With no bare word to match, an allowed row is a hit even if it scores nothing."""


def interpret(workspace: Workspace, text: str) -> Request:
    """Bare words only rank. Phrases, exclusions, OR, AND and filters decide what is allowed."""
    with workspace.reading() as snapshot:
        matcher = Matcher(workspace, snapshot)
        query, terms = matcher.parse(text), matcher.terms
        wanted = {node: terms.analyser.words(node.text) for node in wanted_words(query)}
        words = list(chain.from_iterable(wanted.values()))
        prefixes = {found[-1] for node, found in wanted.items() if node.prefix and found}
        conditions = list(flatten(query, lambda it: isinstance(it, AllOf) and not it.explicit))
        required = tuple(node for node in conditions if not isinstance(node, Words) or node.quoted)
        allowed = matcher.rows(AllOf(*required))
        exact = _exact_rows(matcher, wanted)
        return Request(
            *_weigh(terms, words, terms.find(words), prefixes),
            " ".join(node.text for node, found in wanted.items() if found),
            allowed,
            exact if allowed is None else exact[allowed[exact]],
            len(required) == len(conditions) > 0,
        )


def plain_requests(workspace: Workspace, texts: Sequence[str]) -> list[Request]:
    """For many texts that are only words, whatever signs they hold."""
    with workspace.reading() as snapshot:
        terms = Terms.of(workspace, snapshot)
        analysed = terms.analyser.analyse(texts)
        known = terms.find(analysed.words)
        words = [analysed.words[place] for place in analysed.tokens.ids.tolist()]
        offsets = analysed.tokens.offsets.tolist()
        return [
            Request(*_weigh(terms, words[start:end], known, set()), text)
            for text, start, end in zip(texts, offsets, offsets[1:], strict=False)
        ]


def _exact_rows(matcher: Matcher, wanted: Mapping[Words, list[str]]) -> np.ndarray:
    """Joined words count if they have a digit or are the whole point, unlike a passing "e.g."."""
    stop_words = matcher.terms.analyser.stop_words
    telling = [node for node, words in wanted.items() if not stop_words.issuperset(words)]
    masks = (
        matcher.phrases.rows(tuple(wanted[node]), node.prefix)
        for node in telling
        if not node.quoted
        and (len(telling) == 1 or any(map(str.isdigit, node.text)))
        and (len(wanted[node]) > 1 or _is_cut_otherwise(matcher.terms, wanted[node][0]))
    )
    return np.flatnonzero(reduce(np.logical_or, masks, np.zeros(1, bool)))


def _is_cut_otherwise(terms: Terms, word: str) -> bool:
    return terms.is_segmented(word) and not len(terms.around(word))


def _weigh(
    terms: Terms, words: list[str], known: Mapping[str, int], prefixes: set[str]
) -> tuple[dict[int, float], list[int]]:
    """A request's `terms` and `unranked`."""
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
