"""Measures whose cost is linear in the instances: each bag is read once, into a short sketch.

Instances are projected on 64 principal components and sorted into kinds. Every approximation is
then a term on the kinds, plus the squared distance between two vectors that hold the bags' means
outside the components, plus a remainder for each bag: what neither of those describes.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.kinds import Components, Kinds
from milviz.bags.rows import sampled_rows
from milviz.dissimilarity.block import Block, Measure, Metric, MetricLike
from milviz.dissimilarity.instances import choose_metric, directions
from milviz.dissimilarity.matching import transport
from milviz.dissimilarity.mmd import MMD
from milviz.dissimilarity.working import Explanation
from milviz.errors import DataError
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.parallel import Progress

APPROXIMATE_METRICS = ("sqeuclidean", "cosine")
_COMPONENTS = 64
_FITTED_INSTANCES = 4000
_CALIBRATION_BAGS = 6
# An instance's partner in the other bag shares some of its offset from their kind's centre.
_UNMATCHED = 0.75


class _Seen(NamedTuple):
    """One bag, as the kinds see it. Lengths are in the components' unit."""

    distances: AnyArray
    """Squared, from each instance (a row) to each kind's centre, within the components."""
    outside: AnyArray
    """Each instance's squared length outside the components."""
    mean_outside: Floats

    def by_kind(self) -> tuple[Floats, float]:
        """The bag's shares of the kinds, and its mean squared distance from their centres."""
        kinds = self.distances.argmin(axis=1)
        inside = np.take_along_axis(self.distances, kinds[:, None], axis=1).mean()
        offset = inside + self.outside.mean() - self.mean_outside @ self.mean_outside
        return np.bincount(kinds, minlength=self.distances.shape[1]) / len(kinds), float(offset)


class _Sketch(NamedTuple):
    remainder: float
    on_kinds: Floats
    vector: Floats


@dataclass(frozen=True, eq=False)
class _Learned:
    cosine: bool
    components: Components
    kinds: Kinds
    scale: float = 1.0


@dataclass(frozen=True)
class Approximation(Measure):
    """Stands in for ``exact``. Its scale is set on a few exact pairs of training bags."""

    exact: Measure
    learned: _Learned | None = field(default=None, repr=False)

    n_kinds: ClassVar[int] = 64
    columns_on_kinds: ClassVar[int]
    """How many numbers a sketch has for each kind."""
    largest_exact_bag: ClassVar[int] = 2000
    """Larger bags are sampled for the exact pairs, whose cost is not linear."""

    def most_exact_pairs(self, n_features: int) -> float:
        """Up to so many pairs of instances, the exact matrix is the default."""
        return 2e11 / max(n_features, 50)

    def _sketch(self, bag: _Seen) -> _Sketch:
        raise NotImplementedError

    def _on_kinds(self, left: Floats, right: Floats, upper: bool) -> Floats:
        return np.zeros((len(left), len(right)))

    @property
    def _fitted(self) -> _Learned:
        assert self.learned is not None, "fit comes first"
        return self.learned

    @single_threaded_blas()
    def fit(self, bags: Bags, metric: MetricLike = "sqeuclidean") -> Self:
        if metric not in APPROXIMATE_METRICS:
            raise DataError("Only squared Euclidean and cosine distances can be approximated.")
        if self.learned is not None:
            return self
        sample = bags.sample(_FITTED_INSTANCES)
        sample = directions(sample) if metric == "cosine" else sample
        components = Components.fit(sample, _COMPONENTS)
        kinds = Kinds.fit(components(sample), self.n_kinds, 0, start="random")
        learned = _Learned(metric == "cosine", components, kinds)
        rough = replace(self, exact=self.exact.fit(bags, metric), learned=learned)
        return replace(rough, learned=replace(learned, scale=rough._scale(bags, metric)))

    def _scale(self, bags: Bags, metric: MetricLike) -> float:
        """Exact over approximate, for a chain of a few bags."""
        chosen = [bags[at] for at in sampled_rows(len(bags), _CALIBRATION_BAGS)]
        cut = [bag[sampled_rows(len(bag), self.largest_exact_bag)] for bag in chosen]
        few, distance = Bags(cut, dtype=bags.dtype), choose_metric(metric, bags)

        def total(measure: Measure) -> float:
            block = measure.prepare(measure.read(few))
            each = (block.bags(slice(at, at + 1)) for at in range(len(few)))
            return float(sum(measure.tile(a, b, distance, False)[0, 0] for a, b in pairwise(each)))

        exact, rough = total(self.exact), total(self)
        return exact / rough if exact and rough else self._plain_scale

    @property
    def _plain_scale(self) -> float:
        """From the sketches' unit to the measure's, for when no two training bags differ."""
        # A cosine distance is half the squared distance between directions.
        return self._fitted.components.unit**2 / (2 if self._fitted.cosine else 1)

    @single_threaded_blas()
    def read(self, bags: Bags, progress: Progress | None = None) -> Block:
        rows = []
        for done, bag in enumerate(bags, start=1):
            rows.append(np.hstack(self._sketch(self._seen(bag))))
            if progress is not None:
                progress(done / len(bags))
        return Block(np.array(rows), np.arange(len(rows) + 1), np.full(len(rows), -1))

    def _seen(self, bag: Floats) -> _Seen:
        components = self._fitted.components
        bag = directions(bag) if self._fitted.cosine else bag
        centred = bag - components.origin.astype(bag.dtype)
        points = components.of_centred(centred)
        distances = self._fitted.kinds.distances(points)
        if bag.shape[1] <= _COMPONENTS:
            return _Seen(distances, np.zeros(len(bag), np.float32), np.zeros(0))
        lengths = np.einsum("ij,ij->i", centred, centred) / components.unit**2
        outside = (lengths - np.einsum("ij,ij->i", points, points)).clip(min=0)
        mean = (np.ones(len(bag), bag.dtype) @ centred).astype(float) / (len(bag) * components.unit)
        return _Seen(distances, outside, mean - components.axes @ (mean @ components.axes))

    def tile(self, left: Block, right: Block, metric: Metric, upper: bool) -> Floats:
        cut = 1 + self.columns_on_kinds * len(self._fitted.kinds)
        values = self._on_kinds(left.rows[:, 1:cut], right.rows[:, 1:cut], upper)
        values += np.add.outer(left.rows[:, 0], right.rows[:, 0])
        values += cdist(left.rows[:, cut:], right.rows[:, cut:], "sqeuclidean")
        # The remainders stand for differences between two bags, and a bag has none from itself.
        for i, j in np.argwhere(left.rows[:, :1] == right.rows[:, 0]):
            values[i, j] *= not np.array_equal(left.rows[i], right.rows[j])
        return np.asarray(values.clip(min=0) * self._fitted.scale)

    def explain(self, first: Block, second: Block, metric: Metric) -> Explanation:
        return self.exact.explain(first, second, metric)

    def explain_instances(self, first: Block, second: Block, metric: Metric) -> Explanation:
        return self.exact.explain_instances(first, second, metric)

    def is_squared(self, metric: object) -> bool:
        return True

    def read_seconds(self, bags: Bags) -> float:
        return 0.3 + bags.n_instances * (1e-6 + 4e-9 * bags.n_features)

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        return np.full(np.broadcast(n, m).shape, 1e-9 * (n_features + 2 * self.n_kinds))


