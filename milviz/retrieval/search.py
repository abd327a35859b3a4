"""Distances from query bags to a database of bags, and the order in which they are returned."""

import numpy as np
from scipy.spatial.distance import cdist

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.pooling import bag_sum
from milviz.bags.scaling import Scaling
from milviz.dissimilarity import Distance, DistanceLike, pairwise
from milviz.dissimilarity.instances import check_metric, keeps_units
from milviz.dissimilarity.points import DistancesTo
from milviz.errors import DataError
from milviz.retrieval.methods import TITLES
from milviz.runtime.parallel import Progress

_BLOCK_VALUES = 1 << 21


def ranking(distances: Floats) -> Ints:
    """Positions along the last axis, the nearest first.

    Ties fall in a fixed, shuffled order: files are sorted by class, so their order is no fair one.
    """
    shuffled = np.random.RandomState(0).permutation(distances.shape[-1])
    return shuffled[np.argsort(distances[..., shuffled], axis=-1, kind="stable")]


def feature_distances(queries: Floats, database: Floats) -> Floats:
    """Euclidean distances between rows of bag features."""
    return np.asarray(cdist(queries, database))


def ranker_of(method: DistanceLike, metric: str = "sqeuclidean") -> str | Distance:
    """A measure as a value, of which "min_dist" is one. The other methods stay names."""
    if isinstance(method, str) and method in TITLES:
        return Distance.of("min_min", metric) if method == "min_dist" else method
    check_metric(metric)
    try:
        return Distance.of(method, metric)
    except DataError as error:
        listing = f"beside the measures there are {', '.join(TITLES)}"
        raise DataError(f"There is no retrieval method {method!r}: {listing}. {error}") from None


def method_title(method: DistanceLike) -> str:
    return TITLES.get(str(method)) or Distance.of(method).title


def direct_distances(
    queries: Bags,
    database: Bags,
    ranker: str | Distance,
    scaling: Scaling,
    progress: Progress | None = None,
) -> Floats:
    """Bags compared without prototypes. They are scaled first, unless their zeros count."""
    if isinstance(ranker, str) or not keeps_units(ranker.metric):
        queries, database = scaling.apply(queries), scaling.apply(database)
    if isinstance(ranker, str):
        return mean_similarity_distances(queries, database, 1 / database.n_features, progress)
    return pairwise(queries, database, ranker, n_jobs=1, progress=progress)


def mean_similarity_distances(
    queries: Bags, database: Bags, gamma: float, progress: Progress | None = None
) -> Floats:
    """−log of the mean of exp(−γ‖x − y‖²) over all pairs of instances. Centre the bags first."""
    log_sums = np.full((len(queries), len(database)), -np.inf)
    to_database = DistancesTo(database.instances)
    height = max(1, _BLOCK_VALUES // database.n_instances)
    for top in range(0, queries.n_instances, height):
        exponents = -gamma * to_database(queries.instances[top : top + height])
        # Shifted, so that a query far from every bag still tells them apart.
        peaks = exponents.max(axis=1, keepdims=True)
        sums = bag_sum(np.exp(exponents - peaks).T, database.offsets).T
        with np.errstate(divide="ignore"):
            logs = np.log(sums) + peaks
        owners, starts = np.unique(queries.bag_of_instance[top : top + height], return_index=True)
        log_sums[owners] = np.logaddexp(log_sums[owners], np.logaddexp.reduceat(logs, starts))
        if progress is not None:
            progress(min(1, (top + height) / queries.n_instances))
    distances: Floats = np.log(np.outer(queries.sizes, database.sizes)) - log_sums
    return distances
