"""The time and memory of a cross-validation, before it runs."""

import math
from collections.abc import Sequence

from milviz.bags import Bags
from milviz.bags.targets import target_of
from milviz.classifiers.methods import find_method, with_options
from milviz.dissimilarity.block import MetricLike
from milviz.dissimilarity.cost import estimate_pairwise
from milviz.evaluation.result import Standardize
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import thread_count

_COPIES_OF_A_MATRIX = 3


def estimate_evaluation(
    bags: Bags,
    methods: Sequence[str],
    repeats: int,
    folds: int,
    *,
    standardize: Standardize = True,
    metric: MetricLike = "sqeuclidean",
    n_jobs: int | None = None,
    task: str | None = None,
) -> Estimate:
    """What ``compare`` will cost on a recent laptop, from the data's sizes alone."""
    rows, runs = [find_method(name) for name in methods], repeats * folds
    needed = [with_options(row.build(), metric=metric).distances(bags) for row in rows]
    scored = math.prod(target_of(bags, task).score_shape)
    seconds = runs * sum(row.cost.seconds(bags, scored) for row in rows)
    for distance in set().union(*needed):
        matrix = estimate_pairwise(bags, distance, 1)
        seconds += matrix.seconds * (1 if standardize in (False, "once") else runs)
    held = max((2 * len(each) + _COPIES_OF_A_MATRIX for each in needed if each), default=0)
    threads = min(thread_count(n_jobs), runs)
    exact = any(not distance.approximate for distance in set().union(*needed))
    copies = max([exact, *(row.cost.copies for row in rows)])
    data_bytes = bags.n_instances * bags.n_features * bags.dtype.itemsize
    n_bytes = 8 * held * len(bags) ** 2 + copies * data_bytes
    return Estimate(seconds / threads, threads * n_bytes)
