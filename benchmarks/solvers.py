"""milviz's own solvers beside SciPy's and libsvm, each put into the same classifier's fit."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property, partial
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from benchmarks.measuring import print_table, seconds
from benchmarks.speed import data
from milviz.arrays import Floats, Ints
from milviz.classifiers import MISVM, BagClassifier, DiverseDensity
from milviz.classifiers.concept import diverse_density, mi_svm
from milviz.classifiers.solvers.lbfgs import Objective
from milviz.metrics import area_under_roc

Swap = Callable[[], AbstractContextManager[Any]]

_DATA = ("musk1", "elephant", "musk2")


def main() -> None:
    print("CPU time of one fit on four fifths of the bags, and the AUC on the others.\n")
    print_table(("fit", "solver", "time", "ratio", "AUC"), _rows())


def _rows() -> Iterator[tuple[str, ...]]:
    scipy = {"SciPy's L-BFGS-B": partial(patch.object, diverse_density, "Searches", _ScipySearches)}
    for name in _DATA:
        yield from _race(f"Diverse Density, {name}", DiverseDensity(), name, scipy)
    libsvm: dict[str, Swap] = {
        "libsvm": partial(_with_libsvm, precomputed=False),
        "libsvm, precomputed kernel": partial(_with_libsvm, precomputed=True),
    }
    for name, kernel in product(_DATA, ("rbf", "linear")):
        yield from _race(f"MI-SVM, {kernel}, {name}", MISVM(kernel), name, libsvm)


def _race(
    title: str, model: BagClassifier, name: str, rivals: Mapping[str, Swap]
) -> Iterator[tuple[str, ...]]:
    bags = data(name)
    held_out = np.arange(len(bags)) % 5 == 0
    train, test, times = bags[~held_out], bags[held_out], []
    model.fit(train[::8])  # Compiles the kernels.
    swaps: dict[str, Swap] = {"milviz": nullcontext, **rivals}
    for solver, swap in swaps.items():
        with swap():
            start = time.process_time()
            model.fit(train)
            times.append(time.process_time() - start)
        auc = area_under_roc(model.decision_function(test), test.labels == model.classes_[1])
        yield title, solver, seconds(times[-1]), f"{times[-1] / times[0]:.1f}×", f"{auc:.2f}"


class _ScipySearches:
    """The same restarts, heats and allowance of evaluations, one search at a time."""

    def __init__(self, objective: Objective, starts: Floats, first_step: float) -> None:
        self._objective = objective
        self.points, self.losses = starts.copy(), np.zeros(len(starts))

    def _one(self, point: Floats) -> tuple[float, Floats]:
        [loss], [gradient] = self._objective(point[None])
        return loss, gradient

    def advance(self, n_steps: int, best: int) -> None:
        options = {"maxfun": n_steps, "maxcor": 8, "ftol": 1e-6}
        for lane in np.argsort(self.losses, kind="stable")[:best]:
            start = self.points[lane]
            found = minimize(self._one, start, jac=True, method="L-BFGS-B", options=options)
            self.points[lane], self.losses[lane] = found.x, found.fun


class _Kernel:
    """Scaled points, whose whole kernel matrix is computed once if it is asked for."""

    def __init__(self, name: str, points: Floats) -> None:
        self.name, self.points = name, points

    def rows(self, chosen: Ints | slice) -> Floats:
        pair = self.points[chosen], self.points
        return np.asarray(pairwise_kernels(*pair, self.name, filter_params=True, gamma=1.0))

    @cached_property
    def matrix(self) -> Floats:
        return self.rows(slice(None))


class _Libsvm:
    """What MI-SVM asks of ``DualSVM``, at the same tolerance. Each solution starts from nothing."""

    def __init__(
        self, kernel: _Kernel, points: Ints, labels: Floats, costs: Floats, *, precomputed: bool
    ) -> None:
        self._kernel, self._labels, self._costs = kernel, labels, costs
        self._precomputed, self.points = precomputed, points.copy()

    def move(self, variables: Ints, points: Ints) -> None:
        self.points[variables] = points

    def solve(self) -> None:
        kernel, points = self._kernel, self.points
        given = (
            kernel.matrix[np.ix_(points, points)] if self._precomputed else kernel.points[points]
        )
        svm = SVC(kernel="precomputed" if self._precomputed else kernel.name, gamma=1.0, tol=1e-2)
        svm.fit(given, self._labels, sample_weight=self._costs)
        support = points[svm.support_]
        rows = kernel.matrix[support] if self._precomputed else kernel.rows(support)
        self.weights = np.zeros(len(points))
        self.weights[svm.support_] = svm.dual_coef_[0]
        self.outputs, self.intercept = svm.dual_coef_[0] @ rows, float(svm.intercept_[0])
        self.objective = self.weights @ (self._labels - self.outputs[points] / 2)


def _with_libsvm(*, precomputed: bool) -> ExitStack:
    def rbf_rows(problem: Any, sigma: float) -> _Kernel:
        return _Kernel("rbf", (problem.points - problem.origin) / sigma)

    def linear_rows(problem: Any) -> _Kernel:
        return _Kernel("linear", (problem.points - problem.origin) / np.sqrt(problem.variance))

    swaps = ExitStack()
    swaps.enter_context(patch.object(mi_svm, "DualSVM", partial(_Libsvm, precomputed=precomputed)))
    swaps.enter_context(
        patch.multiple(mi_svm._WitnessProblem, rbf_rows=rbf_rows, linear_rows=linear_rows)
    )
    return swaps
