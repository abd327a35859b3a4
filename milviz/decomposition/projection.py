"""A plane to draw points on: their own axes up to two features, principal components above."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints

MOST_BAGS = 1000
"""Work that grows faster than the matrix of all bags uses a seeded sample of this many."""

_MOST_FITTED_POINTS, _FEWEST_FITTED_POINTS, _FITTED_VALUES = 20_000, 2000, 20_000_000
# An exact decomposition is cubic in the shorter side of the data.
_LONGEST_EXACT_SIDE = 500


@dataclass(frozen=True)
class Projection:
    """A linear map to two dimensions, with a title for each axis."""

    origin: Floats
    axes: Floats
    titles: tuple[str, str]

    @classmethod
    def fit(cls, points: Floats, names: Sequence[str] | AnyArray | None = None) -> "Projection":
        n_features = points.shape[1]
        if n_features > 2:
            return cls.principal(points)
        titles = [*(("f1", "f2")[:n_features] if names is None else map(str, names)), "(none)"]
        return cls(np.zeros(n_features), np.eye(n_features, 2), (titles[0], titles[1]))

    @classmethod
    def principal(cls, points: Floats) -> "Projection":
        """The first two principal components, with signs that do not depend on the solver."""
        sample = fitting_sample(points)
        origin = sample.mean(axis=0, dtype=np.float64)
        centred = sample - origin
        variances, vectors = widest_directions(centred)
        axes, shares = np.zeros((len(origin), 2)), np.zeros(2)
        found = min(2, len(variances))
        axes[:, :found] = with_fixed_signs(vectors[:, :found])
        shares[:found] = variances[:found] / (np.vdot(centred, centred) or 1.0)
        first, second = (f"PC {k + 1} ({shares[k]:.0%} of variance)" for k in range(2))
        return cls(origin, axes, (first, second))

    def __call__(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.axes


def fitting_sample(points: Floats) -> Floats:
    """Evenly spaced rows, enough to fit a plane to. Of very long rows, fewer are taken."""
    most = np.clip(_FITTED_VALUES // points.shape[1], _FEWEST_FITTED_POINTS, _MOST_FITTED_POINTS)
    return points[:: 1 + (len(points) - 1) // int(most)]


def sampled_bags(count: int) -> Ints:
    """The positions of all of ``count`` bags, or of a seeded sample of ``MOST_BAGS``."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_BAGS])


def double_centred(matrix: Floats) -> Floats:
    """A symmetric matrix without its row and column means.

    Of −½ × squared distances, this gives the inner products of the points about their centre.
    """
    means = matrix.mean(axis=0)
    return np.asarray(matrix - means - means[:, None] + means.mean())


def widest_directions(
    centred: Floats, searched: int = 16, rounds: int = 6
) -> tuple[Floats, Floats]:
    """Sums of squares, largest first, and their directions as columns: at least ``searched``."""
    if min(centred.shape) > _LONGEST_EXACT_SIDE:
        from sklearn.utils.extmath import randomized_svd

        # It is linear in both sides (Halko, Martinsson and Tropp 2011).
        settings = {"n_oversamples": 0, "n_iter": rounds, "random_state": 0}
        _, lengths, directions = randomized_svd(centred, searched, **settings)
        return lengths**2, directions.T
    if len(centred) >= centred.shape[1]:
        squares, vectors = np.linalg.eigh(centred.T @ centred)
        return squares[::-1].clip(min=0), vectors[:, ::-1]
    vectors, singular_values, _ = np.linalg.svd(centred.T, full_matrices=False)
    return singular_values**2, vectors


def with_fixed_signs(vectors: Floats) -> Floats:
    """Turn each column so that its largest entry is positive."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.where(largest < 0, -vectors, vectors)
