"""Attention pooling (Ilse et al. 2018): a small network learns which instances to listen to."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
from scipy.special import expit, logsumexp
from sklearn.base import is_classifier

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags, BagsLike
from milviz.bags.targets import Target
from milviz.classifiers.base import InstanceClassifier, InstanceRegressor
from milviz.classifiers.composed import Chosen, Composed, Head, Representation, seed_of
from milviz.classifiers.matrices import Matrices
from milviz.classifiers.solvers.network import POOLINGS, Network, Pass, steps_for, train
from milviz.decomposition.kinds import Components
from milviz.runtime.checks import check_choice, check_count

_FEWEST_STEPS, _FEWEST_EPOCHS = 300, 5
_STEPS_A_STAGE = 10
# Bags that are all alike score 0 but for float32 rounding, whose sign must not decide a class.
_ROUNDING = 1e-5


@dataclass
class OnComponents(Representation):
    """Each bag stays a bag, with its instances on principal components."""

    count: int

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        check_count("n_components", self.count)
        self.components_ = Components.of(bags, self.count)

    def __call__(self, bags: Bags, matrices: Matrices | None = None) -> AnyArray:
        return np.fromiter(map(self.components_, bags), object, len(bags))


@dataclass
class _Pooling(Head):
    """A network at each stage of its training, with the target's own units and shape."""

    pooling: str
    n_steps: int | None
    random_state: int | None
    logistic: bool

    def fit(self, items: AnyArray, target: Target, groups: AnyArray | None) -> Chosen:
        check_choice("pooling", self.pooling, POOLINGS)
        if (steps := self.n_steps) is None:
            steps = max(_FEWEST_STEPS, steps_for(len(items), _FEWEST_EPOCHS))
        check_count("n_steps", steps)
        y, self.shape = target.answers.reshape(len(items), -1), target.score_shape
        self.centre, self.unit = 0.0, 1.0
        if not self.logistic:
            self.centre, self.unit = y.mean(), y.std() or 1.0
            y = (y - self.centre) / self.unit
        training = train(items, y, self.pooling, seed_of(self.random_state), self.logistic)
        self.stages = {
            step: replace(network, parameters=network.parameters.copy())
            for step, network in enumerate(islice(training, steps + 1))
            if step == steps or step % _STEPS_A_STAGE == 0
        }
        self.network: Network = self.stages[steps]
        pulls = map(self.network.pull, self._runs(items))
        self.usual_pull = np.median([logsumexp(p, axis=0, b=1 / len(p)) for p in pulls], axis=0)
        return {}

    def __call__(self, items: AnyArray) -> Floats:
        outputs = self._stacked(run.outputs for run in self._runs(items))
        return np.where(np.abs(outputs) < _ROUNDING, 0, outputs) * self.unit + self.centre

    def instance_scores(self, items: AnyArray) -> Floats:
        # An instance's weight in its own bag would be large wherever the bag is small.
        return self.unit * self._stacked(
            expit(self.network.pull(run) - self.usual_pull) * run.own for run in self._runs(items)
        )

    def instance_weights(self, items: AnyArray) -> Floats:
        return self._stacked(run.weights for run in self._runs(items))

    def _runs(self, items: AnyArray) -> Iterator[Pass]:
        # A bag at a time, so that its score does not depend on which others come with it.
        return (self.network.forward(bag, np.array([0, len(bag)])) for bag in items)

    def _stacked(self, parts: Iterator[AnyArray]) -> Floats:
        return np.concatenate(list(parts), dtype=np.float64).reshape(-1, *self.shape)


class _Attention(Composed):
    head_: _Pooling

    def __init__(
        self,
        pooling: str = "attention",
        *,
        n_components: int = 32,
        n_steps: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.pooling = pooling
        self.n_components = n_components
        self.n_steps = n_steps
        self.random_state = random_state

    def _representation(self) -> OnComponents:
        return OnComponents(self.n_components)

    def _head(self) -> _Pooling:
        return _Pooling(self.pooling, self.n_steps, self.random_state, is_classifier(self))

    def _score_instances(self, bags: Bags) -> Floats:
        return self.head_.instance_scores(self.representation_(bags))

    def instance_weights(self, bags: BagsLike) -> Floats:
        """Each instance's weight in its bag. A bag's add up to 1, and have no sign."""
        bags = self._checked(bags)
        return self.head_.instance_weights(self.representation_(bags))

    def stages(self) -> Iterator[tuple[int, Self]]:
        """The model as it was at the start of training, and after every tenth step."""
        for step, network in self.head_.stages.items():
            earlier = copy(self)
            earlier.head_ = copy(self.head_)
            earlier.head_.network = network
            yield step, earlier


class AttentionClassifier(_Attention, InstanceClassifier):
    """A network gives each instance a log-odds and a weight. A bag's score is their weighted mean.

    An instance's score is its log-odds times the weight that it would get beside one usual training
    instance, so it does not depend on its bag. The network has 32 ReLU units and 16 tanh units, and
    Adam trains it on about 8 bags a step. Of a bag with over 128 instances, a step sees a sample.

    Parameters
    ----------
    pooling : {"attention", "mean", "max"}
        Learned weights, equal weights, or all weight on the instance with the highest log-odds.
    n_components : int
        The network sees this many principal components of the training instances.
    n_steps : int, optional
        By default 300, or five passes over the bags if that is more.
    random_state : int, optional
        For the starting weights and the order of the bags.

    Examples
    --------
    >>> bags = np.random.default_rng(0).normal(size=(20, 30, 2))
    >>> bags[1::2, 7] += 6
    >>> model = AttentionClassifier().fit(bags, np.arange(20) % 2)
    >>> int(model.instance_scores(bags[1:2]).argmax())
    7
    """


class AttentionRegressor(_Attention, InstanceRegressor):
    """``AttentionClassifier`` for a numeric target, with the squared error as its loss.

    Examples
    --------
    >>> bags = np.random.default_rng(0).normal(size=(40, 10, 2))
    >>> largest = bags[:, :, 0].max(axis=1)
    >>> AttentionRegressor().fit(bags, largest).score(bags, largest) > 0.8
    True
    """
