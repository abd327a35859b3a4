"""An estimator in two parts: a representation that sees no labels, and a head that learns."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import check_random_state

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.splits import Split
from milviz.bags.targets import Target
from milviz.classifiers.base import BagEstimator
from milviz.classifiers.matrices import Matrices
from milviz.dissimilarity import Distance
from milviz.runtime.checks import check_seed

Chosen = dict[str, float]
"""What the training bags decided, such as k."""


class Representation:
    """Turns each bag into one item, such as a row of a table or of a matrix."""

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        """Learn what is needed from the training bags, if anything."""

    def __call__(self, bags: Bags, matrices: Matrices) -> AnyArray:
        raise NotImplementedError


class Head:
    """Learns a target from the training bags' items, and scores any items."""

    def fit(self, items: AnyArray, target: Any, groups: AnyArray | None) -> Chosen:
        raise NotImplementedError

    def __call__(self, items: AnyArray) -> Floats:
        raise NotImplementedError

    def held_out(
        self, items: AnyArray, target: Any, groups: AnyArray | None, splits: list[Split]
    ) -> Floats:
        """Each training item's score in the split that tests it. A head on a matrix has its own."""
        scores, head = np.zeros(target.answers.shape), copy(self)
        for train, test in splits:
            head.fit(items[train], target[train], None if groups is None else groups[train])
            scores[test] = head(items[test])
        return scores


class Composed(BagEstimator):
    """A subclass writes ``_representation`` and ``_head``, which build the parts unfitted.

    It gets each of their attributes that end in an underscore, and each of the head's choices.
    """

    keeps_float32 = True

    def _representation(self) -> Representation:
        raise NotImplementedError

    def _head(self) -> Head:
        raise NotImplementedError

    @property
    def distance(self) -> Distance | None:
        return getattr(self._representation(), "distance", None)

    def _learn(self, bags: Bags, target: Target, matrices: Matrices) -> None:
        self.representation_: Any = self._representation()
        self.head_: Any = self._head()
        self.representation_.fit(bags, matrices)
        self.chosen_ = self.head_.fit(self.representation_(bags, matrices), target, bags.groups)
        learned = vars(self.representation_) | vars(self.head_)
        learned |= {f"{name}_": value for name, value in self.chosen_.items()}
        for name, value in learned.items():
            if name.endswith("_"):
                setattr(self, name, value)

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        scores = np.asarray(self.head_(self.representation_(bags, matrices)), dtype=np.float64)
        return without_noise(scores) if is_classifier(self) and self.distance else scores

    def held_out(self, bags: Bags, splits: list[Split], matrices: Matrices) -> Floats:
        """Out-of-fold scores of the bags that it was fitted on. Only the head is fitted again."""
        items = self.representation_(bags, matrices)
        return np.asarray(self.head_.held_out(items, self.target_, bags.groups, splits))


def without_noise(scores: Floats) -> Floats:
    """Drop the last digits, which depend on a bag's place in a matrix product and would rank it."""
    mantissas, exponents = np.frexp(scores.round(10))
    return np.asarray(np.ldexp(mantissas.round(9), exponents))


def seed_of(random_state: int | None) -> int:
    check_seed(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
