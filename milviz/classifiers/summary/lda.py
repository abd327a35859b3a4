"""LDA on one vector a bag: its mean instance, or the extremes of each feature."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags.repeats import project
from milviz.bags.targets import Classes
from milviz.classifiers.base import BagClassifier
from milviz.classifiers.composed import Chosen, Composed, Head
from milviz.classifiers.solvers.discriminant import fit_discriminant
from milviz.classifiers.summary.summaries import Summaries
from milviz.metrics import log_odds
from milviz.runtime.checks import check_choice

_SUMMARIES = {"mean": ("mean",), "extremes": ("min", "max")}


@dataclass
class _Discriminant(Head):
    shrinkage: float

    def fit(self, table: Floats, target: Classes, groups: AnyArray | None) -> Chosen:
        self.coef_, self.intercept_ = fit_discriminant(table, target.masks, self.shrinkage)
        self.shape = target.score_shape
        return {}

    def __call__(self, table: Floats) -> Floats:
        scores = project(table, self.coef_) + self.intercept_
        return np.asarray(log_odds(scores.T).T if self.shape else scores)


class SummaryLDA(Composed, BagClassifier):
    """Linear discriminant analysis on one vector for each bag. A score is a class's log-odds.

    Parameters
    ----------
    summary : {"mean", "extremes"}
        The bag's mean instance, or each feature's minimum and maximum.
    shrinkage : float
        How far the covariance is drawn to its diagonal, and to a sphere. Below 0.5.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> SummaryLDA().fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """

    def __init__(self, summary: str = "mean", *, shrinkage: float = 0.1) -> None:
        self.summary = summary
        self.shrinkage = shrinkage

    def _representation(self) -> Summaries:
        check_choice("summary", self.summary, _SUMMARIES)
        return Summaries(_SUMMARIES[self.summary])

    def _head(self) -> _Discriminant:
        return _Discriminant(self.shrinkage)
