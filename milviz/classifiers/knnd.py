"""k nearest neighbours on the bag dissimilarities themselves."""

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.classifiers.on_dissimilarities import DissimilarityClassifier
from milviz.classifiers.splits import left_out_together
from milviz.classifiers.votes import choose_k, noise_floor, positive_share
from milviz.dissimilarity import MeasureLike


class NearestBags(DissimilarityClassifier):
    """The k nearest training bags vote. The score is the positive share of votes, less a half.

    With ``k=None`` it is the smallest k of the best leave-one-out accuracy.
    """

    def __init__(
        self,
        measure: MeasureLike = "mean_min",
        *,
        metric: str = "sqeuclidean",
        k: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.k = k

    def _fit(self, bags: Bags, positive: Bools) -> None:
        distances = self._matrix(bags, bags)
        units = left_out_together(len(bags), bags.groups)
        self.bags_, self.is_positive_, self.noise_ = bags, positive, noise_floor(distances)
        self.k_ = choose_k(self.k, distances, positive, units, self.noise_)
        self.chosen_ = {"k": self.k_}

    def _score(self, bags: Bags) -> Floats:
        distances = self._matrix(bags, self.bags_)
        return positive_share(distances, self.is_positive_, self.k_, self.noise_) - 0.5
