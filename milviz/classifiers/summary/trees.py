"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006) on bag summaries."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.scaling import Scaling
from milviz.bags.splits import Split
from milviz.bags.targets import Classes, Target
from milviz.classifiers.base import BagClassifier, BagRegressor
from milviz.classifiers.composed import Chosen, Composed, Head, seed_of
from milviz.classifiers.matrices import Matrices
from milviz.classifiers.summary.summaries import Summaries
from milviz.runtime.checks import check_count

# Together, the forests of five inner folds cost about what the final one does.
_INNER_SHARE = 4


class _ScaledSummaries(Summaries):
    """The trees work in single precision, and take values within 1e-7 for equal."""

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        self.scaling_ = Scaling.fit([super().__call__(bags)])

    def __call__(self, bags: Bags, matrices: Matrices | None = None) -> Floats:
        return self.scaling_.to_standard(super().__call__(bags)).clip(-1e30, 1e30)


@dataclass
class _Forest(Head):
    n_trees: int
    random_state: int | None

    def _settings(self) -> dict[str, Any]:
        check_count("n_trees", self.n_trees)
        seed = seed_of(self.random_state)
        return {"n_estimators": self.n_trees, "max_features": "sqrt", "random_state": seed}

    def held_out(
        self, table: Floats, target: Target, groups: AnyArray | None, splits: list[Split]
    ) -> Floats:
        smaller = replace(self, n_trees=-(-self.n_trees // _INNER_SHARE))
        return Head.held_out(smaller, table, target, groups, splits)


class _Votes(_Forest):
    def fit(self, table: Floats, target: Classes, groups: AnyArray | None) -> Chosen:
        self.trees = ExtraTreesClassifier(**self._settings()).fit(table, target.y)
        self.shares, self.shape = target.answers.mean(axis=0), target.score_shape
        return {}

    def __call__(self, table: Floats) -> Floats:
        # The excess over a class's share, so that zero is a fair threshold for a rare one.
        votes = self.trees.predict_proba(table)
        return np.asarray((votes if self.shape else votes[:, 1]) - self.shares)


class _Mean(_Forest):
    def fit(self, table: Floats, target: Target, groups: AnyArray | None) -> Chosen:
        # The trees would take a target in tiny units for a constant.
        y = target.answers
        self.centre, self.unit = y.mean(), y.std() or 1.0
        scaled = ((y - self.centre) / self.unit).round(6)
        self.trees = ExtraTreesRegressor(**self._settings()).fit(table, scaled)
        return {}

    def __call__(self, table: Floats) -> Floats:
        return np.asarray(self.trees.predict(table) * self.unit + self.centre)


class _OnSummaries(Composed):
    def __init__(self, n_trees: int = 300, *, random_state: int | None = 0) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def _representation(self) -> Summaries:
        return _ScaledSummaries()


class TreesClassifier(_OnSummaries, BagClassifier):
    """Extra trees on each feature's mean, minimum, maximum and SD in a bag.

    A score is the share of trees that vote for a class, less its share of the training bags.

    Parameters
    ----------
    n_trees : int
    random_state : int, optional

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> TreesClassifier(20).fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[5.1]]]).tolist()
    [1]
    """

    def _head(self) -> _Votes:
        return _Votes(self.n_trees, self.random_state)


class TreesRegressor(_OnSummaries, BagRegressor):
    """``TreesClassifier`` for a numeric target: the trees' mean prediction.

    Examples
    --------
    >>> levels = np.linspace(0, 1, 21)
    >>> model = TreesRegressor(20).fit(levels.reshape(21, 1, 1), levels)
    >>> model.predict([[[0.5]]]).round(2).tolist()
    [0.5]
    """

    def _head(self) -> _Mean:
        return _Mean(self.n_trees, self.random_state)
