"""The classifier: it grows the trees, trains their nets, and then trains the global expert."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from evapp.api import Context, Documents, Evidence, Examples, Learned, State, Topic, Vocabulary
from evapp_spn import expert, thesaurus
from evapp_spn.expert import Expert
from evapp_spn.inputs import Features, term_weights
from evapp_spn.model import Model, explain, topics
from evapp_spn.net import Batch, Net, train, trim
from evapp_spn.tree import Grower, Tree

LOCAL_BALANCE = {"equal": 1.0, "mild": 0.6}
# The local nets' margins already lean towards rare topics.
EXPERT_BALANCE = {"equal": 1.0, "mild": 0.1}
FOLDS = 3
# These bound the memory that training takes.
MOST_EXAMPLES = 100_000
MOST_TOKENS = 40_000_000
LEAST_A_LABEL = 20
MOST_HELD_OUT_SCORES = 20_000_000


@dataclass(frozen=True)
class SemanticPerceptronNet:
    keywords: int
    balance: str
    relations: str
    thesaurus: str
    cooccurrence: bool
    context: bool
    expert: bool

    def fit(self, examples: Examples, context: Context) -> Learned:
        used, documents = _affordable(examples, context.seed)
        targets, folds = examples.targets[used], examples.folds[used] % FOLDS
        # The expert must see the local nets err as they will on new documents. So each fold is
        # scored by trees and weights from the others; the last set, from everything, is kept.
        held = [folds == fold for fold in np.unique(folds)] + [np.zeros(len(used), dtype=bool)]
        forests = self._grow(documents, targets, held, context)
        weights = term_weights(documents)
        trees = [tree for forest in forests for tree in forest]
        features = Features(
            documents, weights, trees, partial(context.progress, "Reading contexts")
        )

        stride = 1 + len(used) * len(forests) // MOST_HELD_OUT_SCORES
        scored = np.arange(0, len(used), stride)
        margins = np.empty((len(scored), len(forests)), dtype=np.float32)
        nets = []
        for column, truth in enumerate(_columns(targets)):
            context.progress("Training local nets", column, len(forests))
            net, unseen = self._train_topic(forests[column], features, truth, held)
            nets.append(net)
            margins[:, column] = unseen[scored]

        arbiter, held_out = self._arbitrate(
            margins, targets[scored].toarray(), folds[scored], context
        )
        rows = used[scored] if len(scored) < len(examples.folds) else None
        return Learned(Model(weights, nets, arbiter).to_state(), held_out, rows)

    def scores(self, state: State, inputs: Documents) -> ndarray:
        return Model.from_state(state).scores(inputs)

    def topics(self, state: State, vocabulary: Vocabulary, labels: Sequence[str]) -> list[Topic]:
        return topics(Model.from_state(state), vocabulary.words, labels)

    def explain(
        self, state: State, inputs: Documents, columns: Sequence[int]
    ) -> list[list[Evidence]]:
        return explain(Model.from_state(state), inputs, columns)

    def _grow(
        self, documents: Documents, targets: csr_array, held: list[ndarray], context: Context
    ) -> list[list[Tree]]:
        """For each label, a tree for each set of documents that is held out."""
        grower = Grower(
            documents,
            thesaurus.gather(self.relations, self.thesaurus, documents, context),
            keywords=self.keywords,
            cooccurrence=self.cooccurrence,
            context=self.context,
        )
        forests = []
        for trees in zip(
            *(grower.grow(targets, np.flatnonzero(~out)) for out in held), strict=True
        ):
            forests.append(list(trees))
            context.progress("Growing topic trees", len(forests), targets.shape[1])
        return forests

    def _train_topic(
        self, trees: list[Tree], features: Features, truth: ndarray, held: list[ndarray]
    ) -> tuple[Net, ndarray]:
        """The net to keep, and each document's margin from a net that didn't see it."""
        unseen = np.empty(len(truth))
        for tree, out in zip(trees, held, strict=True):
            inputs, rows = features.of(tree), np.flatnonzero(~out)
            net = train(tree, inputs.take(rows), truth[rows], LOCAL_BALANCE[self.balance])
            unseen[out] = Batch(tree, inputs.take(np.flatnonzero(out))).forward(net.weights).margins
        return trim(net), unseen

    def _arbitrate(
        self, margins: ndarray, truth: ndarray, folds: ndarray, context: Context
    ) -> tuple[Expert, ndarray]:
        """The expert, and each document's scores from an expert that didn't see it."""
        if not self.expert:
            return Expert.silent(margins.shape[1]), margins
        scores, balance = np.empty_like(margins), EXPERT_BALANCE[self.balance]
        for fold in np.unique(folds):
            context.progress("Training the global expert", int(fold), FOLDS)
            out = folds == fold
            scores[out] = expert.train(margins[~out], truth[~out], balance).decide(margins[out])
        return expert.train(margins, truth, balance), scores


def _columns(targets: csr_array) -> Iterator[ndarray]:
    by_label = targets.T.tocsr()
    for column in range(targets.shape[1]):
        yield by_label[[column]].toarray()[0]


def _affordable(examples: Examples, seed: int) -> tuple[ndarray, Documents]:
    """All the examples or, of too many, a random sample in which every label has some."""
    documents: Documents = examples.inputs
    order = np.random.default_rng(seed).permutation(len(documents))
    probe = documents.subset(np.sort(order[:200]))
    length = max(1, len(probe.tokens.ids) / len(probe))
    room = min(MOST_EXAMPLES, int(MOST_TOKENS / length))
    if room >= len(documents):
        return np.arange(len(documents)), documents
    members = examples.targets[order].tocsc()
    ranks = np.arange(members.nnz) - np.repeat(members.indptr[:-1], np.diff(members.indptr))
    used = np.union1d(order[:room], order[members.indices[ranks < LEAST_A_LABEL]])
    return used, documents.subset(used)
