"""The family of eqs. 6 to 8: five operators take the instance matrix down to one number."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np

from milviz.arrays import Floats
from milviz.dissimilarity.block import Block, Measure, Metric
from milviz.dissimilarity.instances import TILE_CELLS, instance_distances
from milviz.dissimilarity.reduction_kernels import reduce_tile
from milviz.errors import DataError

# In the order of the kernel's numbers for them.
OPERATORS: dict[str, Callable[..., Any]] = {
    "min": np.min,
    "max": np.max,
    "mean": np.mean,
    "median": np.median,
    "sum": np.sum,
}
_MERGE_PARTS = {"min": np.minimum, "max": np.maximum, "mean": np.add, "sum": np.add}


@dataclass(frozen=True)
class Reduction(Measure):
    """``O5(O3(O1(D, axis=0)), O4(O2(D, axis=1)))``, with a row of D for each first-bag instance.

    Each operator is "min", "max", "mean", "median" or "sum".
    """

    o1: str
    o2: str
    o3: str
    o4: str
    o5: str

    def __post_init__(self) -> None:
        for place, operator in enumerate(self.operators, start=1):
            if operator not in OPERATORS:
                raise DataError(f"O{place} is {operator!r}. Choose from {', '.join(OPERATORS)}.")

    @property
    def operators(self) -> tuple[str, str, str, str, str]:
        return self.o1, self.o2, self.o3, self.o4, self.o5

    @property
    def symmetric(self) -> bool:
        return self.o1 == self.o2 and self.o3 == self.o4

    def tile(self, left: Block, right: Block, metric: Metric, upper: bool) -> Floats:
        if len(left.rows) * len(right.rows) > TILE_CELLS:
            return np.array([[self._large_pair(left, right, metric)]])
        codes = np.array([list(OPERATORS).index(operator) for operator in self.operators])
        distances = instance_distances(left, right, metric)
        return reduce_tile(distances, left.offsets, right.offsets, codes)

    def _large_pair(self, left: Block, right: Block, metric: Metric) -> float:
        """One pair of bags whose matrix is larger than a tile, and is never held whole."""
        if "median" in (self.o1, self.o2):
            after_o1 = _fold_whole_rows(self.o1, right, left, metric)
            after_o2 = _fold_whole_rows(self.o2, left, right, metric)
        else:
            after_o1, after_o2 = _fold_in_squares(self.o1, self.o2, left, right, metric)
        sides = [OPERATORS[self.o3](after_o1), OPERATORS[self.o4](after_o2)]
        return float(OPERATORS[self.o5](sides))


def _fold_whole_rows(operator: str, left: Block, right: Block, metric: Metric) -> Floats:
    """A median cannot be merged from parts, so it gets strips of whole rows."""
    height = max(1, TILE_CELLS // len(right.rows))
    return np.concatenate(
        [
            OPERATORS[operator](instance_distances(left.part(top, height), right, metric), axis=1)
            for top in range(0, len(left.rows), height)
        ]
    )


def _fold_in_squares(
    o1: str, o2: str, left: Block, right: Block, metric: Metric
) -> tuple[Floats, Floats]:
    side = isqrt(TILE_CELLS)
    after_o1, after_o2 = (
        np.full(len(block.rows), np.inf if operator == "min" else 0.0)
        for operator, block in ((o1, right), (o2, left))
    )
    for top in range(0, len(left.rows), side):
        for start in range(0, len(right.rows), side):
            square = instance_distances(left.part(top, side), right.part(start, side), metric)
            for axis, merge, so_far in (
                (0, _MERGE_PARTS[o1], after_o1[start : start + side]),
                (1, _MERGE_PARTS[o2], after_o2[top : top + side]),
            ):
                merge(so_far, merge.reduce(square, axis=axis), out=so_far)
    return (
        after_o1 / (len(left.rows) if o1 == "mean" else 1),
        after_o2 / (len(right.rows) if o2 == "mean" else 1),
    )
