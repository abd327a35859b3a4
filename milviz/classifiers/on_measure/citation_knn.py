"""Citation-kNN, by Wang and Zucker 2000."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags.targets import Classes
from milviz.classifiers.base import BagClassifier
from milviz.classifiers.composed import Chosen, Head
from milviz.classifiers.on_measure.representations import OnMeasure
from milviz.dissimilarity import DistanceLike
from milviz.dissimilarity.block import MetricLike
from milviz.runtime.checks import check_count


class CitationKNN(OnMeasure, BagClassifier):
    """A vote among a bag's nearest training bags and the training bags that it is nearest to.

    A bag's references are its ``n_references`` nearest training bags. Its citers are the training
    bags that would count it among their ``n_citers`` nearest. The default measure is the authors'
    minimal Hausdorff distance. Bags that tie for a last place all vote, and an even vote is
    negative. The score is the share of positive votes, less a half.

    After Wang and Zucker 2000. It fails where unrelated instances lie closer than the concept's.

    Parameters
    ----------
    n_references, n_citers : int
    measure, metric, n_jobs
        As for ``milviz.pairwise``.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> CitationKNN(n_citers=2).fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """

    def __init__(
        self,
        n_references: int = 2,
        n_citers: int = 4,
        *,
        measure: DistanceLike = "min_min",
        metric: MetricLike = "sqeuclidean",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.n_references = n_references
        self.n_citers = n_citers

    def _head(self) -> "CitationVote":
        check_count("n_references", self.n_references)
        check_count("n_citers", self.n_citers, least=0)
        return CitationVote(self.n_references, self.n_citers)


@dataclass
class CitationVote(Head):
    n_references: int
    n_citers: int

    def fit(self, distances: Floats, target: Classes, groups: AnyArray | None) -> Chosen:
        self.y, self.reach = target.answers, np.full(len(distances), -np.inf)
        if self.n_citers:
            # By columns, as a new bag's distance to a training bag will be read.
            others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances.T)
            self.reach = _kth_smallest(others, self.n_citers)
        return {}

    def __call__(self, distances: Floats) -> Floats:
        references = distances <= _kth_smallest(distances, self.n_references)[:, None]
        votes = references.astype(np.int64) + (distances <= self.reach)
        return np.asarray(((votes @ self.y).T / votes.sum(axis=1)).T - 0.5)


def _kth_smallest(distances: Floats, k: int) -> Floats:
    place = min(k, distances.shape[1]) - 1
    return np.partition(distances, place, axis=1)[:, place]
