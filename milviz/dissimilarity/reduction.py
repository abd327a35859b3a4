"""The family of eqs. 6 to 8: five operators take the instance matrix down to one number."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np

from milviz.arrays import Bools, Floats
from milviz.dissimilarity.block import Block, Measure, Metric
from milviz.dissimilarity.instances import TILE_CELLS, distances_to_show, instance_distances
from milviz.dissimilarity.reduction_kernels import reduce_tile
from milviz.dissimilarity.working import Explanation, InstanceExplanation, MatrixExplanation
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
class Steps(Explanation):
    """What each of a reduction's operators gives."""

    reduction: "Reduction"
    after_o1: Floats
    after_o2: Floats
    after_o3: float
    after_o4: float
    o1_weights: Floats
    """How much each entry of ``after_o1`` counts in ``value``."""
    o2_weights: Floats


@dataclass(frozen=True)
class InstanceSteps(Steps, InstanceExplanation):
    """The steps for a pair whose matrix is too large to keep."""


@dataclass(frozen=True)
class ReductionExplanation(Steps, MatrixExplanation):
    """The paper's Figure 1. A minimum, maximum or median picks cells; a mean or sum does not."""

    picked_by_o1: Bools
    picked_by_o2: Bools


@dataclass(frozen=True)
class Reduction(Measure):
    """``O5(O3(O1(D, axis=0)), O4(O2(D, axis=1)))``, with a row of D for each first-bag instance.

    These are equations 6 to 8 of Tax et al. 2011. D holds the distances between instances.

    Parameters
    ----------
    o1, o2, o3, o4, o5 : {"min", "max", "mean", "median", "sum"}

    Examples
    --------
    >>> from milviz import pairwise
    >>> hausdorff = Reduction("min", "min", "max", "max", "max")
    >>> pairwise([[[0.0]]], [[[1.0], [3.0]]], hausdorff).tolist()
    [[9.0]]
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
            return np.array([[self._steps(left, right, *self._fold(left, right, metric)).value]])
        codes = np.array([list(OPERATORS).index(operator) for operator in self.operators])
        distances = instance_distances(left, right, metric)
        return reduce_tile(distances, left.offsets, right.offsets, codes)

    def describe(self) -> str:
        return f"Custom ({', '.join(self.operators)})"

    def explain(self, first: Block, second: Block, metric: Metric) -> ReductionExplanation:
        distances = distances_to_show(first, second, metric)
        o1, o2 = self.o1, self.o2
        after_o1, after_o2 = OPERATORS[o1](distances, axis=0), OPERATORS[o2](distances, axis=1)
        steps = self._steps(first, second, after_o1, after_o2)
        in_columns, in_rows = _weights(o1, distances), _weights(o2, distances.T).T
        selective = ("min", "max", "median")
        return ReductionExplanation(
            **vars(steps),
            distances=distances,
            weights=in_columns * steps.o1_weights + in_rows * steps.o2_weights[:, None],
            picked_by_o1=(in_columns > 0) & (o1 in selective),
            picked_by_o2=(in_rows > 0) & (o2 in selective),
        )

    def explain_instances(self, first: Block, second: Block, metric: Metric) -> InstanceSteps:
        after_o1, after_o2 = self._fold(first, second, metric)
        steps = self._steps(first, second, after_o1, after_o2)
        at_hand = self.o1 == self.o2 == "min"
        nearest = (after_o2, after_o1) if at_hand else nearest_both_ways(first, second, metric)
        parts = steps.o2_weights * after_o2, steps.o1_weights * after_o1
        return InstanceSteps(**vars(steps), nearest=nearest, parts=parts)

    def _fold(self, left: Block, right: Block, metric: Metric) -> tuple[Floats, Floats]:
        """O1 and O2 for one pair of bags, whose matrix is never held whole."""
        if "median" not in (self.o1, self.o2):
            return _fold_in_squares(self.o1, self.o2, left, right, metric)
        after_o1 = _fold_whole_rows(self.o1, right, left, metric)
        return after_o1, _fold_whole_rows(self.o2, left, right, metric)

    def _steps(self, first: Block, second: Block, after_o1: Floats, after_o2: Floats) -> Steps:
        sides = np.array([OPERATORS[self.o3](after_o1), OPERATORS[self.o4](after_o2)])
        left, right = _weights(self.o5, sides)
        return Steps(
            first=first.rows,
            second=second.rows,
            value=float(OPERATORS[self.o5](sides)),
            reduction=self,
            after_o1=after_o1,
            after_o2=after_o2,
            after_o3=float(sides[0]),
            after_o4=float(sides[1]),
            o1_weights=left * _weights(self.o3, after_o1),
            o2_weights=right * _weights(self.o4, after_o2),
        )


def nearest_both_ways(first: Block, second: Block, metric: Metric) -> tuple[Floats, Floats]:
    """For the instances of either of two bags, the distance to the nearest one in the other."""
    of_second, of_first = _fold_in_squares("min", "min", first, second, metric)
    return of_first, of_second


def _weights(operator: str, values: Floats) -> Floats:
    """W such that Σ W × values, down the first axis, is the operator's result."""
    count = len(values)
    if operator in ("sum", "mean"):
        return np.full(values.shape, 1 if operator == "sum" else 1 / count)
    ranks = {"min": [0], "max": [count - 1], "median": sorted({(count - 1) // 2, count // 2})}
    chosen = np.argsort(values, axis=0, kind="stable")[ranks[operator]]
    weights = np.zeros(values.shape)
    np.put_along_axis(weights, chosen, 1 / len(chosen), axis=0)
    return weights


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
