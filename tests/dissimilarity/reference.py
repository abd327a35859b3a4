"""Every measure written the slow, obvious way."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from milviz import Bags
from milviz.dissimilarity.matching import load_pot

ot = load_pot()

PRESETS = {
    "min_min": "min min min min min",
    "mean_min": "min min mean mean mean",
    "sum_min": "min min sum sum mean",
    "mean_mean": "mean mean mean mean mean",
    "hausdorff": "min min max max max",
    "modified_hausdorff": "min min max max min",
}


def reduce(distances, operators):
    o1, o2, o3, o4, o5 = (getattr(np, name) for name in operators)
    return o5([o3(o1(distances, axis=0)), o4(o2(distances, axis=1))])


def mahalanobis(a, b):
    # Moving both bags changes nothing, and spares the means their rounding far from the origin.
    a, b = a - a[0], b - a[0]
    d = a.shape[1]
    pooled = sum(np.cov(x.T).reshape(d, d) if len(x) > 1 else np.zeros((d, d)) for x in (a, b)) / 2
    gap = a.mean(axis=0) - b.mean(axis=0)
    return gap @ np.linalg.pinv(pooled, rcond=1e-13, hermitian=True) @ gap


def tanimoto(x, y):
    gap = (x - y) @ (x - y)
    return gap and gap / (gap + x @ y)


def between(a, b, metric):
    return cdist(a, b, {"manhattan": "cityblock", "tanimoto": tanimoto}.get(metric, metric))


def mmd_width(training, metric):
    rows = Bags(training).sample(500)
    differ = (rows[:, None] != rows).any(axis=2)
    distances = between(rows, rows, metric)[differ]
    # In one dimension, cdist leaves rounding where a cosine distance is zero.
    distances = distances[distances > (1e-12 if metric == "cosine" else 0)]
    return np.median(distances) if len(distances) else 1.0


def mmd(a, b, width, metric):
    aa, bb, ab = (
        np.exp(-between(*pair, metric) / width).mean() for pair in ((a, a), (b, b), (a, b))
    )
    return aa + bb - 2 * ab


def one_pair(a, b, measure, metric="sqeuclidean"):
    if measure == "mahalanobis":
        return mahalanobis(a, b)
    distances = between(a, b, metric)
    if measure == "emd":
        return ot.emd2(ot.unif(len(a)), ot.unif(len(b)), distances, numItermax=10**8)
    if measure == "assignment":
        return distances[linear_sum_assignment(distances)].sum()
    return reduce(distances, PRESETS[measure].split() if measure in PRESETS else measure.operators)


def matrix(bags, other, measure, metric="sqeuclidean"):
    other = bags if other is None else other
    if measure == "mmd":
        width = mmd_width(other, metric)
        return np.array([[mmd(a, b, width, metric) for b in other] for a in bags])
    return np.array([[one_pair(a, b, measure, metric) for b in other] for a in bags])


def assert_close(actual, expected):
    assert actual.dtype == np.float64
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9 * np.abs(expected).max() + 1e-14)
