"""Where prototypes stand before they are optimised."""

from functools import cache

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from threadpoolctl import ThreadpoolController

from milviz.arrays import Floats

_MOST_CLUSTERED = 20_000
_LLOYD_ROUNDS = 20


def random_start(instances: Floats, count: int, random: np.random.Generator) -> Floats:
    """``count`` of the instances."""
    return instances[random.choice(len(instances), count, replace=False)]


def kmeans_start(instances: Floats, count: int, random: np.random.Generator) -> Floats:
    """The centres of ``count`` clusters; of a sample, where the instances are many."""
    sample = random_start(instances, min(len(instances), max(count, _MOST_CLUSTERED)), random)
    seeds, _ = kmeans_plusplus(sample, count, random_state=random.integers(2**31), n_local_trials=1)
    if len(np.unique(seeds, axis=0)) < count:
        # There are fewer distinct instances than clusters, and each has a centre on it already.
        return np.asarray(seeds)
    clustering = KMeans(count, init=seeds, n_init=1, max_iter=_LLOYD_ROUNDS)
    # With several threads the order of the sums, and so the result, would vary from run to run.
    with _thread_pools().limit(limits=1, user_api="openmp"):
        clustering.fit(sample.astype(np.float32))
    centres: Floats = clustering.cluster_centers_.astype(np.float64)
    return centres.clip(instances.min(axis=0), instances.max(axis=0))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


STARTS = {"kmeans": kmeans_start, "random": random_start}
