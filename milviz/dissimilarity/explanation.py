"""Why two bags are as far apart as they are: every step from their instances to the number."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.dissimilarity.block import Block
from milviz.dissimilarity.driver import pairwise
from milviz.dissimilarity.instances import choose_metric, instance_distances
from milviz.dissimilarity.mahalanobis import Mahalanobis
from milviz.dissimilarity.matching import Matching
from milviz.dissimilarity.measures import MeasureLike, resolve_measure
from milviz.dissimilarity.reduction import OPERATORS, Reduction
from milviz.errors import DataError

_MOST_CELLS = 25_000_000


@dataclass(frozen=True)
class Explanation:
    first: Floats
    second: Floats
    value: float


@dataclass(frozen=True)
class MatrixExplanation(Explanation):
    """``value`` is Σ weights × distances. Rows are the first bag's instances.

    For the earth mover's distance the weights are the flows, and for the assignment its matches.
    """

    distances: Floats
    weights: Floats


@dataclass(frozen=True)
class ReductionExplanation(MatrixExplanation):
    """The paper's Figure 1. A minimum, maximum or median picks cells; a mean or sum does not."""

    reduction: Reduction
    after_o1: Floats
    after_o2: Floats
    after_o3: float
    after_o4: float
    o1_weights: Floats
    """How much each entry of ``after_o1`` counts in ``value``."""
    o2_weights: Floats
    picked_by_o1: Bools
    picked_by_o2: Bools


@dataclass(frozen=True)
class GaussianExplanation(Explanation):
    """``value`` is Σ gaps² / variances, over the average covariance's principal directions."""

    gaps: Floats
    variances: Floats


def explain(
    first: ArrayLike,
    second: ArrayLike,
    measure: MeasureLike = "mean_min",
    *,
    metric: str = "sqeuclidean",
) -> Explanation:
    """The working behind ``pairwise([first], [second], measure)``."""
    chosen = resolve_measure(measure)
    pair = Bags([first, second], ids=["first", "second"])
    a, b = pair
    if isinstance(chosen, Mahalanobis):
        value = float(pairwise(pair[:1], pair[1:], chosen)[0, 0])
        return GaussianExplanation(a, b, value, *_gaps_and_variances(a, b))
    if len(a) * len(b) > _MOST_CELLS:
        raise DataError(
            f"These bags have {len(a):,} × {len(b):,} distances, too many to show one by one. "
            "Shrink the data to see the working."
        )
    both = Block.of(pair)
    distance = choose_metric(metric, pair)
    distances = instance_distances(both.bags(slice(0, 1)), both.bags(slice(1, 2)), distance).copy()
    if isinstance(chosen, Reduction):
        return _explain_reduction(a, b, distances, chosen)
    if isinstance(chosen, Matching):
        plan = chosen.plan(distances)
        # A solver leaves crumbs of rounding noise where no mass moves.
        plan[plan < 1e-3 / distances.size] = 0
        return MatrixExplanation(a, b, float((plan * distances).sum()), distances, plan)
    return Explanation(a, b, float(pairwise(pair[:1], pair[1:], chosen, metric=metric)[0, 0]))


def _explain_reduction(
    a: Floats, b: Floats, distances: Floats, reduction: Reduction
) -> ReductionExplanation:
    o1, o2, o3, o4, o5 = reduction.operators
    after_o1, after_o2 = OPERATORS[o1](distances, axis=0), OPERATORS[o2](distances, axis=1)
    sides = np.array([OPERATORS[o3](after_o1), OPERATORS[o4](after_o2)])
    side_weights = _weights(o5, sides)
    o1_weights = side_weights[0] * _weights(o3, after_o1)
    o2_weights = side_weights[1] * _weights(o4, after_o2)
    in_columns, in_rows = _weights(o1, distances), _weights(o2, distances.T).T
    selective = ("min", "max", "median")
    return ReductionExplanation(
        first=a,
        second=b,
        value=float(OPERATORS[o5](sides)),
        distances=distances,
        weights=in_columns * o1_weights + in_rows * o2_weights[:, None],
        reduction=reduction,
        after_o1=after_o1,
        after_o2=after_o2,
        after_o3=float(sides[0]),
        after_o4=float(sides[1]),
        o1_weights=o1_weights,
        o2_weights=o2_weights,
        picked_by_o1=(in_columns > 0) & (o1 in selective),
        picked_by_o2=(in_rows > 0) & (o2 in selective),
    )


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


def _gaps_and_variances(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    a, b = a - a[0], b - a[0]
    factor = np.vstack([(x - x.mean(axis=0)) / np.sqrt(2 * max(1, len(x) - 1)) for x in (a, b)])
    _, spreads, directions = np.linalg.svd(factor, full_matrices=False)
    variances = spreads**2
    kept = variances > np.finfo(float).eps * variances.sum()
    return directions[kept] @ (a.mean(axis=0) - b.mean(axis=0)), variances[kept]