@dataclass(frozen=True)
class ApproximateMeanMin(Approximation):
    """Each kind's centre stands in for its instances, and finds its nearest in the other bag."""

    n_kinds = 512
    columns_on_kinds = 2

    def _sketch(self, bag: _Seen) -> _Sketch:
        shares, offset = bag.by_kind()
        nearest = (bag.distances + bag.outside[:, None]).min(axis=0)
        # The mean outside the components is counted by the vector.
        nearest = nearest - bag.mean_outside @ bag.mean_outside
        return _Sketch(_UNMATCHED * offset / 2, np.r_[shares, nearest], bag.mean_outside)

    def _on_kinds(self, left: Floats, right: Floats, upper: bool) -> Floats:
        # Each side's shares times the other's nearest distances.
        return np.asarray(left @ np.roll(right, len(self._fitted.kinds), axis=1).T / 2)


@dataclass(frozen=True)
class ApproximateEarthMovers(Approximation):
    """The bags' shares of the kinds are moved, from centre to centre."""

    columns_on_kinds = 1
    largest_exact_bag = 700
    tile_rows = 32

    def most_exact_pairs(self, n_features: int) -> float:
        return min(1e8, super().most_exact_pairs(n_features))

    def _sketch(self, bag: _Seen) -> _Sketch:
        shares, offset = bag.by_kind()
        return _Sketch(_UNMATCHED * offset, shares, bag.mean_outside)

    def _on_kinds(self, left: Floats, right: Floats, upper: bool) -> Floats:
        centres = self._fitted.kinds.centres
        costs, values = cdist(centres, centres, "sqeuclidean"), np.zeros((len(left), len(right)))
        for i, j in np.ndindex(values.shape):
            if not (upper and j <= i):
                part = costs[left[i] > 0][:, right[j] > 0]
                plan = transport(left[i, left[i] > 0], right[j, right[j] > 0], part)
                values[i, j] = np.vdot(plan, part)
        return values

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        return np.asarray(1e-4 + 1e-7 * np.minimum(n, self.n_kinds) * np.minimum(m, self.n_kinds))


@dataclass(frozen=True)
class ApproximateMMD(Approximation):
    """Nyström's features on the centres (Williams and Seeger 2001); a linear term outside."""

    exact: MMD
    columns_on_kinds = 0

    @property
    def _plain_scale(self) -> float:
        return 1.0

    @property
    def _width(self) -> float:
        return (self.exact.width or 1.0) / super()._plain_scale

    @cached_property
    def _whitening(self) -> Floats:
        centres = self._fitted.kinds.centres
        kernel = np.exp(-cdist(centres, centres, "sqeuclidean") / self._width)
        values, vectors = np.linalg.eigh(kernel)
        # Smaller directions would magnify the rounding of single precision.
        kept = values > 1e-6 * values[-1]
        return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))

    def _sketch(self, bag: _Seen) -> _Sketch:
        features = np.exp((bag.distances + bag.outside[:, None]) / -self._width) @ self._whitening
        # At the median distance, the kernel's slope in x·y is 2 / (e · width).
        slope = 2 * math.exp(-1) / self._width
        described = np.square(features).sum(axis=1).mean() + slope * bag.outside.mean()
        vector = np.r_[features.mean(axis=0), np.sqrt(slope) * bag.mean_outside]
        return _Sketch(max(1 - described, 0.0) / len(features), np.zeros(0), vector)
