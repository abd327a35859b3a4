"""Attention pooling (Ilse et al. 2018): a small network learns which instances to listen to."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
from scipy.special import expit, logsumexp

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags, BagsLike
from milviz.bags.kinds import Components
from milviz.classifiers.base import InstanceClassifier, InstanceRegressor
from milviz.classifiers.solvers.network import POOLINGS, Network, Pass, steps_for, train
from milviz.classifiers.staged import Staged
from milviz.runtime.checks import check_choice, check_count

_FEWEST_STEPS, _FEWEST_EPOCHS = 300, 5
_STEPS_A_STAGE = 10
# Bags that are all alike score 0 but for float32 rounding, whose sign must not decide a class.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class _Trained:
    """A network, with the target's own units and shape."""

    stages: dict[int, Network]
    shape: tuple[int, ...]
    centre: float = 0.0
    unit: float = 1.0
    usual_pull: Floats | float = 0.0
    """The logarithm of the mean claim to attention in the median training bag."""

    @property
    def network(self) -> Network:
        return self.stages[max(self.stages)]

    def runs(self, bags: AnyArray) -> Iterator[Pass]:
        # A bag at a time, so that its score does not depend on which others come with it.
        return (self.network.forward(bag, np.array([0, len(bag)])) for bag in bags)

    def stacked(self, parts: Iterator[AnyArray]) -> Floats:
        return np.concatenate(list(parts), dtype=np.float64).reshape(-1, *self.shape)

    def __call__(self, bags: AnyArray) -> Floats:
        outputs = self.stacked(run.outputs for run in self.runs(bags))
        return np.where(np.abs(outputs) < _ROUNDING, 0, outputs) * self.unit + self.centre


class _Attention(Staged):
    head_: _Trained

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

    def _fit_description(self, bags: Bags, seed: int) -> AnyArray:
        check_choice("pooling", self.pooling, POOLINGS)
        check_count("n_components", self.n_components)
        self.components_ = Components.of(bags, self.n_components)
        return self._describe(bags)

    def _describe(self, bags: Bags) -> AnyArray:
        return np.fromiter(map(self.components_, bags), object, len(bags))

    def _fit_head(
        self, items: AnyArray, y: AnyArray, groups: AnyArray | None, seed: int, inner: bool
    ) -> _Trained:
        if (steps := self.n_steps) is None:
            steps = max(_FEWEST_STEPS, steps_for(len(items), _FEWEST_EPOCHS))
        check_count("n_steps", steps)
        centre, unit = (0.0, 1.0) if y.dtype == bool else (y.mean(), y.std() or 1.0)
        columns = (y if y.dtype == bool else (y - centre) / unit).reshape(len(y), -1)
        stages = {
            step: replace(network, parameters=network.parameters.copy())
            for step, network in enumerate(
                islice(train(items, columns, self.pooling, seed), steps + 1)
            )
            if step == steps or step % _STEPS_A_STAGE == 0
        }
        trained = _Trained(stages, y.shape[1:], centre, unit)
        if inner:
            return trained
        pulls = map(trained.network.pull, trained.runs(items))
        usual = np.median([logsumexp(pull, axis=0, b=1 / len(pull)) for pull in pulls], axis=0)
        return replace(trained, usual_pull=usual)

    def _score_instances(self, bags: Bags) -> Floats:
        # Its weight in its own bag would be large wherever the bag is small.
        head = self.head_
        return head.unit * head.stacked(
            expit(head.network.pull(run) - head.usual_pull) * run.own
            for run in head.runs(self._describe(bags))
        )

    def instance_weights(self, bags: BagsLike) -> Floats:
        """Each instance's weight in its bag. A bag's add up to 1, and have no sign."""
        runs = self.head_.runs(self._describe(self._checked(bags)))
        return self.head_.stacked(run.weights for run in runs)

    def stages(self) -> Iterator[tuple[int, Self]]:
        """The model as it was at the start of training, and after every tenth step."""
        for step, network in self.head_.stages.items():
            earlier = copy(self)
            earlier.head_ = replace(self.head_, stages={step: network})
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
