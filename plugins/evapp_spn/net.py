"""A topic's local perceptron net: its output, its training by back-propagation, and its trimming.

meaning  = value * sigmoid(weights of the context words near the keyword - bias)
activity = tanh(sum of weight * meaning over the node's keywords / 2)
margin   = sum of weight * activity over the nodes - threshold
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from evapp_spn.descent import MARGIN, Error, descend, positive_weight
from evapp_spn.inputs import Inputs
from evapp_spn.tree import Tree

# For each kind of weight, in the order of `Weights`: where it rests without evidence, how hard it
# is drawn there, and its least value. The floors are the paper's equation 12.
RESTING = (2.0, 0.0, 0.0, 0.0, 1.0)
STIFFNESS = (2.0, 2.5, 0.1, 0.1, 3.0)
FLOORS = (1e-6, 1e-6, -np.inf, 1e-6, -np.inf)
INFORMATION_BONUS = 1.0

STEPS = (12, 28)
RATE = 0.3
BASE_RIVALS = 150
TINY_WEIGHT = 0.02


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


def train(tree: Tree, inputs: Inputs, truth: ndarray, balance: float) -> Net:
    """Fit a tree's weights to documents, of which `truth` marks the topic's own."""
    sizes = Weights.sizes(tree)
    flat = resting(tree)
    if not len(tree.keywords):
        return Net(tree, unflatten(flat, sizes))
    unflatten(flat, sizes).keywords[:] = np.sqrt(tree.information / tree.information.max())
    everything = Batch(tree, inputs)
    weight = positive_weight(truth, balance)
    for steps in STEPS:
        rows = _contenders(everything.forward(unflatten(flat, sizes)).margins, truth)
        gradient = objective(tree, inputs.take(rows), Error(truth[rows], weight))
        flat = descend(gradient, flat, steps=steps, rate=RATE, floor=np.repeat(FLOORS, sizes))
    return Net(tree, unflatten(flat, sizes))


def objective(tree: Tree, inputs: Inputs, error: Error) -> Callable[[ndarray], ndarray]:
    """The gradient of the error, plus the pull towards rest, for weights laid end to end."""
    batch, sizes = Batch(tree, inputs), Weights.sizes(tree)
    rest, pull = resting(tree), 2 * np.repeat(STIFFNESS, sizes)

    def gradient(flat: ndarray) -> ndarray:
        weights = unflatten(flat, sizes)
        signals = batch.forward(weights)
        slopes = batch.backward(weights, signals, error.gradient(signals.margins))
        return np.concatenate(slopes) + pull * (flat - rest)

    return gradient


def resting(tree: Tree) -> ndarray:
    """The weights that no evidence has moved. A more informative node rests higher."""
    flat = np.repeat(RESTING, Weights.sizes(tree))
    values = np.bincount(tree.nodes, tree.information)
    flat[: len(values)] += INFORMATION_BONUS * values / values.max(initial=0)
    return flat


def unflatten(flat: ndarray, sizes: list[int]) -> Weights:
    return Weights(*(flat[start:end] for start, end in pairwise(accumulate(sizes, initial=0))))


def _contenders(margins: ndarray, truth: ndarray) -> ndarray:
    """The topic's documents and their closest rivals. The rest add little or no error."""
    positives, negatives = np.flatnonzero(truth), np.flatnonzero(~truth)
    least = BASE_RIVALS + 2 * len(positives)
    in_error = np.count_nonzero(margins[negatives] > -MARGIN)
    count = min(max(least, int(1.2 * in_error)), 4 * least)
    if count < len(negatives):
        negatives = negatives[np.argpartition(-margins[negatives], count)[:count]]
    return np.concatenate([positives, np.sort(negatives)])


def trim(net: Net) -> Net:
    """Drop the keywords and context words whose weights are tiny."""
    tree, weights = net.tree, net.weights
    keywords = weights.keywords >= TINY_WEIGHT * min(1, weights.keywords.max(initial=0))
    contexts = (weights.contexts >= TINY_WEIGHT) & keywords[tree.owners]
    kept = (
        weights.nodes[np.unique(tree.nodes[keywords])],
        weights.keywords[keywords],
        weights.biases[keywords],
        weights.contexts[contexts],
        weights.threshold,
    )
    return Net(tree.keep(keywords, contexts), Weights(*(part.astype(np.float32) for part in kept)))
