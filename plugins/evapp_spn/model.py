"""A trained SPN as data, and in words: each label's tree, and the parts that a document fired."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from evapp.api import Documents, Evidence, State, Topic
from evapp_spn.expert import Expert
from evapp_spn.inputs import Features, Inputs
from evapp_spn.net import Batch, Net, Weights
from evapp_spn.tree import Tree

LABEL_WORDS = 10
NOTABLE_INFLUENCE = 0.05


@dataclass(frozen=True)
class Model:
    term_weights: ndarray
    nets: list[Net]
    expert: Expert

    @classmethod
    def from_state(cls, state: State) -> Model:
        nets = [Net(Tree(**net["tree"]), Weights(**net["weights"])) for net in state["nets"]]
        return cls(state["term_weights"], nets, Expert(**state["expert"]))

    def to_state(self) -> State:
        nets = [{"tree": vars(net.tree), "weights": net.weights._asdict()} for net in self.nets]
        return {"term_weights": self.term_weights, "nets": nets, "expert": vars(self.expert)}

    def read(self, documents: Documents) -> Features:
        return Features(documents, self.term_weights, [net.tree for net in self.nets])

    def scores(self, documents: Documents) -> ndarray:
        features = self.read(documents)
        margins = np.empty((len(documents), len(self.nets)), dtype=np.float32)
        for column, net in enumerate(self.nets):
            margins[:, column] = Batch(net.tree, features.of(net.tree)).forward(net.weights).margins
        return self.expert.decide(margins)


class NamedNet:
    """A local net with real words for its parts."""

    def __init__(self, net: Net, words: Sequence[str]) -> None:
        self._tree, self._weights = net.tree, net.weights
        self._keywords = [words[term] for term in net.tree.keywords.tolist()]
        self._contexts = [words[term] for term in net.tree.contexts.tolist()]
        self._node_starts = _starts(net.tree.nodes, net.tree.node_count)
        self._context_starts = _starts(net.tree.owners, len(self._keywords))
        self._ranked_nodes = _strongest(np.arange(net.tree.node_count), net.weights.nodes)

    def best_words(self) -> list[str]:
        strengths = self._weights.keywords * self._weights.nodes[self._tree.nodes]
        best = _strongest(np.arange(len(strengths)), strengths)[:LABEL_WORDS]
        return [self._keywords[keyword] for keyword in best]

    def nodes(self) -> list[Topic]:
        return [self._node(node) for node in self._ranked_nodes]

    def evidence(self, inputs: Inputs) -> list[list[Evidence]]:
        """Each document's keywords. A node's output is shared among them as their votes are."""
        batch = Batch(self._tree, inputs)
        signals = batch.forward(self._weights)
        outputs = self._weights.nodes[batch.firing_nodes] * signals.activities
        votes = np.bincount(batch.entry_firings, signals.votes)
        shares = signals.votes * (outputs / votes)[batch.entry_firings]
        hit_starts = _starts(batch.hit_entries, len(shares))
        reasons: list[list[Evidence]] = [[] for _ in range(inputs.values.shape[0])]
        for entry in np.argsort(-shares, kind="stable"):
            keyword = batch.entry_keywords[entry]
            note = self._node_name(self._tree.nodes[keyword])
            if near := self._near(batch.hit_contexts[hit_starts[entry] : hit_starts[entry + 1]]):
                note += f"; near {', '.join(near)}"
            reason = Evidence(self._keywords[keyword], float(shares[entry]), note)
            reasons[batch.entry_rows[entry]].append(reason)
        return reasons

    def _node(self, node: int) -> Topic:
        members = _strongest(np.arange(*self._node_starts[node : node + 2]), self._weights.keywords)
        gated = [
            Topic(f"{self._keywords[keyword]} near", near, float(self._weights.keywords[keyword]))
            for keyword in members
            if (near := self._near(np.arange(*self._context_starts[keyword : keyword + 2])))
        ]
        words = [self._keywords[keyword] for keyword in members]
        return Topic(self._node_name(node), words, float(self._weights.nodes[node]), children=gated)

    def _node_name(self, node: int) -> str:
        kind = "common-attribute node" if node == self._ranked_nodes[0] else "node"
        return f"{kind} {self._keywords[self._node_starts[node]]}"

    def _near(self, contexts: ndarray) -> list[str]:
        return [self._contexts[place] for place in _strongest(contexts, self._weights.contexts)]


def topics(model: Model, words: Sequence[str], labels: Sequence[str]) -> list[Topic]:
    influences = model.expert.influences.T.tocsr()
    trees = []
    for column, (label, net) in enumerate(zip(labels, model.nets, strict=True)):
        named, influence = NamedNet(net, words), influences[[column]].toarray()[0]
        others = _others("supported by", influence, labels)
        others += _others("opposed by", -influence, labels)
        note = f"{net.tree.node_count} nodes, {len(net.tree.keywords)} keywords"
        children = [*others, *named.nodes()]
        trees.append(Topic(label, named.best_words(), note=note, children=children, column=column))
    return trees


def explain(model: Model, documents: Documents, columns: Sequence[int]) -> list[list[Evidence]]:
    features, words = model.read(documents), documents.vocabulary.words
    reasons: dict[int, list[Evidence]] = {}
    for column in set(columns):
        net, rows = model.nets[column], np.flatnonzero(np.equal(columns, column))
        found = NamedNet(net, words).evidence(features.of(net.tree).take(rows))
        reasons.update(zip(rows.tolist(), found, strict=True))
    return [reasons[row] for row in range(len(documents))]


def _others(name: str, influence: ndarray, labels: Sequence[str]) -> list[Topic]:
    notable = _strongest(np.flatnonzero(influence >= NOTABLE_INFLUENCE), influence)
    return [Topic(name, [labels[other] for other in notable])] if notable else []


def _strongest(places: ndarray, weights: ndarray) -> list[int]:
    return places[np.argsort(-weights[places], kind="stable")].tolist()


def _starts(parents: ndarray, count: int) -> ndarray:
    """Where each parent's children begin, in a list that is sorted by parent."""
    return np.searchsorted(parents, np.arange(count + 1))
