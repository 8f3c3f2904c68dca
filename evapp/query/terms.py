"""From typed words to a corpus's terms: by stem, by prefix, or inside longer Chinese words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from evapp.corpus.snapshot import Snapshot
from evapp.store import words as stored_words
from evapp.text.folding import strip_accents

# Scripts from here on are the ones that may be written without spaces.
FIRST_UNSPACED = "\u0e00"
_LONGEST_PART = 12  # characters; segmenters make hardly any longer word


class Terms:
    """Look-ups in one snapshot's vocabulary. Use it inside `Workspace.reading`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.analyser = snapshot.vocabulary.lexicon.analyser
        self.starting_with = lru_cache(256)(self._starting_with)
        self.around = lru_cache(65_536)(self._around)

    @classmethod
    def of(cls, snapshot: Snapshot) -> Terms:
        return snapshot.kept("terms", lambda: cls(snapshot))

    def find(self, words: Iterable[str]) -> dict[str, int]:
        """The term of each word that has one."""
        stems = {word: self.analyser.term(word) for word in set(words)}
        known = self.snapshot.vocabulary.lexicon.terms_of(list(stems.values()))
        return {word: known[stem] for word, stem in stems.items() if stem in known}

    def telling(self, words: list[str]) -> list[str]:
        """Without the stop words, unless there is nothing else."""
        return [word for word in words if word not in self.analyser.stop_words] or words

    def is_segmented(self, word: str) -> bool:
        """Whether a tokenizer cut the word out of running text, which it may cut otherwise too."""
        return word >= FIRST_UNSPACED and bool(self._segmented.fullmatch(word))

    def parts(self, run: str) -> Iterator[tuple[int, int]]:
        """The start and end of each stretch of a run that a tokenizer could take for a word."""
        for start in range(len(run)):
            for end in range(start + 1, min(start + _LONGEST_PART, len(run)) + 1):
                yield start, end

    @cached_property
    def frequencies(self) -> np.ndarray:
        """How many documents hold each term. Lately removed ones may still be counted."""
        counts = np.zeros(len(self.snapshot.vocabulary), np.int64)
        for segment in self.snapshot.segments:
            counts[segment.terms] += np.diff(segment.starts)
        return counts

    def commonest(self, terms: np.ndarray, most: int) -> np.ndarray:
        return terms[np.argsort(-self.frequencies[terms], kind="stable")[:most]]

    def _starting_with(self, prefix: str) -> np.ndarray:
        db, corpus = self.snapshot.db, self.snapshot.corpus.id
        found = stored_words.starting_with(db, corpus, prefix, strip_accents(prefix))
        return np.array(found, np.int64)

    def _around(self, part: str, before: bool = True, after: bool = True) -> np.ndarray:
        """The terms that are `part`, or that have more characters before or after it."""
        lines, breaks, terms = self._unspaced
        needle = ("" if before else "\n") + part + ("" if after else "\n")
        places = [match.start() for match in re.finditer(re.escape(needle), lines)]
        return np.unique(terms[breaks.searchsorted(places, "right") - 1])

    @cached_property
    def _unspaced(self) -> tuple[str, np.ndarray, np.ndarray]:
        """Those words as lines of one string, where each line break is, and each line's term."""
        lines, terms = stored_words.listing(
            self.snapshot.db, self.snapshot.corpus.id, FIRST_UNSPACED
        )
        lines = f"\n{lines}\n"
        breaks = np.flatnonzero(np.frombuffer(lines.encode("utf-32-le"), np.uint32) == ord("\n"))
        return lines, breaks, np.array(terms, np.int64)

    @cached_property
    def _segmented(self) -> re.Pattern[str]:
        return re.compile(f"[{self.analyser.tokenizer.characters}]+")
