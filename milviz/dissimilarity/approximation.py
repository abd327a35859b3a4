"""Measures whose cost is linear in the instances: each bag is read once, into a short sketch.

Instances are projected on 48 principal components and sorted into kinds. Every approximation is
then a term on the kinds, plus the squared distance between two vectors that hold what moves a
whole bag, plus a remainder for each bag: its spread, which neither of those describes. The few
instances that fit no kind weigh heavily in squared distances, so these strays are kept whole.

A site moves instances too little to change their kinds, so the sketches must keep such shifts.
And only the remainders are calibrated, since a factor on the whole would bend those contrasts.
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
from milviz.bags.rows import sampled_rows
from milviz.decomposition.kinds import Kinds
from milviz.dissimilarity.block import Block, Measure, Metric, MetricLike
from milviz.dissimilarity.instances import choose_metric
from milviz.dissimilarity.matching import transport
from milviz.dissimilarity.mmd import MMD
from milviz.dissimilarity.points import DistancesTo
from milviz.dissimilarity.sketching import Codebook, Strays, Tally
from milviz.dissimilarity.working import Explanation
from milviz.errors import DataError
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.parallel import Progress, reporting

APPROXIMATE_METRICS = ("sqeuclidean", "cosine")
_CALIBRATION_BAGS = 6
# However the calibration falls, two bags that differ stay apart.
_LEAST_KEPT = 0.1


class _Sketch(NamedTuple):
    remainder: float
    on_kinds: Floats
    vector: Floats


@dataclass(frozen=True)
class Approximation(Measure):
    """Stands in for ``exact``. It is calibrated on a few exact pairs of training bags."""

    exact: Measure
    codebook: Codebook | None = field(default=None, repr=False)
    weight: float = field(default=0.75, repr=False)
    """Of the remainders. An instance's partner in the other bag shares some of its own."""

    n_kinds: ClassVar[int] = 64
    n_strays: ClassVar[int] = 1
    centred: ClassVar[bool] = False
    weights: ClassVar[tuple[float, float]] = (-1, 1)
    """The least and the greatest ``weight`` that makes sense."""
    largest_exact_bag: ClassVar[int] = 2000
    """Larger bags are sampled for the exact pairs, whose cost is not linear."""

    def most_exact_pairs(self, n_features: int) -> float:
        """Up to so many pairs of instances, the exact matrix is the default."""
        return 2e11 / max(n_features, 50)

    def _note(self, distances: AnyArray) -> Floats:
        """What ``_sketch`` needs to know of a piece of a bag, beyond the tally."""
        return np.zeros(0)

    def _sketch(self, bag: Tally, strays: Strays, notes: Floats) -> _Sketch:
        raise NotImplementedError

    def _on_kinds(self, left: Floats, right: Floats, upper: bool) -> Floats:
        return np.zeros((len(left), len(right)))

    @property
    def _book(self) -> Codebook:
        assert self.codebook is not None, "fit comes first"
        return self.codebook

    @single_threaded_blas()
    def fit(self, bags: Bags, metric: MetricLike = "sqeuclidean") -> Self:
        if metric not in APPROXIMATE_METRICS:
            raise DataError("Only squared Euclidean and cosine distances can be approximated.")
        if self.codebook is not None:
            return self
        codebook = Codebook.fit(bags, self.n_kinds, self.n_strays, metric == "cosine", self.centred)
        rough = replace(self, exact=self.exact.fit(bags, metric), codebook=codebook)
        return replace(rough, weight=rough._calibrated_weight(bags, metric))

    def _calibrated_weight(self, bags: Bags, metric: MetricLike) -> float:
        """The median of the weights that would make each pair in a chain of a few bags exact."""
        rows = (
            bags.offsets[at] + sampled_rows(bags.sizes[at], self.largest_exact_bag)
            for at in sampled_rows(len(bags), _CALIBRATION_BAGS)
        )
        few = Bags([bags.take(each) for each in rows], dtype=bags.dtype)
        whole, sketches = self.exact.prepare(self.exact.read(few)), self.read(few)
        distance, found = choose_metric(metric, bags), []
        for one, other in pairwise(slice(at, at + 1) for at in range(len(few))):
            exact = self.exact.tile(whole.bags(one), whole.bags(other), distance, False)
            firm, loose = self._parts(sketches.bags(one), sketches.bags(other), False)
            if loose.item() > 0:
                found.append(((exact - firm) / loose).item())
        return float(np.clip(np.median(found), *self.weights)) if found else self.weight

    @single_threaded_blas()
    def read(self, bags: Bags, progress: Progress | None = None) -> Block:
        rows = []
        for position in reporting(range(len(bags)), progress):
            remainder, on_kinds, vector = self._sketch(
                *self._book.tally(bags, position, self._note)
            )
            rows.append(np.hstack([remainder, len(on_kinds), on_kinds, vector]))
        return Block(np.array(rows), np.arange(len(rows) + 1), np.full(len(rows), -1))

    def tile(self, left: Block, right: Block, metric: Metric, upper: bool) -> Floats:
        firm, loose = self._parts(left, right, upper)
        return np.asarray(np.maximum(firm + self.weight * loose, _LEAST_KEPT * firm.clip(min=0)))

    def _parts(self, left: Block, right: Block, upper: bool) -> tuple[Floats, Floats]:
        """The part of each value that stands as it is, and the part that is calibrated."""
        cut = 2 + int(left.rows[0, 1])
        firm = self._on_kinds(left.rows[:, 2:cut], right.rows[:, 2:cut], upper)
        firm += cdist(left.rows[:, cut:], right.rows[:, cut:], "sqeuclidean")
        loose = np.add.outer(left.rows[:, 0], right.rows[:, 0])
        # The remainders stand for differences between two bags, and a bag has none from itself.
        for i, j in np.argwhere(left.rows[:, :1] == right.rows[:, 0]):
            if np.array_equal(left.rows[i], right.rows[j]):
                firm[i, j] = loose[i, j] = 0
        return self._unit * firm, self._unit * loose

    @property
    def _unit(self) -> float:
        return self._book.unit

    def explain(self, first: Block, second: Block, metric: Metric) -> Explanation:
        return self.exact.explain(first, second, metric)

    def explain_instances(self, first: Block, second: Block, metric: Metric) -> Explanation:
        return self.exact.explain_instances(first, second, metric)

    def is_squared(self, metric: object) -> bool:
        return True

    def read_seconds(self, bags: Bags) -> float:
        return 0.3 + bags.n_instances * (1e-6 + 4e-9 * bags.n_features)

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        strays = self.n_strays**2 * (3e-9 + 4.5e-11 * n_features)
        return np.full(np.broadcast(n, m).shape, strays + 1e-9 * (n_features + 2 * self.n_kinds))


