"""The arithmetic of the local nets and the global expert."""

import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array

from evapp_spn import expert
from evapp_spn.descent import Error, positive_weight
from evapp_spn.inputs import Inputs
from evapp_spn.net import STIFFNESS, Batch, Net, Weights, objective, resting, train, trim, unflatten
from evapp_spn.tree import Tree

TREE = Tree(
    keywords=np.array([10, 11, 12, 13, 14]),
    nodes=np.array([0, 0, 1, 2, 2]),
    contexts=np.array([20, 21, 20, 22]),
    owners=np.array([0, 0, 2, 4]),
    information=np.array([0.5, 0.4, 0.3, 0.2, 0.1]),
)
SIZES = Weights.sizes(TREE)


def random_inputs(random, count):
    values = random.random((count, 5)) * (random.random((count, 5)) < 0.6)
    near = (random.random((count, 4)) < 0.5) & (values[:, TREE.owners] > 0)
    return Inputs(csr_array(values), csr_array(near))


def margins(weights, inputs, tree=TREE):
    return Batch(tree, inputs).forward(weights).margins


def squared_error(outputs, truth, weight):
    on_positives = weight * np.maximum(0, 1 - outputs) ** 2
    return np.where(truth, on_positives, np.maximum(0, 1 + outputs) ** 2).sum()


def test_output_follows_the_equations():
    weights = Weights(
        nodes=np.array([2.0, 3.0, 4.0]),
        keywords=np.array([1.0, 0.5, 1.5, 1.0, 1.0]),
        biases=np.array([0.2, 0.0, -0.3, 0.0, 0.0]),
        contexts=np.array([0.7, 0.9, 0.4, 5.0]),
        threshold=np.array([1.25]),
    )
    inputs = Inputs(csr_array([[0.6, 0.8, 0.5, 0, 0], [0] * 5]), csr_array([[1, 0, 1, 0], [0] * 4]))

    def sigmoid(value):
        return 1 / (1 + math.exp(-value))

    first = math.tanh((1.0 * 0.6 * sigmoid(0.7 - 0.2) + 0.5 * 0.8 * sigmoid(0)) / 2)
    second = math.tanh(1.5 * 0.5 * sigmoid(0.4 + 0.3) / 2)
    assert margins(weights, inputs) == pytest.approx([2 * first + 3 * second - 1.25, -1.25])


@pytest.mark.parametrize("seed", range(3))
def test_local_gradient_matches_finite_differences(seed):
    random = np.random.default_rng(seed)
    inputs, truth = random_inputs(random, 40), random.random(40) < 0.3
    flat = random.uniform(0.1, 3, sum(SIZES))

    def loss(flat):
        pull = np.repeat(STIFFNESS, SIZES) @ (flat - resting(TREE)) ** 2
        return squared_error(margins(unflatten(flat, SIZES), inputs), truth, 2.5) + pull

    gradient = objective(TREE, inputs, Error(truth, 2.5))
    assert gradient(flat) == pytest.approx(approx_fprime(flat, loss, 1e-7), abs=1e-3)


def test_expert_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    local, truth = random.normal(size=(30, 3)), random.random((30, 3)) < 0.4
    others = 1 - np.eye(4, 3)
    weights, balance = random.normal(size=(4, 3)) * others, np.array([1.0, 2.0, 3.0])

    def loss(flat):
        *influences, biases = flat.reshape(4, 3) * others
        scores = expert.Expert(csr_array(np.array(influences)), biases).decide(local)
        pull = expert.INFLUENCE_STIFFNESS * np.square(influences).sum()
        return (
            squared_error(scores, truth, balance) + pull + expert.BIAS_STIFFNESS * biases @ biases
        )

    gradient = expert.objective(local, Error(truth, balance))(weights)
    assert gradient.ravel() == pytest.approx(approx_fprime(weights.ravel(), loss, 1e-7), abs=1e-3)


def test_equal_balance_gives_both_sides_the_same_total_pull():
    truth = np.arange(50) < 4
    pulls = Error(truth, positive_weight(truth, 1)).gradient(np.zeros(50))
    assert pulls[truth].sum() == pytest.approx(-pulls[~truth].sum())


def test_weights_stay_positive_when_the_evidence_is_against_a_keyword():
    inputs = random_inputs(np.random.default_rng(1), 300)
    values = inputs.values.toarray()
    truth = (values[:, 0] > 0) & (values[:, 2] == 0)
    net = train(TREE, inputs, truth, balance=1)
    for weights in (net.weights.nodes, net.weights.keywords, net.weights.contexts):
        assert weights.min() > 0
    assert net.weights.keywords[2] < 1e-3 < 0.5 < net.weights.keywords[0]
    assert 12 not in trim(net).tree.keywords


def test_trimming_rewires_what_is_left():
    weights = Weights(
        nodes=np.array([2.0, 3.0, 4.0]),
        keywords=np.array([1.0, 1e-6, 1e-6, 0.5, 2.0]),
        biases=np.arange(5.0),
        contexts=np.array([1e-6, 0.9, 0.4, 0.6]),
        threshold=np.array([1.0]),
    )
    trimmed = trim(Net(TREE, weights))
    assert trimmed.tree.keywords.tolist() == [10, 13, 14]
    assert trimmed.tree.contexts.tolist() == [21, 22]
    inputs = random_inputs(np.random.default_rng(2), 20)
    left = Inputs(inputs.values[:, [0, 3, 4]], inputs.near[:, [1, 3]])
    expected = margins(weights, inputs)
    assert margins(trimmed.weights, left, trimmed.tree) == pytest.approx(expected, abs=1e-5)


def test_expert_learns_support_and_opposition_and_ignores_nets_that_are_off():
    # Wheat is always grain, which its own net misses; the oil net fires wrongly on wheat.
    local = np.repeat([[1.5, -0.3, 0.3], [-1, 1, -1], [-1, -1, 1]], 100, axis=0).astype(np.float32)
    truth = np.repeat([[1, 1, 0], [0, 1, 0], [0, 0, 1]], 100, axis=0).astype(bool)
    learned = expert.train(local, truth, balance=0)
    assert learned.influences[0, 1] > 0 > learned.influences[0, 2]
    assert np.array_equal(learned.decide(local) > 0, truth)
    off = -np.ones((1, 3))
    assert learned.decide(off) == pytest.approx(off - learned.biases)
