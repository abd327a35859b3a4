"""A bag as the kinds of instances see it, read a piece at a time so that memory stays fixed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.kinds import Components, Kinds
from milviz.dissimilarity.instances import directions

_COMPONENTS = 64
_FITTED_INSTANCES = 4000
_PIECE = 4096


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
    components: Components
    kinds: Kinds

    @classmethod
    def fit(cls, bags: Bags, n_kinds: int, cosine: bool) -> Self:
        sample = bags.take(_fitting_rows(bags))
        sample = directions(sample) if cosine else sample
        components = Components.fit(sample, _COMPONENTS)
        return cls(cosine, components, Kinds.fit(components(sample), n_kinds, 0, start="random"))

    @property
    def unit(self) -> float:
        """The instance distance that a squared length of 1 stands for."""
        # A cosine distance is half the squared distance between directions.
        return self.components.unit**2 / (2 if self.cosine else 1)

    def tally(
        self, bags: Bags, position: int, note: Callable[[AnyArray], Floats]
    ) -> tuple[Tally, Floats]:
        """One bag's tally, and a row for each piece with what ``note`` makes of it.

        ``note`` gets the squared distances from the instances (rows) to the kinds' centres.
        """
        totals, notes = [0.0] * len(Tally._fields), []
        for piece in _pieces(bags, position):
            sums, distances = self._sums(directions(piece) if self.cosine else piece)
            totals = [total + each for total, each in zip(totals, sums, strict=True)]
            notes.append(note(distances))
        return Tally(*(total / bags.sizes[position] for total in totals)), np.array(notes)

    def _sums(self, piece: Floats) -> tuple[Tally, AnyArray]:
        components, size = self.components, len(piece)
        centred = piece - components.origin.astype(piece.dtype)
        points = components.of_centred(centred)
        distances, precise = self.kinds.distances(points), points.astype(float)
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
        return Tally(np.bincount(kinds, minlength=shape[0]), sums, squares, outside), distances


def _fitting_rows(bags: Bags) -> Ints:
    """A seeded sample. Every bag has one row of the matrix, so no huge one may fill the sample."""
    if bags.n_instances <= _FITTED_INSTANCES:
        return np.arange(bags.n_instances)
    random, weights = np.random.default_rng(0), bags.sizes.clip(max=2 * int(np.median(bags.sizes)))
    owners = random.choice(len(bags), _FITTED_INSTANCES, p=weights / weights.sum())
    return np.unique(bags.offsets[owners] + random.integers(bags.sizes[owners]))


def _pieces(bags: Bags, position: int) -> Iterator[Floats]:
    start, stop = bags.offsets[position : position + 2]
    if stop - start <= _PIECE:
        yield bags[position]
    else:
        for top in range(start, stop, _PIECE):
            yield bags.take(np.arange(top, min(top + _PIECE, stop)))
