"""Distances between instances, for the classifiers that work on instances."""

import numpy as np

from milviz.arrays import Floats, Ints


def distinct_rows(points: Floats) -> tuple[Floats, Ints]:
    """Each distinct row once, in order of first appearance, and how often it occurs."""
    firsts: dict[bytes, int] = {}
    first = [firsts.setdefault(row.tobytes(), number) for number, row in enumerate(points)]
    kept, counts = np.unique(first, return_counts=True)
    return points[kept], counts


def mean_squared_distance(points: Floats) -> float:
    """The mean of ‖x − z‖² over all pairs, or 1 if all points are the same: a natural unit."""
    varies = np.ptp(points, axis=0) > 0
    return 2 * float(points.var(axis=0)[varies].sum()) or 1.0


def left_factor(points: Floats) -> Floats:
    """``left_factor(x) @ right_factor(z).T`` is ‖x − z‖². Centre both first, to keep digits."""
    return np.column_stack([-2 * points, np.square(points).sum(axis=1), np.ones(len(points))])


def right_factor(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points)), np.square(points).sum(axis=1)])


def rbf_expansion(points: Floats, centres: Floats, weights: Floats, sigma: float) -> Floats:
    """Σₖ weightsₖ · exp(−‖x − centresₖ‖² / σ²) for each of the points."""
    if not len(centres):
        return np.zeros(len(points))
    origin = centres.mean(axis=0)
    right = right_factor((centres - origin) / sigma).T
    blocks = np.array_split(points, 1 + len(points) * len(centres) // (1 << 20))
    return np.concatenate(
        [np.exp(-(left_factor((block - origin) / sigma) @ right)) @ weights for block in blocks]
    )
