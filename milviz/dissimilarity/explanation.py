"""Why two bags are as far apart as they are: every step from their instances to the number."""

from numpy.typing import ArrayLike

from milviz.bags import Bags
from milviz.dissimilarity.block import Block, Measure, Metric, MetricLike
from milviz.dissimilarity.distance import Distance, DistanceLike
from milviz.dissimilarity.instances import choose_metric
from milviz.dissimilarity.working import Explanation


def explain(
    first: ArrayLike,
    second: ArrayLike,
    measure: DistanceLike = "mean_min",
    *,
    metric: MetricLike = "sqeuclidean",
) -> Explanation:
    """The working behind ``pairwise([first], [second], measure)``.

    Parameters
    ----------
    first, second : arrays of shape (n, features) and (m, features)
        The two bags.
    measure, metric
        As for ``pairwise``, but an approximation is worked exactly. "mmd" takes its width from
        ``second``: for a cell of a whole matrix, give ``MMD().fit(bags)``.

    Returns
    -------
    Explanation
        Its ``value`` is the dissimilarity. Reductions and matchings also give the (n, m)
        ``distances`` and ``weights``, whose products add up to it.

    Examples
    --------
    >>> why = explain([[0.0]], [[1.0], [3.0]], "hausdorff")
    >>> round(why.value), why.distances.round().tolist(), why.weights.tolist()
    (9, [[1.0, 9.0]], [[0.0, 1.0]])
    """
    fitted, one, other, distance = _fitted_pair(first, second, measure, metric)
    return fitted.explain(one, other, distance)


def explain_instances(
    first: ArrayLike,
    second: ArrayLike,
    measure: DistanceLike = "mean_min",
    *,
    metric: MetricLike = "sqeuclidean",
) -> Explanation:
    """``explain`` for bags of any size: each instance's part of the value, and no matrix.

    Returns
    -------
    Explanation
        An ``InstanceExplanation``, unless the measure does not compare instances.

    Examples
    --------
    >>> why = explain_instances([[0.0]], [[1.0], [3.0]], "mean_min")
    >>> round(why.value), [part.round(2).tolist() for part in why.parts]
    (3, [[0.5], [0.25, 2.25]])
    """
    fitted, one, other, distance = _fitted_pair(first, second, measure, metric)
    return fitted.explain_instances(one, other, distance)


def _fitted_pair(
    first: ArrayLike, second: ArrayLike, measure: DistanceLike, metric: MetricLike
) -> tuple[Measure, Block, Block, Metric]:
    pair = Bags([first, second], ids=["first", "second"])
    both, fitted = Block.of(pair), Distance.of(measure, metric).fit(pair[1:])
    one, other = both.bags(slice(0, 1)), both.bags(slice(1, 2))
    return fitted.measure, one, other, choose_metric(fitted.metric, pair)
