"""One vector for each bag, from a few statistics of each feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.rows import STATISTICS
from milviz.classifiers.base import BagEstimator
from milviz.classifiers.composed import Representation
from milviz.classifiers.matrices import Matrices
from milviz.runtime.checks import check_choice


@dataclass
class Summaries(Representation):
    """(bags, statistics × features), one statistic after another."""

    statistics: Sequence[str] = tuple(STATISTICS)

    def __call__(self, bags: Bags, matrices: Matrices | None = None) -> Floats:
        return np.hstack([bags.statistic(name) for name in self.statistics])


class BagSummaries(TransformerMixin, BagEstimator):
    """Turns bags into an ordinary table, so that any scikit-learn estimator can follow it.

    Parameters
    ----------
    statistics : sequence of {"mean", "min", "max", "sd"}
        What to take of each feature, over a bag's instances.

    Examples
    --------
    >>> BagSummaries(["mean", "max"]).fit_transform([[[1, 10], [3, 20]]]).tolist()
    [[2.0, 15.0, 3.0, 20.0]]
    >>> import milviz
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.pipeline import make_pipeline
    >>> model = make_pipeline(BagSummaries(), GaussianNB())
    >>> milviz.evaluate(milviz.make_three_class(), model, task="multiclass", repeats=1).auc > 0.9
    True
    """

    keeps_float32 = True

    def __init__(self, statistics: Sequence[str] = tuple(STATISTICS)) -> None:
        self.statistics = statistics

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        self._start_fit(as_bags(bags))
        self.statistics_ = (
            [self.statistics] if isinstance(self.statistics, str) else self.statistics
        )
        for name in self.statistics_ or [""]:
            check_choice("A statistic", name, STATISTICS)
        return self

    def transform(self, bags: BagsLike) -> Floats:
        checked = self._checked(bags)
        return Summaries(self.statistics_)(checked)

    def get_feature_names_out(self, input_features: object = None) -> AnyArray:
        names = [f"{each} {name}" for each in self.statistics_ for name in self.feature_names_in_]
        return np.array(names, dtype=object)
