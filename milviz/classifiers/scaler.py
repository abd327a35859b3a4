"""Standardising as a step of a scikit-learn Pipeline."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.scaling import BoundedScaling
from milviz.classifiers.base import BagEstimator


class BagScaler(TransformerMixin, BagEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Zero mean and unit variance for each feature, over the training bags' instances.

    A new value that lies over 20 SDs beyond the training range is moved to the range's end.

    Examples
    --------
    >>> BagScaler().fit([[[0.0], [2.0]]]).transform([[[3.0]]])[0].tolist()
    [[2.0]]
    """

    keeps_float32 = True

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        self.scaling_ = BoundedScaling.fit(self._start_fit(as_bags(bags)))
        return self

    def transform(self, bags: BagsLike) -> Bags:
        bags = self._checked(bags)
        return self.scaling_.apply(bags)
