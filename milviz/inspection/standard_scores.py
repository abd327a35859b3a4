"""How clearly each of some patients' means goes with the label, as it is and shuffled.

A mean of 20 instances is far less certain than one of 400, so the labels cannot simply be
shuffled. Each patient is weighted by the precision of the mean, and each difference is divided by
its standard error. That error is the larger of two: what the weights expect, and what the
residuals show. The first is too small when a few small bags happen to hold a rare kind, and the
second when none of them does.
"""

from collections.abc import Callable
from functools import partial
from math import comb

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.inspection.columns import less_site_means
from milviz.inspection.patients import Patients
from milviz.inspection.shuffles import ROUNDING

# With more classes, a sparse table of their members is quicker.
_FEW_CLASSES = 8


def scorer(
    patients: Patients, means: Floats, counts: Floats, variances: Floats
) -> Callable[[AnyArray], Floats]:
    """A function from rows of the patients' outcomes to a squared standard score for each column.

    A bag's ``means`` are of ``counts`` instances, each of which has these ``variances``.
    """
    scale = np.abs(means).max(axis=0).clip(min=1e-100)
    values = patients.units.means(less_site_means(means / scale, patients.sites, counts))
    values = less_site_means(values, patients.strata)
    weights = _precisions(values, patients.sizes(counts), variances / scale**2)
    centred = less_site_means(values, patients.strata, weights)
    return partial(_differences if patients.numbers is None else _trends, centred, weights)


def _precisions(values: Floats, sizes: Floats, variances: Floats) -> Floats:
    """1 / variance: that of a mean of so many instances, plus that between patients.

    The second is DerSimonian and Laird's estimate, and uses no label.
    """
    squares = sizes * np.square(values - np.average(values, axis=0, weights=sizes))
    surplus, total = squares.sum(axis=0) - (len(sizes) - 1) * variances, sizes.sum(axis=0)
    between = surplus.clip(min=0) / (total - np.square(sizes).sum(axis=0) / total)
    return np.asarray(1 / (between + variances / sizes + ROUNDING**2))


def _differences(centred: Floats, weights: Floats, rows: AnyArray) -> Floats:
    """For each row of classes and each column, the classes' squared standard scores, summed."""
    from scipy.sparse import csr_array

    cells = rows * len(rows) + np.arange(len(rows))[:, None]
    members = csr_array((np.ones(cells.size), (cells.ravel(), np.indices(cells.shape)[1].ravel())))
    members = members.toarray() if rows.max() < _FEW_CLASSES else members

    def sums(values: Floats) -> Floats:
        return np.asarray(members @ values).reshape(-1, len(rows), values.shape[1])

    scores = weights * centred
    total, squares = sums(weights), sums(weights**2)
    means = sums(scores) / total
    residual = sums(scores**2) - 2 * means * sums(weights * scores) + means**2 * squares
    freedom = np.where(total**2 > (1 + ROUNDING) * squares, total**2 - squares, np.inf)
    precisions = 1 / np.maximum(1 / total, residual / freedom)
    middle = np.average(means, axis=0, weights=precisions)
    return np.asarray((precisions * np.square(means - middle)).sum(axis=0))


def _trends(centred: Floats, weights: Floats, rows: AnyArray) -> Floats:
    """For each row of numbers and each column, the squared standard score of the slope."""
    shift = -rows @ weights / weights.sum(axis=0)

    def sums(values: Floats, power: int) -> Floats:
        """Of the values times (rows + shift) ** power, multiplied out into matrix products."""
        total = values.sum(axis=0)
        for k in range(1, power + 1):
            total = total * shift + comb(power, k) * (rows**k @ values)
        return np.asarray(total)

    scores = weights * centred
    spread, score = sums(weights, 2), sums(scores, 1)
    slope = score / spread
    residual = sums(scores**2, 2) - 2 * slope * sums(weights * scores, 3)
    return np.asarray(score**2 / np.maximum(spread, residual + slope**2 * sums(weights**2, 4)))