@dataclass(frozen=True)
class ApproximateMeanMin(Approximation):
    """Each kind's centre stands in for its instances, and finds its nearest in the other bag."""

    n_kinds, n_strays, tile_rows = 256, 20, 20

    def _note(self, distances: AnyArray) -> Floats:
        return _two_least(distances)

    def _sketch(self, bag: Tally, strays: Strays, notes: Floats) -> _Sketch:
        centres = self._book.kinds.centres
        variances = bag.variances(centres)
        inside = bag.sums.sum(axis=0) - bag.shares @ centres
        variances[:-1] = (variances[:-1] - inside**2).clip(min=0)
        # The bag's shift from the centres, inside the components and outside, goes in the vector.
        shift = np.r_[inside, bag.outside]
        offsets = np.square(strays.points - inside - centres[strays.kinds])
        own = np.c_[offsets, np.square(strays.outside).sum(axis=1)]
        variances = (variances - strays.shares @ own).clip(min=0)
        # A kind's instances lie around its centre, so some prefer the centre's second nearest.
        first, second = _two_least(notes)
        nearest = first + np.minimum(second - first, variances.sum() / 2) / 2 - shift @ shift
        table = np.column_stack(
            [strays.shares, strays.kinds, own.sum(axis=1), strays.points - inside, strays.outside]
        )
        # Partners share less of their remainders where two bags differ in their spreads.
        spreads = np.sqrt((1 - self.weight) * variances)
        on_kinds = np.concatenate([bag.shares, nearest, table.ravel()])
        return _Sketch(variances.sum() / 2, on_kinds, np.r_[shift, spreads])

    def _on_kinds(self, left: Floats, right: Floats, upper: bool) -> Floats:
        k, count = len(self._book.kinds), self._book.n_strays
        ours, theirs = (side[:, 2 * k :].reshape(len(side) * count, -1) for side in (left, right))
        exact = Kinds(theirs[:, 3:].astype(np.float32)).distances(ours[:, 3:].astype(np.float32))

        def one_way(bags: Floats, strays: Floats, others: Floats, exact: AnyArray) -> Floats:
            """A stray pays its whole remainder, unless one of the other bag's strays is nearer."""
            nearest, (shares, kinds, remainders) = others[:, k : 2 * k], strays[:, :3].T
            found = exact.reshape(len(others), count, -1).min(axis=1)
            extra = shares * np.minimum(remainders, found - nearest[:, kinds.astype(int)])
            of_bags = extra.reshape(len(others), -1, count).sum(axis=2)
            return np.asarray(bags[:, :k] @ nearest.T + of_bags.T)

        return (one_way(left, ours, right, exact.T) + one_way(right, theirs, left, exact).T) / 2


