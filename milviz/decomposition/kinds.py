"""A short description of many instances: principal components, and kinds found on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.repeats import distinct_rows
from milviz.bags.rows import sampled_rows
from milviz.decomposition.projection import fitting_sample, widest_directions, with_fixed_signs

_COMPONENTS = 32
_FITTED_INSTANCES = 4000
_KMEANS_ROUNDS, _QUICK_ROUNDS, _PER_KIND = 20, 6, 100


@dataclass(frozen=True)
class Components:
    """The widest directions of a sample of instances. With few features, the features themselves.

    Coordinates are float32, in a ``unit`` that gives them a mean variance of 1.
    """

    origin: Floats
    axes: Floats
    unit: float

    @classmethod
    def fit(cls, sample: Floats, count: int = _COMPONENTS) -> Self:
        origin = sample.mean(axis=0, dtype=np.float64)
        centred = fitting_sample(sample) - origin.astype(sample.dtype)
        axes = np.eye(len(origin))
        if len(origin) > count:
            axes = with_fixed_signs(widest_directions(centred, count + 8, rounds=2)[1][:, :count])
        return cls(
            origin,
            axes,
            float(np.sqrt(np.square(centred @ axes.astype(sample.dtype), dtype=float).mean()))
            or 1.0,
        )

    @classmethod
    def of(cls, bags: Bags, count: int = _COMPONENTS) -> Self:
        return cls.fit(bags.sample(_FITTED_INSTANCES), count)

    def __call__(self, instances: Floats) -> AnyArray:
        return self.of_centred(instances - self.origin.astype(instances.dtype))

    def of_centred(self, centred: Floats) -> AnyArray:
        points = centred @ (self.axes / self.unit).astype(centred.dtype)
        # A stray far outside the training data must not overflow once it is squared.
        return np.asarray(points.clip(-1e9, 1e9), dtype=np.float32)


@dataclass(frozen=True)
class Kinds:
    """k-means centres on the components. An instance is of the kind whose centre is nearest."""

    centres: AnyArray

    @classmethod
    def fit(cls, points: AnyArray, count: int, seed: int, quick: bool = False) -> Self:
        """There are fewer kinds than ``count`` if fewer points are distinct.

        The usual start seeks out rare instances. A ``quick`` one follows the common ones.
        """
        # scikit-learn takes a second and 140 MB to import, and exact matrices do without it.
        from milviz.runtime.kmeans import fit_kmeans

        distinct, which = distinct_rows(points[sampled_rows(len(points), _PER_KIND * count)])
        start, rounds = ("random", _QUICK_ROUNDS) if quick else ("k-means++", _KMEANS_ROUNDS)
        settings = {"init": start, "random_state": seed, "max_iter": rounds}
        # scikit-learn's start is several times slower in single precision.
        fitted = fit_kmeans(
            distinct.astype(float), min(count, len(distinct)), np.bincount(which), **settings
        )
        return cls(fitted.cluster_centers_.astype(np.float32))

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, points: AnyArray) -> Ints:
        return np.asarray(self._excess(points).argmin(axis=1))

    def distances(self, points: AnyArray) -> AnyArray:
        """Squared, with a row for each point and a column for each kind."""
        distances = self._excess(points)
        distances += np.einsum("ij,ij->i", points, points)[:, None]
        return np.maximum(distances, 0, out=distances)

    def shares(self, kinds: Ints) -> Floats:
        """Of one bag, whose instances are of these ``kinds``."""
        return np.bincount(kinds, minlength=len(self)) / len(kinds)

    def _excess(self, points: AnyArray) -> AnyArray:
        products: AnyArray = points @ (-2 * self.centres.T)
        products += np.einsum("ij,ij->i", self.centres, self.centres)
        return products
