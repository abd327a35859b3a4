"""Bags as their dissimilarities to the training bags, or as points in the space that those span."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import check_random_state

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.classifiers.composed import Composed, Representation
from milviz.classifiers.matrices import Matrices
from milviz.dissimilarity import Distance, DistanceLike
from milviz.dissimilarity.block import MetricLike
from milviz.runtime.checks import check_count

_CENTRING_ROWS = 32
_GRAM_NOISE = 1e-13


@dataclass
class Dissimilarities(Representation):
    """d(bag, training bag). With ``both_ways``, its mean with d(training bag, bag)."""

    distance: Distance
    n_jobs: int | None
    both_ways: bool

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        self.training, self.fitted = bags, matrices.fitted(self.distance, bags)

    def __call__(self, bags: Bags, matrices: Matrices) -> Floats:
        there = matrices.between(bags, self.training, self.fitted, self.n_jobs)
        if not self.both_ways or self.distance.measure.symmetric:
            return there
        return (there + matrices.between(self.training, bags, self.fitted, self.n_jobs).T) / 2


@dataclass
class Space(Representation):
    """The squared distances to the training bags in dissimilarity space.

    There a bag's features are its dissimilarities to all training bags, or to ``n_representatives``
    of them drawn at random.
    """

    distance: Distance
    n_jobs: int | None
    n_representatives: int | None
    random_state: int | None

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        self.training, self.fitted = bags, matrices.fitted(self.distance, bags)
        self.representatives_, self.chosen = np.arange(len(bags)), bags
        if (wanted := self.n_representatives) is not None:
            check_count("n_representatives", wanted)
            if wanted < len(bags):
                order = check_random_state(self.random_state).permutation(len(bags))
                self.representatives_ = at = np.sort(order[:wanted])
                self.chosen = matrices.once((bags, at.tobytes()), lambda: bags[at])
        self.points = self._points(bags, matrices)

    def __call__(self, bags: Bags, matrices: Matrices) -> Floats:
        points = self._points(bags, matrices)
        own = self.points if bags is self.training else points
        key = "space", self.fitted, bags, self.chosen
        return matrices.once(key, lambda: squared_distances(own, self.points))

    def _points(self, bags: Bags, matrices: Matrices) -> Floats:
        if self.chosen is not self.training and matrices.has(bags, self.training, self.fitted):
            whole = matrices.between(bags, self.training, self.fitted, self.n_jobs)
            return whole[:, self.representatives_]
        return matrices.between(bags, self.chosen, self.fitted, self.n_jobs)


class OnMeasure(Composed):
    """An estimator whose head is given ``Dissimilarities``."""

    both_ways = False

    def __init__(
        self,
        measure: DistanceLike = "mean_min",
        *,
        metric: MetricLike = "sqeuclidean",
        n_jobs: int | None = None,
    ) -> None:
        self.measure = measure
        self.metric = metric
        self.n_jobs = n_jobs

    def _representation(self) -> Representation:
        return Dissimilarities(Distance.of(self.measure, self.metric), self.n_jobs, self.both_ways)


class InSpace(OnMeasure):
    """An estimator whose head is given the distances in a ``Space``."""

    n_representatives: int | None
    random_state: int | None

    def _representation(self) -> Space:
        distance = Distance.of(self.measure, self.metric)
        return Space(distance, self.n_jobs, self.n_representatives, self.random_state)


def squared_distances(points: Floats, reference: Floats) -> Floats:
    """Squared Euclidean distances between rows, in units of the reference's largest offset."""
    # A median centre, since one huge dissimilarity would drag a mean away from all other rows.
    centre = np.median(reference[:: 1 + len(reference) // _CENTRING_ROWS], axis=0)
    right = reference - centre
    unit = max(right.max(), -right.min()) or 1.0
    right /= unit
    left = right if points is reference else (points - centre) / unit
    squared: Floats = left @ right.T
    squared *= -2
    left_norms = np.einsum("ij,ij->i", left, left)[:, None]
    squared += left_norms
    squared += np.einsum("ij,ij->i", right, right)
    squared[squared <= _GRAM_NOISE * left_norms] = 0
    return squared
