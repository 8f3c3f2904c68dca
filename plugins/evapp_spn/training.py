"""The first stage of training: one topic's local net, by back-propagation, and its trimming."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np
from numpy import ndarray

from evapp_spn.descent import MARGIN, Error, descend, positive_weight
from evapp_spn.features import Inputs
from evapp_spn.net import Batch, Net, Weights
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
