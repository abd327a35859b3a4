"""Kernel ridge on any measure, for numbers and for classes."""

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags.splits import Split, left_out_together
from milviz.bags.targets import Target
from milviz.classifiers.base import BagClassifier, BagRegressor
from milviz.classifiers.composed import Chosen, Head
from milviz.classifiers.on_measure.representations import OnMeasure
from milviz.classifiers.on_measure.svm import Decay
from milviz.classifiers.solvers.ridge import Ridge, fit_ridge

_GAMMAS = (0.125, 0.5, 2.0)


class KernelRidge(Head):
    """Ridge on the definite part of exp(−γ · d / median d). Leave-one-out chooses γ."""

    def fit(self, distances: Floats, target: Target, groups: AnyArray | None) -> Chosen:
        units = left_out_together(len(distances), groups)

        def solved(gamma: float) -> tuple[Decay, Ridge]:
            kernel = Decay(gamma)
            kernel.fit(distances)
            values, vectors = np.linalg.eigh(kernel(distances))
            return kernel, fit_ridge(vectors[:, values > 0], values[values > 0], target, units)

        self.kernel, self.ridge = min(map(solved, _GAMMAS), key=lambda fitted: fitted[1].error)
        return {"gamma": self.kernel.gamma, "penalty": self.ridge.penalty}

    def __call__(self, distances: Floats) -> Floats:
        return np.asarray(self.kernel(distances) @ self.ridge.weights + self.ridge.intercept)

    def held_out(
        self, distances: Floats, target: Target, groups: AnyArray | None, splits: list[Split]
    ) -> Floats:
        """By leave-one-out, which the fit has done already."""
        return self.ridge.held_out


class _RidgeOnMeasure(OnMeasure):
    both_ways = True

    def _head(self) -> KernelRidge:
        return KernelRidge()


class KernelRidgeRegressor(_RidgeOnMeasure, BagRegressor):
    """Kernel ridge regression on exp(−γ · d / median d), for any measure d.

    Leave-one-out on the training bags chooses ``gamma_`` and ``penalty_``.

    Parameters
    ----------
    measure, metric, n_jobs
        As for ``milviz.pairwise``.

    Examples
    --------
    >>> levels = np.linspace(0, 1, 20)
    >>> model = KernelRidgeRegressor("emd").fit(levels.reshape(20, 1, 1), 10 * levels)
    >>> model.predict([[[0.5]]]).round(1).tolist()
    [5.0]
    """


class KernelRidgeClassifier(_RidgeOnMeasure, BagClassifier):
    """``KernelRidgeRegressor`` on each class's 0 or 1, less the class's share of the bags.

    Examples
    --------
    >>> bags = np.array([0.0, 0.1, 5.0, 5.1]).reshape(4, 1, 1)
    >>> KernelRidgeClassifier().fit(bags, [0, 0, 1, 1]).predict([[[4.9]]]).tolist()
    [1]
    """
