"""Nearest-neighbour votes in which tied neighbours share the places that they compete for.

Files are often sorted by class, so a tie broken by position or by rounding noise leaks the label.
"""

from collections.abc import Iterator

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.targets import Target
from milviz.errors import DataError
from milviz.runtime.jit import kernel

_RELATIVE_NOISE = 1e-9
_ABSOLUTE_NOISE = 1e-12
_BLOCK_ROWS = 64


def noise_floor(distances: Floats) -> float:
    """The gap below which two distances near zero count as equal."""
    sample = distances[:: 1 + len(distances) // 16].ravel()
    typical = len(sample) * 3 // 4
    return _ABSOLUTE_NOISE * abs(float(np.partition(sample, typical)[typical]))


def positive_share(distances: Floats, positive: AnyArray, k: int, floor: float) -> Floats:
    """The mean of the training bags' classes or numbers among each row's ``k`` nearest."""
    nobody, everybody = np.full(len(distances), -1), np.arange(len(positive))
    blocks = _running_sums(distances, positive, nobody, everybody, k, floor)
    return np.concatenate([sums[:, -1] for _, sums in blocks]) / k


def leave_one_out_hits(distances: Floats, target: Target, units: Ints, floor: float) -> Floats:
    """The sum of ``target.hits`` for the votes of k = 1, 2, ... neighbours from other units."""
    ks, y = np.arange(1, len(distances) - np.bincount(units).max() + 1), target.answers
    hits, voters = np.zeros(len(ks)), ks.reshape(-1, *[1] * len(target.score_shape))
    for rows, sums in _running_sums(distances, y, units, units, len(ks), floor):
        hits += target.hits(sums / voters, y[rows, None]).sum(axis=0)
    return hits


def choose_k(k: int | None, distances: Floats, target: Target, units: Ints, floor: float) -> int:
    """``k``, checked, or else the smallest k that does best in leave-one-out."""
    if k is None:
        hits = leave_one_out_hits(distances, target, units, floor)
        return int(hits.argmax()) + 1 if len(hits) else 1
    if not isinstance(k, int | np.integer) or not 1 <= k <= len(units):
        raise DataError(f"k is {k}, but must be from 1 to the {len(units)} training bags.")
    return int(k)


def _running_sums(
    distances: Floats, y: AnyArray, row_units: Ints, units: Ints, most: int, floor: float
) -> Iterator[tuple[slice, Floats]]:
    """For blocks of rows, the sum of ``y`` over the nearest 1 to ``most`` bags of other units."""
    values = np.ascontiguousarray(y.reshape(len(y), -1).T, dtype=np.float64)
    for start in range(0, len(distances), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = np.ascontiguousarray(distances[rows])
        sums = _sum_in_order(
            block, block.argsort(axis=1), values, row_units[rows], units, most, floor
        )
        yield rows, sums.reshape(len(block), most, *y.shape[1:])


@kernel
def _sum_in_order(
    distances: Floats,
    order: Ints,
    values: Floats,
    row_units: Ints,
    units: Ints,
    most: int,
    floor: float,
) -> Floats:
    """Among tied bags, a sum is the average over all their orders."""
    sums, others = np.empty((len(distances), most, len(values))), np.empty(len(units), np.int64)
    for row in range(len(distances)):
        count = 0
        for neighbour in order[row]:
            others[count] = neighbour
            count += int(units[neighbour] != row_units[row])
        for column in range(len(values)):
            before, start = 0.0, 0
            while start < most:
                nearest = distances[row, others[start]]
                limit = nearest + _RELATIVE_NOISE * abs(nearest) + floor
                stop, found = start + 1, values[column, others[start]]
                while stop < count and distances[row, others[stop]] <= limit:
                    found += values[column, others[stop]]
                    stop += 1
                for place in range(start, min(stop - 1, most)):
                    sums[row, place, column] = before + found * (place + 1 - start) / (stop - start)
                before += found
                if stop <= most:
                    sums[row, stop - 1, column] = before
                start = stop
    return sums
