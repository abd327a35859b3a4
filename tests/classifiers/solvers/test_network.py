from dataclasses import replace

import numpy as np
import pytest

from milviz.classifiers.solvers.network import POOLINGS, Network, loss_slopes
from tests.classifiers.planted import numeric_gradient

OFFSETS = np.array([0, 1, 5, 8])


def network_and_points(n_outputs, pooling):
    random = np.random.default_rng(0)
    network = Network.start(3, n_outputs, pooling, random)
    return replace(network, parameters=network.parameters * np.float64(2)), random.normal(
        size=(8, 3)
    )


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize(
    "y", [[[True], [False], [True]], np.eye(3, dtype=bool), [[0.3], [-1], [2]]]
)
def test_the_gradient_is_the_losss(pooling, y):
    y = np.array(y)
    network, points = network_and_points(y.shape[1], pooling)
    weights = np.linspace(0.5, 2, y.size).reshape(y.shape)

    def loss(parameters):
        outputs = replace(network, parameters=parameters).forward(points, OFFSETS).outputs
        each = np.logaddexp(0, outputs) - y * outputs if y.dtype == bool else (outputs - y) ** 2 / 2
        return (weights * each).sum()

    run = network.forward(points, OFFSETS)
    gradient = network.gradient(
        points, OFFSETS, run, loss_slopes(run.outputs, y, weights, y.dtype == bool)
    )
    assert gradient == pytest.approx(numeric_gradient(loss, network.parameters), abs=1e-6)


def test_the_output_is_a_linear_head_on_the_pooled_instances():
    network, points = network_and_points(1, "attention")
    w1, b1, w2, b2, v, c, u = network._layers
    hidden = np.maximum(points[1:5] @ w1 + b1, 0)
    attention = np.exp(np.tanh(hidden @ v + c) @ u)[:, 0]
    expected = attention / attention.sum() @ hidden @ w2 + b2
    assert network.forward(points, OFFSETS).outputs[1] == pytest.approx(expected)
