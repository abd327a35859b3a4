"""Ridge on one vector for each bag, for numbers and for classes."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.repeats import project
from milviz.bags.rows import STATISTICS
from milviz.bags.scaling import Scaling
from milviz.bags.splits import left_out_together
from milviz.bags.targets import Target
from milviz.classifiers.base import BagClassifier, BagRegressor
from milviz.classifiers.composed import Chosen, Composed, Head
from milviz.classifiers.solvers.ridge import Ridge, fit_ridge
from milviz.classifiers.summary.summaries import Summaries


@dataclass
class LinearRidge(Head):
    """Ridge on a table's standardised columns. Leave-one-out chooses the penalty."""

    fewer: int | None = None
    """Leave-one-out may also choose to use only so many of the first columns."""
    names: list[str] | None = None
    """Of the columns. By these, summaries of principal components keep their proportions."""

    def fit(self, table: Floats, target: Target, groups: AnyArray | None) -> Chosen:
        units = left_out_together(len(table), groups)
        self.scaling_ = Scaling.fit(Bags([table], feature_names=self.names))
        table = self.scaling_.to_standard(table)
        self.range_ = table.min(axis=0), table.max(axis=0)

        def solved(width: int) -> tuple[int, Ridge]:
            vectors, lengths, _ = np.linalg.svd(table[:, :width], full_matrices=False)
            return width, fit_ridge(vectors, lengths**2, target, units)

        widths = filter(None, (self.fewer, table.shape[1]))
        width, self.ridge_ = min(map(solved, widths), key=lambda each: each[1].error)
        self.coef_: Floats = table[:, :width].T @ self.ridge_.weights
        return {"columns": width, "penalty": self.ridge_.penalty} if self.fewer else {}

    def __call__(self, table: Floats) -> Floats:
        # A column that hardly varies in training can be huge in a new bag once it is standardised.
        low, high = self.range_
        table = self.scaling_.to_standard(table).clip(2 * low, 2 * high)
        return project(table[:, : len(self.coef_)], self.coef_) + self.ridge_.intercept


class _SummaryRidge(Composed):
    def _representation(self) -> Summaries:
        return Summaries()

    def _head(self) -> LinearRidge:
        names = [f"{each} {name}" for each in STATISTICS for name in self.feature_names_in_]
        return LinearRidge(self.n_features_in_, names)


class SummaryRidgeRegressor(_SummaryRidge, BagRegressor):
    """Ridge regression on each feature's mean in a bag, or its mean, minimum, maximum and SD.

    Leave-one-out on the training bags chooses between the two, and the penalty.

    Examples
    --------
    >>> bags = np.random.default_rng(0).normal(size=(40, 5, 2))
    >>> largest = bags[:, :, 0].max(axis=1)
    >>> round(SummaryRidgeRegressor().fit(bags, largest).score(bags, largest), 2)
    1.0
    """


class SummaryRidgeClassifier(_SummaryRidge, BagClassifier):
    """``SummaryRidgeRegressor`` on each class's 0 or 1, less the class's share of the bags.

    Examples
    --------
    >>> bags = np.array([0.0, 0.1, 5.0, 5.1]).reshape(4, 1, 1)
    >>> SummaryRidgeClassifier().fit(bags, [0, 0, 1, 1]).predict([[[4.9]]]).tolist()
    [1]
    """
