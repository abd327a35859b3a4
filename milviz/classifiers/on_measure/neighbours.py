"""k nearest neighbours, on the dissimilarities themselves or in dissimilarity space."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags.splits import left_out_together
from milviz.bags.targets import Target
from milviz.classifiers.base import BagClassifier, BagRegressor
from milviz.classifiers.composed import Chosen, Head
from milviz.classifiers.on_measure.representations import InSpace, OnMeasure
from milviz.classifiers.on_measure.votes import choose_k, noise_floor, positive_share
from milviz.dissimilarity import DistanceLike
from milviz.dissimilarity.block import MetricLike


@dataclass
class Vote(Head):
    """A class's share of the k nearest bags' votes less a half, or the mean of their numbers."""

    k: int | None

    def fit(self, distances: Floats, target: Target, groups: AnyArray | None) -> Chosen:
        self.y, self.draw, self.noise = target.answers, target.drawn_vote, noise_floor(distances)
        units = left_out_together(len(distances), groups)
        self.k = choose_k(self.k, distances, target, units, self.noise)
        return {"k": self.k}

    def __call__(self, distances: Floats) -> Floats:
        return positive_share(distances, self.y, self.k or 1, self.noise) - self.draw


class GradedVote(Vote):
    """A single vote is graded by the distances to the nearest bag of each class."""

    def __call__(self, distances: Floats) -> Floats:
        scores = super().__call__(distances)
        if self.k != 1:
            return scores
        classes = self.y.reshape(len(self.y), -1).T
        own, rest = (
            np.column_stack([distances[:, at].min(axis=1) for at in side]).reshape(scores.shape)
            for side in (classes, ~classes)
        )
        # A bag with exact copies in both classes keeps their vote.
        shares = np.divide(rest, own + rest, out=scores + 0.5, where=own + rest > self.noise)
        return np.asarray(shares - 0.5)


class _Nearest(OnMeasure):
    def __init__(
        self,
        measure: DistanceLike = "mean_min",
        *,
        metric: MetricLike = "sqeuclidean",
        k: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.k = k

    def _head(self) -> Vote:
        return Vote(self.k)


class _NearestInSpace(InSpace):
    def __init__(
        self,
        measure: DistanceLike = "mean_min",
        *,
        metric: MetricLike = "sqeuclidean",
        k: int | None = None,
        n_representatives: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.n_representatives = n_representatives
        self.random_state = random_state
        self.k = k


class NearestBags(_Nearest, BagClassifier):
    """The k nearest training bags vote. A class's score is its share of votes, less a half.

    Parameters
    ----------
    measure, metric, n_jobs
        As for ``milviz.pairwise``.
    k : int, optional
        By default, the smallest that does best in leave-one-out on the training bags (``k_``).

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> NearestBags("emd").fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """


class SpaceNeighbours(_NearestInSpace, BagClassifier):
    """The k training bags with the most similar rows of dissimilarities vote.

    One vote would give a ROC curve a single point, so for k = 1 the score is d₋ / (d₊ + d₋), from
    the squared distances to the nearest bag of each class. A half is taken off either score.

    Parameters
    ----------
    measure, metric, n_jobs
        As for ``milviz.pairwise``.
    k : int, optional
        By default, the smallest that does best in leave-one-out on the training bags (``k_``).
    n_representatives : int, optional
        How many training bags, drawn with ``random_state``, span the space. By default, all.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> SpaceNeighbours("emd").fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """

    def _head(self) -> Vote:
        return GradedVote(self.k)


class NearestBagsRegressor(_Nearest, BagRegressor):
    """The mean of the k nearest training bags' numbers. Parameters are ``NearestBags``'s.

    Examples
    --------
    >>> bags = np.array([0.0, 1.0, 9.0]).reshape(3, 1, 1)
    >>> NearestBagsRegressor(k=2).fit(bags, [1.0, 2.0, 7.0]).predict([[[0.4]]]).tolist()
    [1.5]
    """


class SpaceNeighboursRegressor(_NearestInSpace, BagRegressor):
    """``NearestBagsRegressor`` in dissimilarity space. Parameters are ``SpaceNeighbours``'s."""

    def _head(self) -> Vote:
        return Vote(self.k)
