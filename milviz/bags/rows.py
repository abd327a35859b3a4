"""Where ``Bags`` keep their instances: in one array, or as a recipe over another's.

A fold of large bags is a selection of them, scaled. Methods that read a bag at a time never make
that copy, and the others make it once.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.checks import read_only
from milviz.bags.pooling import bag_max, bag_mean, bag_min, bag_sd

STATISTICS: dict[str, Callable[[Floats, Ints], Floats]] = {
    "mean": bag_mean,
    "min": bag_min,
    "max": bag_max,
    "sd": bag_sd,
}
SMALLEST_FLOAT32 = 1e-15
"""Below this, squares lose their digits in single precision, and soon become zero."""

_LARGE_VALUES, _LARGE_MEAN_SIZE = 1 << 21, 8
_UNNOTICED_SHIFT = 1e-5


class Rows:
    """Stacked instances. Bag i is ``stacked[offsets[i]:offsets[i + 1]]``."""

    def __init__(self, stacked: AnyArray, sizes: AnyArray) -> None:
        self._set_shape(sizes, stacked.shape[1], stacked.dtype)
        self.stacked = read_only(stacked)

    def _set_shape(self, sizes: AnyArray, n_features: int, dtype: np.dtype) -> None:
        self.offsets: Ints = read_only(np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64))
        self.shape, self.dtype = (int(self.offsets[-1]), n_features), dtype
        has_large_bags = self.shape[0] >= _LARGE_MEAN_SIZE * len(sizes)
        self.is_large = has_large_bags and self.shape[0] * n_features > _LARGE_VALUES

    def bag(self, position: int) -> AnyArray:
        return self.stacked[self.offsets[position] : self.offsets[position + 1]]

    def take(self, rows: Ints) -> AnyArray:
        return self.stacked[rows]

    def copied(self, dtype: np.dtype) -> AnyArray:
        """``stacked`` in this type, filled a bag at a time, so that it is the only copy."""
        whole = np.empty(self.shape, dtype)
        for position, part in enumerate(np.split(whole, self.offsets[1:-1])):
            part[:] = self.bag(position)
        return whole

    def statistic(self, name: str) -> Floats:
        """One of ``STATISTICS``, with a row for each bag and a column for each feature."""
        if self.is_large:
            return self._statistics[name]
        return STATISTICS[name](self.stacked.astype(np.float64, copy=False), self.offsets)

    @cached_property
    def _statistics(self) -> dict[str, Floats]:
        """All four while each bag is in the processor's cache. Every fold then has them free."""
        table = np.empty((len(STATISTICS), len(self.offsets) - 1, self.shape[1]))
        for position in range(table.shape[1]):
            bag = self.bag(position)
            mean = bag.mean(axis=0, dtype=np.float64)
            rounded, low, high = mean.astype(bag.dtype), bag.min(axis=0), bag.max(axis=0)
            dtype = float if ((low < high) & (high - low < SMALLEST_FLOAT32)).any() else bag.dtype
            squares = np.zeros(len(mean))
            for piece in np.array_split(bag, 1 + bag.size // _LARGE_VALUES):
                centred = (piece - rounded).astype(dtype, copy=False)
                squares += np.einsum("ij,ij->j", centred, centred) / len(bag)
            variance = squares - np.square(mean - rounded)
            table[:, position] = mean, low, high, np.sqrt(variance.clip(min=0))
        return dict(zip(STATISTICS, read_only(table), strict=True))


class _Derived(Rows):
    """Rows that are made from the ``source``'s when they are read."""

    source: Rows

    @cached_property
    def stacked(self) -> AnyArray:  # type: ignore[override]
        return read_only(self.copied(self.dtype))


class SelectedRows(_Derived):
    def __init__(self, source: Rows, positions: Ints) -> None:
        self.source, self._positions = source, positions
        self._set_shape(np.diff(source.offsets)[positions], source.shape[1], source.dtype)

    def bag(self, position: int) -> AnyArray:
        return self.source.bag(self._positions[position])

    def take(self, rows: Ints) -> AnyArray:
        bags = self.offsets.searchsorted(rows, "right") - 1
        return self.source.take(
            rows - self.offsets[bags] + self.source.offsets[self._positions[bags]]
        )

    def statistic(self, name: str) -> Floats:
        return self.source.statistic(name)[self._positions]


class ScaledRows(_Derived):
    def __init__(self, source: Rows, mean: Floats, scale: Floats) -> None:
        self.source, self._mean, self._scale = source, mean, scale
        self._set_shape(np.diff(source.offsets), source.shape[1], source.dtype)

    def bag(self, position: int) -> AnyArray:
        return read_only(scaled(self.source.bag(position), self._mean, self._scale))

    def take(self, rows: Ints) -> AnyArray:
        return scaled(self.source.take(rows), self._mean, self._scale)

    def statistic(self, name: str) -> Floats:
        return (self.source.statistic(name) - (0 if name == "sd" else self._mean)) / self._scale


def scaled(points: AnyArray, mean: Floats, scale: Floats) -> AnyArray:
    """(points − mean) / scale, in single precision if the points are."""
    dtype = np.float32 if points.dtype == np.float32 else np.float64
    result = points - mean.astype(dtype)
    # Far from the origin, rounding the mean would shift every instance the same way.
    lost = mean - mean.astype(dtype)
    if (np.abs(lost) > _UNNOTICED_SHIFT * scale).any():
        result -= lost.astype(dtype)
    result /= scale.astype(dtype)
    return np.asarray(result)


def sampled_rows(total: int, count: int) -> Ints:
    """At most ``count`` of ``total`` positions, in order. Even steps could follow a bag's grid."""
    return np.sort(np.random.default_rng(0).choice(total, min(total, count), replace=False))
