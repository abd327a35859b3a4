"""Support vector machines: on a kernel made from a measure, or in dissimilarity space."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags.splits import Split
from milviz.bags.targets import Classes
from milviz.classifiers.base import BagClassifier
from milviz.classifiers.composed import Chosen, Head
from milviz.classifiers.on_measure.representations import InSpace, OnMeasure
from milviz.dissimilarity import DistanceLike
from milviz.dissimilarity.block import MetricLike
from milviz.runtime.checks import check_positive

# LIBSVM's own limit, which scikit-learn lifts. Without one, rounding can make the solver cycle.
_MOST_STEPS = 10_000_000


@dataclass
class SVM(Head):
    """An SVM on a kernel of the distances. With ``clip``, on its definite part."""

    kernel: "Decay | Products"
    C: float
    clip: bool = False

    def fit(self, distances: Floats, target: Classes, groups: AnyArray | None) -> Chosen:
        self.kernel.fit(distances)
        solve = KernelMachine.fit_clipped if self.clip else KernelMachine.fit
        self.machine = solve(self.kernel(distances), target.answers, self.C)
        return {}

    def __call__(self, distances: Floats) -> Floats:
        return self.machine(self.kernel(distances))

    def held_out(
        self, distances: Floats, target: Classes, groups: AnyArray | None, splits: list[Split]
    ) -> Floats:
        """Each training bag's score when it is left out. The kernel saw no labels, and is kept."""
        gram, y = self.kernel(distances), target.answers
        scores = np.zeros(y.shape)
        for train, test in splits:
            columns = gram.take(train, axis=1)
            scores[test] = KernelMachine.fit(columns[train], y[train], self.C)(columns[test])
        return scores


@dataclass
class Decay:
    """The kernel exp(−gamma · d / median d)."""

    gamma: float

    def fit(self, distances: Floats) -> None:
        check_positive("gamma", self.gamma)
        # Zeros are left out, since duplicates can make them the rule.
        between = distances[np.triu(distances > 0, k=1)]
        self.rate = self.gamma / (float(np.median(between)) if len(between) else 1.0)

    def __call__(self, distances: Floats) -> Floats:
        return np.exp(-self.rate * distances)


class Products:
    """The linear kernel, from squared distances.

    −‖x − y‖²/2 is x·y plus terms in x or y alone, which an SVM's intercept cancels.
    """

    def fit(self, distances: Floats) -> None:
        self.scale = float(distances.mean()) or 1.0

    def __call__(self, distances: Floats) -> Floats:
        return distances / -self.scale


class KernelMachine(NamedTuple):
    """A trained SVM: a weight for each training bag's column of the kernel, and an intercept.

    Several classes are each set against the rest, and have a column each.
    """

    weights: Floats
    intercept: Floats

    @classmethod
    def fit(cls, kernel: Floats, positive: Bools, C: float) -> "KernelMachine":
        """Both classes weigh the same, so that zero is a fair threshold for a rare class."""
        check_positive("C", C)
        sides = positive.reshape(len(positive), -1)
        weights, intercepts = np.zeros(sides.shape), np.zeros(sides.shape[1])
        for column, members in enumerate(sides.T):
            solver = SVC(C=C, kernel="precomputed", max_iter=_MOST_STEPS)
            # On a hundred bags, scikit-learn's checks and class weights cost more than solving.
            balance = len(members) / (2 * np.bincount(members)[members.astype(int)])
            with config_context(skip_parameter_validation=True):
                solver.fit(kernel, members, sample_weight=balance)
            weights[solver.support_, column] = solver.dual_coef_[0]
            intercepts[column] = solver.intercept_[0]
        return cls(weights.reshape(positive.shape), intercepts.reshape(positive.shape[1:]))

    @classmethod
    def fit_clipped(cls, kernel: Floats, positive: Bools, C: float) -> "KernelMachine":
        """Fit without the kernel's negative directions, which new bags' rows then lose as well."""
        values, vectors = np.linalg.eigh(kernel)
        negative, values = vectors[:, values < 0], values[values < 0]
        machine = cls.fit(kernel - (negative * values) @ negative.T, positive, C)
        return cls(machine.weights - negative @ (machine.weights.T @ negative).T, machine.intercept)

    def __call__(self, kernel: Floats) -> Floats:
        return kernel @ self.weights + self.intercept


class KernelSVM(OnMeasure, BagClassifier):
    """An SVM on exp(−gamma · d / median d), with the median over pairs of training bags.

    An asymmetric measure is averaged over its two directions. Most measures give an indefinite
    kernel, on which an SVM can do worse than chance, so its negative eigenvalues are set to zero.

    Parameters
    ----------
    measure, metric, n_jobs
        As for ``milviz.pairwise``.
    C : float
        The cost of a bag on the wrong side. Both classes weigh the same in all.
    gamma : float
        How fast the kernel falls.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> KernelSVM("emd").fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """

    both_ways = True

    def __init__(
        self,
        measure: DistanceLike = "mean_min",
        *,
        metric: MetricLike = "sqeuclidean",
        C: float = 10.0,
        gamma: float = 2.0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.C = C
        self.gamma = gamma

    def _head(self) -> SVM:
        return SVM(Decay(self.gamma), self.C, clip=True)


class SpaceSVM(InSpace, BagClassifier):
    """A linear SVM on a bag's dissimilarities, scaled to a total variance of 1.

    Parameters
    ----------
    measure, metric, n_jobs
        As for ``milviz.pairwise``.
    C : float
        The cost of a bag on the wrong side. Both classes weigh the same in all.
    n_representatives : int, optional
        How many training bags, drawn with ``random_state``, span the space. By default, all.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> SpaceSVM().fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """

    def __init__(
        self,
        measure: DistanceLike = "mean_min",
        *,
        metric: MetricLike = "sqeuclidean",
        C: float = 100.0,
        n_representatives: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.n_representatives = n_representatives
        self.random_state = random_state
        self.C = C

    def _head(self) -> SVM:
        return SVM(Products(), self.C)
