"""Ridge regression whose penalty is chosen by exact leave-one-out, with groups left out whole."""

from typing import NamedTuple

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.bags.targets import Target

# In units of the kernel's mean diagonal. Of equally good ones, the strongest wins.
_PENALTIES = 10.0 ** np.arange(3, -4.5, -0.5)


class Ridge(NamedTuple):
    """A prediction is its row of the kernel times ``weights``, plus ``intercept``."""

    weights: Floats
    intercept: float
    penalty: float
    held_out: Floats
    """Each training sample's prediction by the others."""
    error: float


def fit_ridge(vectors: Floats, values: Floats, target: Target, units: Ints) -> Ridge:
    """Fit on the kernel with these eigenvectors (columns) and positive eigenvalues.

    Numbers are predicted as they are. For classes the prediction is the excess over the class's
    share of the samples, so that zero is a fair threshold for a rare one.
    """
    y, intercept = target.answers, target.usual_score
    centred = (y - y.mean(axis=0)).reshape(len(y), -1)
    along = vectors.T @ centred
    order, sizes = np.argsort(units, kind="stable"), np.bincount(units)
    groups = [order[sizes[units[order]] == size].reshape(-1, size) for size in np.unique(sizes)]

    def solved(penalty: float) -> Ridge:
        scaled = penalty * (values.sum() / len(y) or 1.0)
        shrinkage = values / (values + scaled)
        residuals = centred - vectors @ (shrinkage[:, None] * along)
        for rows in groups:
            # Leaving a group out divides its residuals by I − H, for its block H of the hat matrix.
            own = vectors[rows]
            rest = np.eye(rows.shape[1]) - (own * shrinkage) @ own.transpose(0, 2, 1)
            residuals[rows] = np.linalg.solve(rest, residuals[rows])
        weights = (vectors @ (along / (values + scaled)[:, None])).reshape(y.shape)
        held_out = (centred - residuals).reshape(y.shape) + intercept
        return Ridge(weights, intercept, penalty, held_out, float(np.square(residuals).mean()))

    return min(map(solved, _PENALTIES.tolist()), key=lambda ridge: ridge.error)
