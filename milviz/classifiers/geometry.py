"""Distances and products between instances, for the classifiers that work on instances."""

import numpy as np

from milviz.arrays import Floats, Ints

BLOCK_VALUES = 1 << 18
"""How many distances to hold at a time: few enough to stay in the processor's cache."""


def distinct_rows(points: Floats) -> tuple[Floats, Ints]:
    """Each distinct row once, in order of first appearance, and which of them each row is."""
    firsts: dict[bytes, int] = {}
    first = [firsts.setdefault(row.tobytes(), number) for number, row in enumerate(points)]
    kept, which = np.unique(first, return_inverse=True)
    return points[kept], which


def mean_squared_distance(points: Floats) -> float:
    """The mean of ‖x − z‖² over all pairs, or 1 if all points are the same: a natural unit."""
    varies = np.ptp(points, axis=0) > 0
    return 2 * float(points.var(axis=0)[varies].sum()) or 1.0


def left_factor(points: Floats) -> Floats:
    """``left_factor(x) @ right_factor(z).T`` is ‖x − z‖². Centre both first, to keep digits."""
    return np.column_stack([-2 * points, np.square(points).sum(axis=1), np.ones(len(points))])


def right_factor(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points)), np.square(points).sum(axis=1)])


def project(points: Floats, weights: Floats) -> Floats:
    """``points @ weights``, but equal rows tie exactly: BLAS rounds a row by its position."""
    return np.asarray(np.einsum("ij,j->i", points, weights))


def rbf_expansion(points: Floats, centres: Floats, weights: Floats, sigma: float) -> Floats:
    """Σₖ weightsₖ · exp(−‖x − centresₖ‖² / σ²) for each of the points. Equal points tie exactly."""
    if not len(centres):
        return np.zeros(len(points))
    distinct, which = distinct_rows(points)
    origin = centres.mean(axis=0)
    right = right_factor((centres - origin) / sigma).T
    blocks = np.array_split(distinct, 1 + len(distinct) * len(centres) // BLOCK_VALUES)
    sums = [np.exp(-(left_factor((block - origin) / sigma) @ right)) @ weights for block in blocks]
    return np.asarray(np.concatenate(sums)[which])
