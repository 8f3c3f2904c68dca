"""Word learning: CBOW with a Huffman-tree softmax (equations 1 to 3)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from evapp.api import Context, Documents, State, Tokens, ragged
from evapp_event_model.training_text import commonest, sample, word_uses

if TYPE_CHECKING:
    from gensim.models import Word2Vec

LONGEST_SENTENCE = 10_000
"""gensim silently ignores the rest of a longer one."""
_MOST_WORDS = 100_000
_USUAL_MIN_COUNT = 5
_SMALL_VOCABULARY = 2000
"""Where fewer words than this reach the usual count, rarer ones are too precious to drop."""
_TOKENS_READ = 15_000_000
"""Passes are chosen so as to read about this many tokens in all."""
_FEWEST_PASSES, _MOST_PASSES = 2, 50
_TOKENS_A_STEP = 200_000


@dataclass
class Cbow:
    word_dimensions: int
    window: int
    projection: str
    word_rate: float
    word_passes: int
    min_count: int

    def fit(self, documents: Documents, context: Context) -> State:
        from gensim.models import Word2Vec

        documents = sample(documents, context.seed)
        uses = word_uses(documents)
        terms = commonest(uses, _MOST_WORDS, self.min_count or _min_count(uses))
        model = Word2Vec(
            sg=0,
            hs=1,
            negative=0,
            cbow_mean=int(self.projection == "mean"),
            vector_size=self.word_dimensions,
            window=self.window,
            min_count=1,
            seed=context.seed,
            workers=1,  # more would give other vectors each time
        )
        names = np.full(len(uses), None, object)
        names[terms] = terms.astype(str)
        model.build_vocab_from_freq(dict(zip(names[terms], uses[terms].tolist(), strict=True)))
        self._train(model, sentences(documents.tokens, terms), names, context)
        return {"terms": terms, "vectors": model.wv[names[terms].tolist()]}

    def transform(self, state: State, documents: Documents) -> np.ndarray:
        counts = documents.counts[:, state["terms"]]
        return counts @ state["vectors"] / np.maximum(counts.sum(axis=1), 1)[:, None]

    def word_vectors(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        return state["terms"], state["vectors"]

    def _train(
        self, model: Word2Vec, text: list[np.ndarray], names: np.ndarray, context: Context
    ) -> None:
        """In short steps, since gensim can neither report progress nor be stopped within one."""
        tokens = sum(map(len, text))
        usual = min(max(round(_TOKENS_READ / tokens), _FEWEST_PASSES), _MOST_PASSES)
        passes = self.word_passes or usual
        random = np.random.default_rng(context.seed)
        order = np.concatenate([random.permutation(len(text)) for _ in range(passes)])
        steps = np.array_split(order, min(len(order), 1 + passes * tokens // _TOKENS_A_STEP))
        rates = np.linspace(self.word_rate, self.word_rate / 100, len(steps) + 1)
        for done, step in enumerate(steps):
            context.progress("Learning words", done, len(steps))
            model.train(
                [names[text[place]].tolist() for place in step],
                total_examples=len(step),
                epochs=1,
                start_alpha=rates[done],
                end_alpha=rates[done + 1],
            )


def sentences(tokens: Tokens, terms: np.ndarray) -> list[np.ndarray]:
    """Each document's uses of those terms, in pieces that gensim reads to the end."""
    ids, offsets = ragged.keep(tokens, np.isin(tokens.ids, terms, kind="table"))
    return [
        document[start : start + LONGEST_SENTENCE]
        for document in np.split(ids, offsets[1:-1])
        for start in range(0, len(document), LONGEST_SENTENCE)
    ]


def _min_count(uses: np.ndarray) -> int:
    enough = np.count_nonzero(uses >= _USUAL_MIN_COUNT) >= _SMALL_VOCABULARY
    return _USUAL_MIN_COUNT if enough else 1
