"""A linear support vector machine in dissimilarity space."""

from milviz.arrays import Bools, Floats, Ints
from milviz.classifiers.kernel_svm import KernelMachine
from milviz.classifiers.on_dissimilarities import SpaceClassifier
from milviz.dissimilarity import MeasureLike


class SpaceSVM(SpaceClassifier):
    """A linear SVM on a bag's dissimilarities, scaled to a total variance of 1."""

    def __init__(
        self,
        measure: MeasureLike = "mean_min",
        *,
        metric: str = "sqeuclidean",
        C: float = 100.0,
        n_representatives: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            measure,
            metric=metric,
            n_representatives=n_representatives,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.C = C

    def _fit_distances(self, squared: Floats, positive: Bools, units: Ints) -> None:
        # −‖x − y‖²/2 is x·y plus terms in x or y alone, which an SVM's intercept cancels.
        self.scale_ = float(squared.mean()) or 1.0
        self.machine_ = KernelMachine.fit(squared / -self.scale_, positive, self.C)

    def _score_distances(self, squared: Floats) -> Floats:
        return self.machine_(squared / -self.scale_)
