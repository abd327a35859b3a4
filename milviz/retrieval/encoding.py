"""Bag features (eq. 6): how near a bag comes to each prototype."""

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.dissimilarity.points import NearestInstances
from milviz.runtime.blas import single_threaded_blas


def bag_features(
    squared_distances: AnyArray, gamma: float, *, normalize: bool, floor: float | None = None
) -> AnyArray:
    """exp(−γ·d²), in rows of unit length if ``normalize``. Exponents stop at ``floor``."""
    exponents = squared_distances * -float(gamma)
    if normalize:
        # The shift cancels below. Without it a bag far from every prototype gives 0/0.
        exponents -= exponents.max(axis=1, keepdims=True)
    features: AnyArray = np.exp(exponents.clip(floor, 0, out=exponents), out=exponents)
    if normalize:
        features /= np.sqrt(np.einsum("ij,ij->i", features, features))[:, None]
    return features


@single_threaded_blas()
def encode(bags: Bags, prototypes: Floats, gamma: float, *, normalize: bool = True) -> Floats:
    """One row of features for each of the centred ``bags``."""
    # The search is in float64, and all of large bags in that type could outweigh the data twice.
    parts = (bags[at : at + 1] for at in range(len(bags))) if bags.is_large else [bags]
    distances = np.concatenate([NearestInstances(part)(prototypes)[0] for part in parts])
    return bag_features(distances, gamma, normalize=normalize)