def _two_least(values: AnyArray) -> Floats:
    """Each column's two least distinct values. The second may be infinite."""
    least = values.min(axis=0)
    return np.array([least, np.where(values > least, values, np.inf).min(axis=0)], float)


@dataclass(frozen=True)
class ApproximateEarthMovers(Approximation):
    """A bag's instances of one kind are a pile at their own mean, and the piles are moved.

    Kinds go by the place around the bag's mean. Moving a whole bag then moves each pile alike and
    costs what it should, where fixed kinds would trade instances over a whole kind's width.
    """

    n_kinds, n_strays, centred = 44, 16, True
    largest_exact_bag = 700
    tile_rows = 32

    def most_exact_pairs(self, n_features: int) -> float:
        return min(1e8, super().most_exact_pairs(n_features))

    def _sketch(self, bag: Tally, strays: Strays, notes: Floats) -> _Sketch:
        taken = np.eye(len(bag.shares))[strays.kinds].T * strays.shares
        shares = (bag.shares - taken.sum(axis=1)).round(14)
        means = (bag.sums - taken @ strays.points) / np.where(shares > 0, shares, 1)[:, None]
        piles = np.c_[np.r_[shares, strays.shares], np.r_[means, strays.points]]
        beyond = strays.shares @ np.square(strays.outside).sum(axis=1)
        described = piles[:, 0] @ np.square(piles[:, 1:]).sum(axis=1) + bag.outside @ bag.outside
        on_kinds = np.r_[beyond, piles.ravel(), strays.outside.ravel()]
        return _Sketch(max(bag.squares.sum() - described - beyond, 0), on_kinds, bag.outside)

    def _on_kinds(self, left: Floats, right: Floats, upper: bool) -> Floats:
        (k, width), count = self._book.kinds.centres.shape, self._book.n_strays
        cut = 1 + (k + count) * (1 + width)

        def piles(sketch: Floats) -> tuple[Floats, Floats, Floats]:
            table, outside = sketch[1:cut].reshape(k + count, -1), sketch[cut:].reshape(count, -1)
            used = table[:, 0] > 0
            return table[used, 0], table[used, 1:], outside[used[k:]]

        sources, values = [piles(each) for each in left], np.add.outer(left[:, 0], right[:, 0])
        for j, (demand, places, theirs) in enumerate(map(piles, right)):
            to_places = DistancesTo(places)
            for i, (supply, starts, ours) in enumerate(sources[:j] if upper else sources):
                costs = to_places(starts)
                costs[-len(ours) :, -len(theirs) :] -= 2 * ours @ theirs.T
                values[i, j] += np.vdot(transport(supply, demand, costs - costs.min()), costs)
        return values

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        return np.asarray(1e-4 + 1e-7 * np.minimum(n, self.n_kinds) * np.minimum(m, self.n_kinds))


@dataclass(frozen=True)
class ApproximateMMD(Approximation):
    """Nyström's features on the centres (Williams and Seeger 2001); a linear term outside.

    Its remainders are next to nothing, so its weight is on the whole value.
    """

    exact: MMD
    weight: float = field(default=1.0, repr=False)

    weights = (0.1, 10)

    @property
    def _unit(self) -> float:
        return 1.0

    @property
    def _width(self) -> float:
        return (self.exact.width or 1.0) / self._book.unit

    @cached_property
    def _whitening(self) -> Floats:
        centres = self._book.kinds.centres
        kernel = np.exp(-cdist(centres, centres, "sqeuclidean") / self._width)
        values, vectors = np.linalg.eigh(kernel)
        # Smaller directions would magnify the rounding of single precision.
        kept = values > 1e-6 * values[-1]
        return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))

    def _note(self, distances: AnyArray) -> Floats:
        features = np.exp(distances / -self._width) @ self._whitening
        return np.asarray(np.r_[len(features), np.square(features).sum(), features.sum(axis=0)])

    def _sketch(self, bag: Tally, strays: Strays, notes: Floats) -> _Sketch:
        size = notes[:, 0].sum()
        means = notes[:, 1:].sum(axis=0) / size
        # At the median distance, the kernel's slope in x·y is 2 / (e · width).
        slope = 2 * math.exp(-1) / self._width
        described = means[0] + slope * bag.squares[-1]
        vector = np.r_[means[1:], np.sqrt(slope) * bag.outside]
        return _Sketch(max(1 - described, 0.0) / size, np.zeros(0), vector)

    def _parts(self, left: Block, right: Block, upper: bool) -> tuple[Floats, Floats]:
        firm, loose = super()._parts(left, right, upper)
        return np.zeros_like(firm), firm + loose
