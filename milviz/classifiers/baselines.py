"""Trivial methods that a real one has to beat."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags import Bags
from milviz.classifiers.base import BagClassifier, BagEstimator, BagRegressor
from milviz.classifiers.composed import Composed, Representation
from milviz.classifiers.matrices import Matrices
from milviz.classifiers.summary.ridge import LinearRidge
from milviz.errors import DataError


class BagSize(BagClassifier):
    """Looks at nothing but the number of instances: the nearer class mean of its logarithm."""

    keeps_float32 = True

    def _fit(self, bags: Bags, positive: Bools) -> None:
        sizes = np.log(bags.sizes)
        positives, negatives = sizes[positive].mean(), sizes[~positive].mean()
        self.middle_ = float(positives + negatives) / 2
        self.direction_ = float(np.sign(np.round(positives - negatives, 12)))

    def _score(self, bags: Bags) -> Floats:
        return self.direction_ * (np.log(bags.sizes) - self.middle_)


class _LogSize(Representation):
    def __call__(self, bags: Bags, matrices: Matrices) -> Floats:
        return np.log(bags.sizes)[:, None]


class BagSizeRegressor(Composed, BagRegressor):
    """A straight line on the logarithm of the number of instances."""

    def _representation(self) -> _LogSize:
        return _LogSize()

    def _head(self) -> LinearRidge:
        return LinearRidge()


class _Mean(BagEstimator):
    multiclass = keeps_float32 = True

    def _fit_targets(self, bags: Bags, y: AnyArray) -> None:
        self.answer_ = y.mean(axis=0) - self.target_.drawn_vote

    def _score(self, bags: Bags) -> Floats:
        return np.repeat([self.answer_], len(bags), axis=0)


class CommonestClass(_Mean, BagClassifier):
    """Gives every bag the class that most training bags have."""


class MeanRegressor(_Mean, BagRegressor):
    """Gives every bag the mean of the training bags' numbers."""


@dataclass
class MetadataColumn(Representation):
    """One metadata column and no feature: a slope for numbers and dates, or else levels."""

    metadata_column: str

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        values, self.type = self._values(bags), bags.types[self.metadata_column]
        if self.type.is_quantity:
            numbers = self.type.numbers(values)
            self.typical_ = 0.0 if np.isnan(numbers).all() else float(np.nanmean(numbers))
        else:
            # A value that occurs once, such as an id, says nothing of another bag.
            levels, counts = np.unique(values, return_counts=True)
            self.levels_ = levels[counts > 1]

    def _values(self, bags: Bags) -> AnyArray:
        if self.metadata_column not in bags.metadata:
            raise DataError(f"These bags have no metadata column {self.metadata_column!r}.")
        return bags.metadata[self.metadata_column]

    def __call__(self, bags: Bags, matrices: Matrices) -> Floats:
        values = self._values(bags)
        if self.type.is_quantity:
            return np.nan_to_num(self.type.numbers(values), nan=self.typical_)[:, None]
        return np.column_stack([values[:, None] == self.levels_, np.zeros(len(bags))])


class _OneColumn(Composed):
    def __init__(self, metadata_column: str) -> None:
        self.metadata_column = metadata_column

    @property
    def reads(self) -> tuple[str, ...]:
        """The metadata columns that it is shown."""
        return (self.metadata_column,)

    def _representation(self) -> MetadataColumn:
        return MetadataColumn(self.metadata_column)

    def _head(self) -> LinearRidge:
        return LinearRidge()


class ColumnClassifier(_OneColumn, BagClassifier):
    pass


class ColumnRegressor(_OneColumn, BagRegressor):
    pass
