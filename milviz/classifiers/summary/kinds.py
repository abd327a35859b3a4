"""A sparse linear model on each bag's shares of instance kinds."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import lasso_path

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.repeats import project
from milviz.bags.splits import Split
from milviz.bags.targets import Target
from milviz.classifiers.base import InstanceClassifier, InstanceRegressor
from milviz.classifiers.composed import Chosen, Composed, Head, Representation, seed_of
from milviz.classifiers.matrices import Matrices
from milviz.decomposition.kinds import Components, Kinds
from milviz.runtime.checks import check_count

_INSTANCES_A_KIND, _FEWEST_KINDS = 10, 8
_SAMPLED_INSTANCES = 20_000
_INNER_FOLDS = 3
# Shares of the least penalty that leaves every weight at zero.
_PENALTIES = np.geomspace(0.7, 0.02, 8)


@dataclass
class _Shares(Representation):
    """Square roots of the shares, which have about the same noise for rare and common kinds."""

    n_kinds: int
    random_state: int | None

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        check_count("n_kinds", self.n_kinds)
        count = min(self.n_kinds, max(_FEWEST_KINDS, bags.n_instances // _INSTANCES_A_KIND))
        self.components_ = Components.of(bags)
        points = self.components_(bags.sample(_SAMPLED_INSTANCES))
        self.kinds_ = Kinds.fit(points, count, seed_of(self.random_state))

    def __call__(self, bags: Bags, matrices: Matrices) -> Floats:
        return np.sqrt([self.kinds_.shares(self.kinds_of(bag)) for bag in bags])

    def kinds_of(self, bag: Floats) -> Ints:
        return self.kinds_(self.components_(bag))


@dataclass
class _Lasso(Head):
    random_state: int | None

    def fit(self, table: Floats, target: Target, groups: AnyArray | None) -> Chosen:
        splits = target.inner_splits(groups, _INNER_FOLDS, seed_of(self.random_state))
        columns = target.answers.reshape(len(table), -1).T.astype(float)
        weights = np.array([_lasso(table, column, splits) for column in columns]).T
        self.weights = weights.reshape(-1, *target.score_shape)
        self.intercept = target.usual_score - table.mean(axis=0) @ self.weights
        return {}

    def __call__(self, table: Floats) -> Floats:
        return np.asarray(project(table, self.weights) + self.intercept)


class _OnKinds(Composed):
    head_: _Lasso

    def __init__(self, n_kinds: int = 200, *, random_state: int | None = 0) -> None:
        self.n_kinds = n_kinds
        self.random_state = random_state

    def _representation(self) -> _Shares:
        return _Shares(self.n_kinds, self.random_state)

    def _head(self) -> _Lasso:
        return _Lasso(self.random_state)

    def _score_instances(self, bags: Bags) -> Floats:
        kinds = np.concatenate([self.representation_.kinds_of(bag) for bag in bags])
        return self.head_.weights.take(kinds, axis=0)


def _lasso(table: Floats, y: Floats, splits: list[Split]) -> Floats:
    """The weights at the penalty with the least error on the splits."""
    errors = np.zeros(len(_PENALTIES))
    for train, test in splits:
        centred = table[test] - table[train].mean(axis=0)
        predicted = centred @ _path(table[train], y[train]) + y[train].mean()
        errors += np.square(predicted - y[test, None]).sum(axis=0)
    return _path(table, y)[:, errors.argmin()]


def _path(table: Floats, y: Floats) -> Floats:
    table, y = np.asfortranarray(table - table.mean(axis=0)), y - y.mean()
    if (largest := np.abs(y @ table).max() / len(y)) <= 1e-12 * np.abs(y).max():
        return np.zeros((table.shape[1], len(_PENALTIES)))
    settings = {"precompute": False, "check_input": False, "tol": 1e-3, "max_iter": 100_000}
    return np.asarray(lasso_path(table, y, alphas=largest * _PENALTIES, **settings)[1])


class KindsClassifier(_OnKinds, InstanceClassifier):
    """The lasso, on the square roots of a bag's shares of k-means clusters of instances.

    The clusters are found on 32 principal components, and inner folds choose the penalty. An
    instance's score is the weight of its kind, which for most kinds is zero.

    Parameters
    ----------
    n_kinds : int
        The most clusters. There is at most one for every ten training instances, or else eight.
    random_state : int, optional
        For k-means and the inner folds.

    Examples
    --------
    >>> bags = np.random.default_rng(0).normal(size=(20, 10, 2))
    >>> bags[1::2, 7] = 6
    >>> model = KindsClassifier().fit(bags, np.arange(20) % 2)
    >>> int(model.instance_scores(bags[1:2]).argmax())
    7
    """


class KindsRegressor(_OnKinds, InstanceRegressor):
    """``KindsClassifier`` for a numeric target.

    Examples
    --------
    >>> bags = [[[0.0]] * count + [[1.0]] * (12 - count) for count in range(13)]
    >>> KindsRegressor().fit(bags, np.arange(13)).score(bags, np.arange(13)) > 0.95
    True
    """
