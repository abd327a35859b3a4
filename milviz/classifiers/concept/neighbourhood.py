"""Finds rare witnesses by their company: their nearest instances are all in bags of one class."""

import numpy as np
from scipy.spatial import KDTree

from milviz.arrays import AnyArray, Bools, Floats, Ints

_NEIGHBOURS, _CLOSEST = 32, 8
_PARTS = 10
# An exact search in many dimensions visits the whole tree. This one finds most true neighbours.
_SLACK = 6
# On shapeless data it still visits a fixed share of the tree, so the tree must not keep growing.
_LARGEST_TREE = 40_000
# Copies are all at distance zero, and must still vote.
_LEAST_VOTE = 1e-6


class Neighbourhood:
    """The nearest instances in other patients' bags, of each instance of the bags ``asked``.

    A bag's instances often resemble each other, and would be each other's only neighbours. So the
    ``owners`` are dealt into parts, and each part searches a k-d tree of the other parts.
    """

    def __init__(self, bags: AnyArray, owners: Ints, asked: Bools) -> None:
        points, sizes = np.concatenate(list(bags)), list(map(len, bags))
        self._bag = np.repeat(np.arange(len(bags)), sizes)
        self._rows = np.zeros((len(points), _NEIGHBOURS), np.int32)
        self._votes = np.zeros(self._rows.shape, np.float32)
        # Dealt in order, the parts could follow the classes, which would then lose neighbours.
        parts = (np.random.default_rng(0).permutation(owners.max() + 1) % _PARTS)[owners]
        for part in np.unique(parts[asked]):
            ours, others = (asked & (parts == part))[self._bag], (parts != part)[self._bag]
            if count := min(_NEIGHBOURS, others.sum()):
                distances, found = _nearest(points[ours], points[others], count)
                self._rows[ours, :count] = np.flatnonzero(others)[found]
                self._votes[ours, :count] = _votes(distances**2)

    def evidence(self, positive: Bools, negative: Bools) -> AnyArray:
        """For each bag's instances, how much their neighbours speak for the ``positive`` bags.

        Nearer neighbours weigh more, and a bag on neither side has no say. One instance can have
        such neighbours by luck, so the evidence of its closest ones is added to its own.
        """
        positive, negative = positive[self._bag], negative[self._bag]
        sides = (positive / positive.sum() - negative / negative.sum()).astype(np.float32)
        own = positive * np.einsum("ij,ij->i", self._votes, sides[self._rows])
        total = own + 2 * own[self._rows[:, :_CLOSEST]].mean(axis=1)
        return np.fromiter(np.split(total, np.flatnonzero(np.diff(self._bag)) + 1), object)


def _votes(squares: Floats) -> Floats:
    """The nearer, the more. A tight clump's are raised to the usual sum, or it would go unheard."""
    votes = squares[:, -1:] - squares
    sums = votes.sum(axis=1, keepdims=True)
    raised = np.maximum(sums, np.median(sums))
    return np.asarray(votes * raised / np.where(sums > 0, sums, 1) + _LEAST_VOTE)


def _nearest(queries: AnyArray, points: AnyArray, count: int) -> tuple[Floats, Ints]:
    """Distances and rows. Too many points are halved, and a query searches only its own half."""
    if len(points) <= _LARGEST_TREE:
        distances, rows = KDTree(points, 32).query(queries, range(1, count + 1), eps=_SLACK)
        return distances, rows
    axis, middle = points.var(axis=0).argmax(), len(points) // 2
    order = np.argpartition(points[:, axis], middle)
    is_low = queries[:, axis] < points[order[middle], axis]
    distances, rows = np.empty((len(queries), count)), np.empty((len(queries), count), int)
    for ours, half in ((is_low, order[:middle]), (~is_low, order[middle:])):
        distances[ours], found = _nearest(queries[ours], points[half], count)
        rows[ours] = half[found]
    return distances, rows
