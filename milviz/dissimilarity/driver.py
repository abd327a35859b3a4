"""``pairwise``: any measure, a tile at a time, on threads or on a cluster."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from milviz.arrays import Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.components import check_same_components
from milviz.bags.repeats import repeated_bags
from milviz.dissimilarity.block import Block, Measure, Metric, MetricLike
from milviz.dissimilarity.cost import estimate_pairwise, pairwise_bytes
from milviz.dissimilarity.distance import Distance, DistanceLike
from milviz.dissimilarity.instances import choose_metric
from milviz.dissimilarity.tiles import Tile, plan_tiles
from milviz.errors import DataError
from milviz.runtime.estimate import check_fits
from milviz.runtime.parallel import Progress, part_of, run_tasks

if TYPE_CHECKING:
    from distributed import Client


def pairwise(
    bags: BagsLike,
    other: BagsLike | None = None,
    measure: DistanceLike = "mean_min",
    n_jobs: int | None = None,
    *,
    metric: MetricLike = "sqeuclidean",
    approximate: bool = False,
    client: Client | None = None,
    progress: Progress | None = None,
) -> Floats:
    """The dissimilarities of ``bags`` (rows) to ``other`` (columns), or among themselves.

    Nothing is scaled: standardise first if the features have different units.

    Parameters
    ----------
    bags, other : Bags or lists of 2-D arrays
    measure : str, function, Measure or Distance
        A name in ``MEASURES``, five operators such as "min,min,max,max,mean", a function from two
        bags' arrays to a number, or a ``Measure``. One that learns is fitted on the columns' bags.
        A ``Distance`` brings its own metric.
    n_jobs : int, optional
        The number of threads. None is one for each core.
    metric : str or function
        The distance between instances: a name in ``METRICS``, or a symmetric function of two
        instances. Mahalanobis has no use for it.
    approximate : bool
        For "mean_min", "emd" and "mmd" on large bags: a close matrix in time that is linear in the
        instances. The metric must be "sqeuclidean" or "cosine".
    client : distributed.Client, optional
        A Dask cluster to compute the tiles on.
    progress : callable, optional
        It is given the finished share, from 0 to 1, and can stop the work by raising.

    Returns
    -------
    array of shape (len(bags), len(other))

    Examples
    --------
    >>> pairwise([[[0.0], [1.0]], [[3.0]]], measure="min_min").tolist()
    [[0.0, 4.0], [4.0, 0.0]]
    """
    rows = as_bags(bags)
    columns = rows if other is None or other is bags else as_bags(other)
    check_same_components(rows.feature_names, columns.feature_names)
    if rows.n_features != columns.n_features:
        raise DataError(
            f"The bags have {rows.n_features} features, but the other bags have "
            f"{columns.n_features}. Both need the same features."
        )
    fitted = Distance.of(measure, metric, approximate=approximate).fit(columns)
    chosen = fitted.measure
    check_fits(pairwise_bytes(rows, columns, chosen, n_jobs), "This matrix")
    distance = choose_metric(fitted.metric, columns)
    reading = _share_of_reading(chosen, columns)
    halfway = reading if columns is rows else reading * len(rows) / (len(rows) + len(columns))
    left = chosen.read(rows, part_of(progress, 0, halfway))
    right = left if columns is rows else chosen.read(columns, part_of(progress, halfway, reading))
    prepared = chosen.prepare(left)
    job = _Job(chosen, distance, prepared, prepared if right is left else chosen.prepare(right))
    matrix = np.empty((len(job.left), len(job.right)))
    tiles = plan_tiles(job.left.offsets, job.right.offsets, job.mirrored, chosen.tile_rows)
    for tile, values in run_tasks(
        _Job.compute,
        job,
        tiles,
        n_jobs=n_jobs,
        client=client,
        progress=part_of(progress, reading, 1),
    ):
        matrix[tile.left, tile.right] = values
        if job.mirrored:
            matrix[tile.right, tile.left] = values.T
    # A solver's rounding depends on the order of its input, and equal bags must tie all the same.
    for view, side in ((matrix, left), (matrix.T, right)):
        for copy, original in repeated_bags(side.repeats, side.offsets):
            view[copy] = view[original]
    return matrix


def _share_of_reading(measure: Measure, columns: Bags) -> float:
    if not (seconds := measure.read_seconds(columns)):
        return 0.0
    return seconds / estimate_pairwise(columns, measure, 1).seconds


@dataclass(frozen=True)
class _Job:
    measure: Measure
    metric: Metric
    left: Block
    right: Block

    @property
    def mirrored(self) -> bool:
        return self.left is self.right and self.measure.symmetric

    def compute(self, tile: Tile) -> Floats:
        left = self.left.bags(tile.left)
        if not (self.mirrored and tile.left == tile.right):
            return self.measure.tile(left, self.right.bags(tile.right), self.metric, False)
        values = np.triu(self.measure.tile(left, left, self.metric, True))
        return values + np.triu(values, 1).T
