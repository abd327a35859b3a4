"""Linked search: a bag is as near as the bags that known similar pairs link it to."""

import numpy as np
from scipy import sparse

from milviz.arrays import Bools, Floats, Ints
from milviz.retrieval.pairs import Pairs
from milviz.retrieval.search import feature_distances

# For unit rows with the correlation ρ, exp(−10·d²) is exp(20·ρ) times a constant.
_SHARPNESS = 10.0
# Keeps a weight above zero, however far apart unnormalised rows are.
_LOWEST_EXPONENT = -600.0


def linked_distances(queries: Floats, database: Floats, pairs: Pairs) -> Floats:
    """For each query, a soft minimum of its distances to the bags within two links of each bag.

    Both sides are rows of bag features, and ``pairs`` are positions in ``database``. A bag in no
    similar pair keeps its plain distance.

    With plain distances d, the squared result is −log(A² exp(−10 d²)) / 10. A is the graph of
    similar pairs, in which each bag is also linked to itself and each row adds up to 1.
    """
    squares = np.square(feature_distances(queries, database))
    least = squares.min(axis=1, keepdims=True)
    weights = np.exp(np.maximum(-_SHARPNESS * (squares - least), _LOWEST_EXPONENT))
    links = _link_matrix(pairs, len(database))
    spread = (links @ (links @ weights.T)).T
    return np.asarray(np.sqrt(np.maximum(least - np.log(spread) / _SHARPNESS, 0)))


def within_two_links(bags: Ints, pairs: Pairs, n_bags: int) -> Bools:
    """A row for each of ``bags``: which bags at most two similar pairs join to it."""
    links = _link_matrix(pairs, n_bags)
    return np.asarray((links[bags] @ links).toarray() > 0)


def _link_matrix(pairs: Pairs, n_bags: int) -> sparse.csr_array:
    """Row i takes the mean over bag i and its similar partners."""
    similar, own = pairs.positions[pairs.similar], np.arange(n_bags)
    rows, columns = np.vstack([similar, similar[:, ::-1], np.column_stack([own, own])]).T
    links = sparse.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), (n_bags, n_bags))
    return sparse.diags_array(1 / links.sum(axis=1)) @ links
