"""The network of Ilse, Tomczak and Welling 2018, its gradient, and Adam to train it.

    h = relu(x W₁ + b₁)      extractor
    l = h W₂ + b₂            each instance's own output
    a = softmax(tanh(h V + c) U) over the bag      pool
    output = Σ a·l

Σ a·l equals the paper's linear head on the pooled Σ a·h. Each output has its own column of a.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import prod
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.pooling import bag_max, bag_sum

POOLINGS = ("attention", "mean", "max")
_HIDDEN, _GATE = 32, 16
_BATCH = 8
# A step sees a fresh quarter of a large bag, within these bounds. The network then cannot lean on
# a bag's one clearest instance, and learns the others of its kind too.
_FEWEST_SEEN, _MOST_SEEN = 128, 1024
_RATE, _DECAY = 0.01, 0.001


class Pass(NamedTuple):
    """What a run of bags gives. All but ``outputs`` have a row for each instance."""

    hidden: AnyArray
    gate: AnyArray
    own: AnyArray
    weights: AnyArray
    outputs: AnyArray


@dataclass(frozen=True)
class Network:
    parameters: AnyArray
    """All layers in one vector."""
    n_inputs: int
    n_outputs: int
    pooling: str

    @classmethod
    def start(
        cls, n_inputs: int, n_outputs: int, pooling: str, random: np.random.Generator
    ) -> Self:
        parts = [
            random.uniform(-1, 1, shape).ravel() / np.sqrt(shape[0] if len(shape) == 2 else _HIDDEN)
            for shape in _shapes(n_inputs, n_outputs)
        ]
        return cls(np.concatenate(parts, dtype=np.float32), n_inputs, n_outputs, pooling)

    @cached_property
    def _layers(self) -> list[AnyArray]:
        shapes = _shapes(self.n_inputs, self.n_outputs)
        parts = np.split(self.parameters, np.cumsum([prod(shape) for shape in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_layers"}

    def forward(self, points: AnyArray, offsets: Ints) -> Pass:
        w1, b1, w2, b2, v, c, u = self._layers
        hidden = np.maximum(points @ w1 + b1, 0)
        gate, own, sizes = np.tanh(hidden @ v + c), hidden @ w2 + b2, np.diff(offsets)
        ranks = {"attention": gate @ u, "mean": np.zeros_like(own), "max": own}[self.pooling]
        ranks = ranks - bag_max(ranks, offsets).repeat(sizes, axis=0)
        weights = (ranks == 0).astype(own.dtype) if self.pooling == "max" else np.exp(ranks)
        weights /= bag_sum(weights, offsets).repeat(sizes, axis=0)
        return Pass(hidden, gate, own, weights, bag_sum(weights * own, offsets))

    def pull(self, run: Pass) -> AnyArray:
        """The logarithm of each instance's claim to attention, before its bag's are added up."""
        return np.asarray(run.gate @ self._layers[-1] * (self.pooling == "attention"), np.float64)

    def gradient(self, points: AnyArray, offsets: Ints, run: Pass, slopes: AnyArray) -> AnyArray:
        """Of a loss whose derivatives by ``run.outputs`` are ``slopes``, as one vector."""
        _, _, w2, _, v, _, u = self._layers
        sizes, ones = np.diff(offsets), np.ones(len(points), points.dtype)
        by_own = run.weights * slopes.repeat(sizes, axis=0)
        by_rank = by_own * (run.own - run.outputs.repeat(sizes, axis=0))
        by_rank *= self.pooling == "attention"
        # np.dot, as matmul is slow on an inner side of 1.
        by_gate = np.dot(by_rank, u.T) * (1 - run.gate * run.gate)
        by_hidden = (np.dot(by_own, w2.T) + by_gate @ v.T) * (run.hidden > 0)
        layers = (points, by_hidden), (run.hidden, by_own), (run.hidden, by_gate)
        parts = [part for inputs, by in layers for part in (inputs.T @ by, ones @ by)]
        return np.concatenate([*parts, run.gate.T @ by_rank], axis=None)


def _shapes(n_inputs: int, n_outputs: int) -> list[tuple[int, ...]]:
    layers = (n_inputs, _HIDDEN), (_HIDDEN, n_outputs), (_HIDDEN, _GATE)
    return [*(shape for layer in layers for shape in (layer, layer[1:])), (_GATE, n_outputs)]


def loss_slopes(outputs: AnyArray, y: AnyArray, weights: Floats, logistic: bool) -> AnyArray:
    """Derivatives of the weighted logistic loss, or else of half the squared error."""
    errors = (expit(outputs) if logistic else outputs) - y
    return np.asarray(errors * weights, dtype=outputs.dtype)


def train(
    bags: AnyArray, y: AnyArray, pooling: str, seed: int, logistic: bool
) -> Iterator[Network]:
    """The network at the start and after each step of Adam, without end. It changes in place.

    ``bags`` holds an array of points for each bag, and ``y`` a column for each output.
    """
    random = np.random.default_rng(seed)
    network = Network.start(bags[0].shape[1], y.shape[1], pooling, random)
    weights = np.ones(y.shape)
    if logistic:
        # Both sides weigh the same in all, so that zero is a fair threshold for a rare class.
        weights /= 2 * np.where(y, y.mean(axis=0), 1 - y.mean(axis=0))
    parameters = network.parameters
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    for step, batch in zip(count(1), _batches(len(bags), random)):
        yield network
        chosen = [_sampled(bag, random) for bag in bags[batch]]
        points, offsets = np.concatenate(chosen), np.cumsum([0, *map(len, chosen)])
        run = network.forward(points, offsets)
        slopes = loss_slopes(run.outputs, y[batch], weights[batch] / len(batch), logistic)
        gradient = network.gradient(points, offsets, run, slopes) + _DECAY * parameters
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient * gradient - square)
        rate = _RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        parameters -= rate * mean / (np.sqrt(square) + 1e-8)


def steps_for(n_bags: int, epochs: int) -> int:
    return epochs * n_bags // _BATCH


def _batches(n_bags: int, random: np.random.Generator) -> Iterator[Ints]:
    while True:
        yield from np.array_split(random.permutation(n_bags), max(1, n_bags // _BATCH))


def _sampled(bag: AnyArray, random: np.random.Generator) -> AnyArray:
    if len(bag) <= _FEWEST_SEEN:
        return bag
    seen = min(max(len(bag) // 4, _FEWEST_SEEN), _MOST_SEEN)
    return bag.take(random.choice(len(bag), seen, replace=False), axis=0)
