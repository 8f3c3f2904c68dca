"""A topic's local perceptron net: its weights, its output and its gradients.

meaning  = value * sigmoid(weights of the context words near the keyword - bias)
activity = tanh(sum of weight * meaning over the node's keywords / 2)
margin   = sum of weight * activity over the nodes - threshold
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from evapp_spn.features import Inputs
from evapp_spn.tree import Tree


class Weights(NamedTuple):
    nodes: ndarray
    keywords: ndarray
    biases: ndarray
    contexts: ndarray
    threshold: ndarray
    """An array of one."""

    @staticmethod
    def sizes(tree: Tree) -> list[int]:
        return [tree.node_count, len(tree.keywords), len(tree.keywords), len(tree.contexts), 1]


@dataclass(frozen=True)
class Net:
    tree: Tree
    weights: Weights


class Signals(NamedTuple):
    """What passed through a net. Gates and votes are for each of a batch's keyword entries."""

    gates: ndarray
    meanings: ndarray
    votes: ndarray
    activities: ndarray
    margins: ndarray


class Batch:
    """Documents laid out for one tree, as flat lists of just the parts of it that they touch.

    An entry is a keyword in a document, a hit is a context word near an entry's keyword, and a
    firing is a node in a document.
    """

    def __init__(self, tree: Tree, inputs: Inputs) -> None:
        self._size, width = inputs.values.shape
        rows = np.arange(self._size)
        self.values = inputs.values.data.astype(np.float64)
        self.entry_rows = np.repeat(rows, np.diff(inputs.values.indptr))
        self.entry_keywords = inputs.values.indices.astype(np.intp)
        self.hit_contexts = inputs.near.indices.astype(np.intp)
        hit_rows = np.repeat(rows, np.diff(inputs.near.indptr))
        self.hit_entries = np.searchsorted(
            self.entry_rows * width + self.entry_keywords,
            hit_rows * width + tree.owners[self.hit_contexts],
        )
        # Keywords are in the order of their nodes, so a firing's entries are side by side.
        entry_nodes = tree.nodes.astype(np.intp)[self.entry_keywords]
        begins = np.diff(self.entry_rows * width + entry_nodes, prepend=-1) != 0
        self.entry_firings = np.cumsum(begins) - 1
        firsts = np.flatnonzero(begins)
        self.firing_rows, self.firing_nodes = self.entry_rows[firsts], entry_nodes[firsts]

    def forward(self, weights: Weights) -> Signals:
        heard = np.bincount(
            self.hit_entries, weights.contexts.take(self.hit_contexts), len(self.values)
        )
        gates = 1 / (1 + np.exp(weights.biases.take(self.entry_keywords) - heard))
        meanings = self.values * gates
        votes = weights.keywords.take(self.entry_keywords) * meanings
        activities = np.tanh(np.bincount(self.entry_firings, votes) / 2)
        shares = weights.nodes.take(self.firing_nodes) * activities
        margins = np.bincount(self.firing_rows, shares, self._size) - weights.threshold
        return Signals(gates, meanings, votes, activities, margins)

    def backward(self, weights: Weights, signals: Signals, by_margin: ndarray) -> Weights:
        """Back-propagate an error's derivative by each margin to its derivative by each weight."""
        by_share = by_margin.take(self.firing_rows)
        slopes = weights.nodes.take(self.firing_nodes) * (1 - signals.activities**2) / 2
        by_vote = (by_share * slopes).take(self.entry_firings)
        by_heard = by_vote * signals.votes * (1 - signals.gates)
        keywords = len(weights.keywords)
        return Weights(
            nodes=np.bincount(self.firing_nodes, by_share * signals.activities, len(weights.nodes)),
            keywords=np.bincount(self.entry_keywords, by_vote * signals.meanings, keywords),
            biases=-np.bincount(self.entry_keywords, by_heard, keywords),
            contexts=np.bincount(
                self.hit_contexts, by_heard.take(self.hit_entries), len(weights.contexts)
            ),
            threshold=-by_margin.sum(keepdims=True),
        )
