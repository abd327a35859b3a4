"""The best plain ways to do milviz's work, with NumPy, SciPy and POT."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from milviz import Bags
from milviz.arrays import Floats
from milviz.dissimilarity.matching import load_pot

ot = load_pot()


def _mean_min(a: Floats, b: Floats) -> float:
    distances = cdist(a, b, "sqeuclidean")
    return float(distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2


def _hausdorff(a: Floats, b: Floats) -> float:
    distances = cdist(a, b, "sqeuclidean")
    return float(max(distances.min(axis=0).max(), distances.min(axis=1).max()))


def _emd(a: Floats, b: Floats) -> float:
    masses = np.full(len(a), 1 / len(a)), np.full(len(b), 1 / len(b))
    return float(ot.emd2(*masses, ot.dist(a, b), numItermax=10**8))


def _assignment(a: Floats, b: Floats) -> float:
    distances = cdist(a, b, "sqeuclidean")
    return float(distances[linear_sum_assignment(distances)].sum())


def _mahalanobis(a: Floats, b: Floats) -> float:
    gap = a.mean(axis=0) - b.mean(axis=0)
    pooled = (np.cov(a.T) + np.cov(b.T)) / 2
    return float(gap @ np.linalg.pinv(pooled, rcond=1e-13, hermitian=True) @ gap)


ONE_PAIR: dict[str, Callable[[Floats, Floats], float]] = {
    "mean_min": _mean_min,
    "hausdorff": _hausdorff,
    "emd": _emd,
    "assignment": _assignment,
    "mahalanobis": _mahalanobis,
}


def by_reduceat(bags: Bags, measure: str) -> Floats:
    """One bag against itself and all later ones, by a matrix product and ``reduceat``."""
    rows, offsets, sizes = bags.instances, bags.offsets, bags.sizes
    norms = np.square(rows).sum(axis=1)
    matrix = np.zeros((len(bags), len(bags)))
    for i, (start, stop) in enumerate(pairwise(offsets)):
        distances = -2 * rows[start:stop] @ rows[start:].T
        distances += norms[start:]
        distances += norms[start:stop, None]
        starts = offsets[i:-1] - start
        theirs, ours = distances.min(axis=0), np.minimum.reduceat(distances, starts, axis=1)
        if measure == "mean_min":
            values = (np.add.reduceat(theirs, starts) / sizes[i:] + ours.mean(axis=0)) / 2
        else:
            values = np.maximum(np.maximum.reduceat(theirs, starts), ours.max(axis=0))
        matrix[i, i:] = matrix[i:, i] = values
    return matrix


def upper_product(bags: Bags) -> Callable[[], object]:
    """The matrix product alone: BLAS's routine for one triangle, into memory that is ready."""
    out = np.ones((bags.n_instances,) * 2, order="F")
    return lambda: dsyrk(1.0, bags.instances.T, c=out, trans=1, overwrite_c=True)
