"""A bag as the kinds of instances see it, read a piece at a time so that memory stays fixed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.rows import sampled_rows
from milviz.decomposition.kinds import Components, Kinds
from milviz.dissimilarity.instances import directions

_COMPONENTS = 48
_FITTED_INSTANCES = 4000
_PIECE = 4096
# Few enough that the sample holds a fair mean of each.
_CENTRED_BAGS = 100
_INSTANCES_A_STRAY = 16


class Strays(NamedTuple):
    """The instances of a bag that lie furthest from any kind. A small bag repeats some."""

    shares: Floats
    """Of the bag, and 0 for a repeat."""
    kinds: Ints
    points: Floats
    """On the components."""
    outside: Floats
    """From the bag's mean outside the components."""


class Tally(NamedTuple):
    """Means over one bag's instances. Lengths are in the components' unit."""

    shares: Floats
    """Of the kinds."""
    sums: Floats
    """A row for each kind: its share times its instances' mean, within the components."""
    squares: Floats
    """Of the coordinate on each component, and last of the length outside them."""
    outside: Floats
    """The bag's mean outside the components."""

    def variances(self, centres: AnyArray) -> Floats:
        """Like ``squares``, but from each kind's row of ``centres``, and from the mean outside."""
        closer = (centres * (2 * self.sums - self.shares[:, None] * centres)).sum(axis=0)
        return np.asarray((self.squares - np.r_[closer, self.outside @ self.outside]).clip(min=0))


@dataclass(frozen=True, eq=False)
class Codebook:
    """Principal components of a sample of training instances, and kinds found on them."""

    cosine: bool
    centred: bool
    """Whether an instance's kind goes by its place around its own bag's mean."""
    components: Components
    kinds: Kinds
    n_strays: int

    @classmethod
    def fit(cls, bags: Bags, n_kinds: int, n_strays: int, cosine: bool, centred: bool) -> Self:
        bags = bags.view(sampled_rows(len(bags), _CENTRED_BAGS)) if centred else bags
        rows = _fitting_rows(bags)
        sample = directions(bags.take(rows)) if cosine else bags.take(rows)
        components = Components.fit(_drawn_in(sample), _COMPONENTS)
        points = components(sample)
        if centred:
            for own in filter(len, np.split(points, rows.searchsorted(bags.offsets[1:-1]))):
                own -= own.mean(axis=0)
        kinds = Kinds.fit(points, n_kinds, 0, quick=True)
        count = np.clip(np.median(bags.sizes) // _INSTANCES_A_STRAY, 1, n_strays)
        return cls(cosine, centred, components, kinds, int(count))

    @property
    def unit(self) -> float:
        """The instance distance that a squared length of 1 stands for."""
        # A cosine distance is half the squared distance between directions.
        return self.components.unit**2 / (2 if self.cosine else 1)

    def tally(
        self, bags: Bags, position: int, note: Callable[[AnyArray], Floats]
    ) -> tuple[Tally, Strays, Floats]:
        """One bag's tally, its strays, and the rows that ``note`` makes of its pieces.

        ``note`` gets the squared distances from the instances (rows) to the kinds' centres.
        """
        totals: list[Floats] = [np.zeros(())] * len(Tally._fields)
        notes, kinds, remainders, mean = [], [], [], None
        if self.centred and bags.sizes[position] > _PIECE:
            rows = bags.offsets[position] + sampled_rows(bags.sizes[position], _FITTED_INSTANCES)
            mean = self.components(self._as_compared(bags.take(rows))).mean(axis=0)
        for piece in _pieces(bags, position):
            sums, distances, nearest = self._sums(self._as_compared(piece), mean)
            totals = [total + each for total, each in zip(totals, sums, strict=True)]
            notes.append(note(distances))
            kinds.append(nearest)
            remainders.append(distances[np.arange(len(piece)), nearest])
        size, components = bags.sizes[position], self.components
        tally = Tally(*(total / size for total in totals))
        far = np.resize(np.argsort(-np.concatenate(remainders))[: self.n_strays], self.n_strays)
        strays = self._as_compared(bags.take(bags.offsets[position] + far))
        centred = strays - components.origin.astype(strays.dtype)
        points = components.of_centred(centred)
        outside = centred / components.unit - points @ components.axes.T.astype(strays.dtype)
        outside = outside[:, : len(tally.outside)] - tally.outside
        shares = (np.arange(len(far)) < size) / size
        found = Strays(shares, np.concatenate(kinds)[far], points, outside)
        return tally, found, np.vstack(notes)

    def _as_compared(self, rows: Floats) -> Floats:
        return directions(rows) if self.cosine else rows

    def _sums(self, piece: Floats, mean: AnyArray | None) -> tuple[Tally, AnyArray, Ints]:
        """``mean`` is the whole bag's, on the components, if the piece is not all of it."""
        components, size = self.components, len(piece)
        centred = piece - components.origin.astype(piece.dtype)
        points = components.of_centred(centred)
        placed = (
            points - (points.mean(axis=0) if mean is None else mean) if self.centred else points
        )
        distances, precise = self.kinds.distances(placed), points.astype(float)
        kinds, shape = distances.argmin(axis=1), (len(self.kinds), size)
        sums = csc_array((np.ones(size), kinds, np.arange(size + 1)), shape) @ precise
        lengths, outside = np.zeros(size, np.float32), np.zeros(0)
        if piece.shape[1] > _COMPONENTS:
            lengths = np.einsum("ij,ij->i", centred, centred) / components.unit**2
            lengths = (lengths - np.einsum("ij,ij->i", points, points)).clip(min=0)
            distances += lengths[:, None]
            outside = (np.ones(size, piece.dtype) @ centred).astype(float) / components.unit
            outside -= components.axes @ (outside @ components.axes)
        squares = np.r_[np.einsum("ij,ij->j", precise, precise), lengths.sum(dtype=float)]
        counts = np.bincount(kinds, minlength=shape[0]).astype(float)
        return Tally(counts, sums, squares, outside), distances, kinds


def _fitting_rows(bags: Bags) -> Ints:
    """A seeded sample. Every bag has one row of the matrix, so no huge one may fill the sample."""
    if bags.n_instances <= _FITTED_INSTANCES:
        return np.arange(bags.n_instances)
    random, weights = np.random.default_rng(0), bags.sizes.clip(max=2 * int(np.median(bags.sizes)))
    owners = random.choice(len(bags), _FITTED_INSTANCES, p=weights / weights.sum())
    return np.unique(bags.offsets[owners] + random.integers(bags.sizes[owners]))


def _drawn_in(sample: Floats) -> Floats:
    """To the median length at most, so that no lone outlier gets a component to itself."""
    centred = sample - (mean := sample.mean(axis=0))
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    reach = np.median(lengths) or 1
    centred *= (reach / lengths.clip(min=reach))[:, None]
    return np.asarray(centred + mean)


def _pieces(bags: Bags, position: int) -> Iterator[Floats]:
    start, stop = bags.offsets[position : position + 2]
    if stop - start <= _PIECE:
        yield bags[position]
    else:
        for top in range(start, stop, _PIECE):
            yield bags.take(np.arange(top, min(top + _PIECE, stop)))
