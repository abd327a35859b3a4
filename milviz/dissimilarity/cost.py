"""The time and memory of a matrix, before it is computed."""

import numpy as np

from milviz.bags import Bags, BagsLike, as_bags
from milviz.dissimilarity.block import Measure, MetricLike
from milviz.dissimilarity.distance import Distance, DistanceLike
from milviz.dissimilarity.instances import TILE_CELLS
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import thread_count

_SAMPLED_SIZES = 200
_SECONDS_TO_STORE_A_CELL = 1e-8
# Manhattan distances have no matrix product behind them.
_SLOWDOWN = {"manhattan": 4.0}


def estimate_pairwise(
    bags: BagsLike,
    measure: DistanceLike = "mean_min",
    n_jobs: int | None = None,
    *,
    metric: MetricLike = "sqeuclidean",
) -> Estimate:
    """What ``pairwise(bags)`` will cost on a recent laptop, from the bags' sizes alone."""
    bags, distance = as_bags(bags), Distance.of(measure, metric)
    chosen = distance.measure
    sizes = np.quantile(bags.sizes, (np.arange(_SAMPLED_SIZES) + 0.5) / _SAMPLED_SIZES)
    # A float32 product costs what half as many float64 features do.
    features = bags.n_features * bags.dtype.itemsize // 8
    a_pair = chosen.pair_seconds(sizes[:, None], sizes[None, :], features).mean()
    pairs = len(bags) ** 2 / (2 if chosen.symmetric else 1)
    seconds = a_pair * pairs * _SLOWDOWN.get(str(distance.metric), 1) / thread_count(n_jobs)
    seconds += chosen.read_seconds(bags) + _SECONDS_TO_STORE_A_CELL * len(bags) ** 2
    return Estimate(float(seconds), pairwise_bytes(bags, bags, chosen, n_jobs))


def pairwise_bytes(rows: Bags, columns: Bags, measure: Measure, n_jobs: int | None) -> int:
    largest_pair = measure.pair_bytes(int(rows.sizes.max()), int(columns.sizes.max()))
    threads = min(thread_count(n_jobs), len(rows) * len(columns))
    return 8 * len(rows) * len(columns) + threads * (2 * 8 * TILE_CELLS + largest_pair)
