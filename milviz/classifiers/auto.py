"""One recipe for any data: several cheap methods, weighted by how they do on training bags."""

from typing import Any

import numpy as np

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.bags.scaling import feature_range
from milviz.bags.targets import Target
from milviz.classifiers.base import BagEstimator, InstanceClassifier, InstanceRegressor
from milviz.classifiers.candidates import classifiers_for, distances_for, regressors_for
from milviz.classifiers.composed import Composed, seed_of, without_noise
from milviz.classifiers.instance_scale import InstanceScale
from milviz.classifiers.matrices import Matrices
from milviz.dissimilarity import Distance
from milviz.dissimilarity.block import MetricLike
from milviz.metrics import area_under_roc

_TELLING = ("attention", "kinds", "rare")
_INNER_FOLDS = 5
_SMALLEST_ERROR = 0.005
_SMALLEST_WEIGHT = 0.02


class _Auto(BagEstimator):
    keeps_float32 = True

    def __init__(
        self,
        *,
        metric: MetricLike = "sqeuclidean",
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _candidates(self, bags: Bags, seed: int, **options: Any) -> dict[str, Composed]:
        raise NotImplementedError

    def _weigh(self, held_out: dict[str, Floats]) -> dict[str, float]:
        raise NotImplementedError

    def _unit(self, held_out: Floats) -> float:
        """What a candidate's scores are divided by, so that they can be averaged."""
        return 1.0

    def distances(self, bags: Bags) -> tuple[Distance, ...]:
        return tuple(distances_for(bags, self.metric).values())

    def _learn(self, bags: Bags, target: Target, matrices: Matrices) -> None:
        # In a large bag, a few values beyond the training range cannot drown the others.
        self.range_ = None if bags.is_large else feature_range(bags)
        splits = target.inner_splits(bags.groups, _INNER_FOLDS, self.random_state)
        options = {"metric": self.metric, "n_jobs": self.n_jobs}
        members: Any = self._candidates(bags, seed_of(self.random_state), **options)
        held_out = {
            name: each.fit_target(bags, target, matrices).held_out(bags, splits, matrices)
            for name, each in members.items()
        }
        telling = self._weigh({name: held_out[name] for name in _TELLING if name in members})
        self.telling_ = [
            (weight, members[name], InstanceScale.fit(members[name]._score_instances, bags))
            for name, weight in telling.items()
            if weight
        ]
        self.chosen_ = self._weigh(held_out)
        self.members_ = {name: each for name, each in members.items() if self.chosen_[name]}
        self.units_ = {
            name: self._unit(held_out[name] if splits else each.scores(bags, matrices))
            for name, each in self.members_.items()
        }

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        bags = self._within_range(bags)
        scores = [
            self.chosen_[name] / self.units_[name] * each.scores(bags, matrices)
            for name, each in self.members_.items()
        ]
        return np.asarray(np.sum(scores, axis=0))

    def _score_instances(self, bags: Bags) -> Floats:
        bags = self._within_range(bags)
        parts = (share * scale(each._score_instances(bags)) for share, each, scale in self.telling_)
        return np.asarray(sum(parts))

    def _within_range(self, bags: Bags) -> Bags:
        if self.range_ is None:
            return bags
        return bags.replace(instances=bags.instances.clip(*self.range_))


class AutoClassifier(_Auto, InstanceClassifier):
    """A weighted average of six SVMs on measures, LDA on the mean, attention, kinds and trees.

    Each candidate is cross-validated within the training bags. Its weight falls by a factor e for
    every standard error by which its AUC trails the best one's, so a clear winner stands alone
    and near-equals are averaged. A matrix that would be large is approximated, or left out.
    ``RareClassifier`` is a candidate too where bags average 100 instances or more.

    The instance scores average those of attention, kinds and rare, weighted by the same rule.

    Parameters
    ----------
    metric, n_jobs
        As for ``milviz.pairwise``.
    random_state : int, optional
        For the inner folds and the candidates.

    Attributes
    ----------
    chosen_, inner_auc_ : dict
        Each candidate's weight, and its AUC on the inner folds.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> AutoClassifier().fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[5.1]]]).tolist()
    [1]
    """

    _candidates = staticmethod(classifiers_for)

    def _weigh(self, held_out: dict[str, Floats]) -> dict[str, float]:
        classes = self.target_.members.T
        aucs = {name: _mean_auc(without_noise(each), classes) for name, each in held_out.items()}
        self.inner_auc_ = aucs
        errors = [_standard_error(max(aucs.values()), members) for members in classes]
        return _shares(aucs, max(float(np.linalg.norm(errors)) / len(errors), _SMALLEST_ERROR))

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        return without_noise(super()._scores(bags, matrices))

    def _unit(self, held_out: Floats) -> float:
        return float(without_noise(held_out).std(axis=0).mean()) or 1.0


class AutoRegressor(_Auto, InstanceRegressor):
    """``AutoClassifier`` for a numeric target, with ridge in place of the SVMs and of LDA.

    A candidate's weight, in ``chosen_``, falls by a factor e for every standard error by which its
    squared error on the inner folds trails the best one's.

    Examples
    --------
    >>> levels = np.linspace(0, 1, 21)
    >>> model = AutoRegressor().fit(levels.reshape(21, 1, 1), 10 * levels)
    >>> model.predict([[[0.5]]]).round().tolist()
    [5.0]
    """

    _candidates = staticmethod(regressors_for)

    def _weigh(self, held_out: dict[str, Floats]) -> dict[str, float]:
        y = self.target_.answers
        errors = {name: np.square(each - y) / y.var() for name, each in held_out.items()}
        spread = min(errors.values(), key=np.mean).std() / np.sqrt(len(y))
        return _shares({name: -each.mean() for name, each in errors.items()}, spread or 1.0)


def _mean_auc(scores: Floats, classes: Bools) -> float:
    return float(np.mean([*map(area_under_roc, np.atleast_2d(scores.T), classes)]))


def _shares(scores: dict[str, float], error: float) -> dict[str, float]:
    values = np.array(list(scores.values()))
    weights = np.exp((values - values.max()) / error)
    weights[weights < _SMALLEST_WEIGHT * weights.sum()] = 0
    return dict(zip(scores, (weights / weights.sum()).tolist(), strict=True))


def _standard_error(auc: float, positive: Bools) -> float:
    """Hanley and McNeil's approximation for an AUC."""
    n_positive, n_negative = positive.sum(), (~positive).sum()
    variance = (
        auc * (1 - auc)
        + (n_positive - 1) * (auc / (2 - auc) - auc**2)
        + (n_negative - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    ) / (n_positive * n_negative)
    return float(np.sqrt(max(variance, 0.0)))
