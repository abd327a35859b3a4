"""Linear discriminant analysis with the shrinkage of PRTools, which scikit-learn's lacks."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from milviz.arrays import Bools, Floats
from milviz.runtime.checks import check_positive


def fit_discriminant(points: Floats, classes: Bools, shrinkage: float) -> tuple[Floats, Any]:
    """Weights and intercept of the log-odds of the first of two equally likely Gaussians.

    With a shrinkage s, their covariance G becomes (1 − 2s)·G + s·diag(G) + s·mean(diag G)·I.
    ``classes`` has a row of members for each. With more than two, the weights have a column for
    each, and give its log density up to a term that all share.
    """
    check_positive("shrinkage", shrinkage, below=0.5)
    means = np.stack([points[members].mean(axis=0) for members in classes])
    residuals = points - means[classes.argmax(axis=0)]
    covariance = residuals.T @ residuals / max(len(points) - len(classes), 1)
    variances = covariance.diagonal().copy()
    sphere = variances.mean() or 1.0
    covariance *= 1 - 2 * shrinkage
    covariance += np.diag(shrinkage * (variances + sphere))
    factor, middle = cho_factor(covariance), means.mean(axis=0)
    # The means of a constant feature differ by rounding alone.
    varies = np.ptp(points, axis=0) > 0
    if len(classes) == 2:
        weights = cho_solve(factor, (means[0] - means[1]) * varies)
        return weights, -float(weights @ middle)
    weights = cho_solve(factor, ((means - middle) * varies).T)
    return weights, -np.einsum("jk,kj->k", weights, means + middle) / 2
