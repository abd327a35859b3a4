"""How well an approximate matrix agrees with a few exact cells."""

from typing import NamedTuple

import numpy as np

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.rows import sampled_rows
from milviz.dissimilarity.approximation import Approximation
from milviz.dissimilarity.distance import Distance
from milviz.dissimilarity.driver import pairwise
from milviz.metrics import rank_correlation
from milviz.runtime.parallel import Progress, reporting

_FEWEST_CELLS, _MOST_CELLS = 8, 60


class Agreement(NamedTuple):
    correlation: float
    """Spearman's, between the approximate and the exact values."""
    pairs: int


def cells_to_check(bags: Bags, rough: Distance) -> int:
    """As many as hold half the pairs of instances of the largest matrix that would be exact."""
    assert isinstance(rough.measure, Approximation)
    affordable = rough.measure.most_exact_pairs(bags.n_features) / 2 / bags.sizes.mean() ** 2
    count = int(np.clip(affordable, _FEWEST_CELLS, _MOST_CELLS))
    return min(len(bags) * (len(bags) - 1) // 2, count)


def exact_agreement(
    matrix: Floats, bags: Bags, rough: Distance, progress: Progress | None = None
) -> Agreement:
    """Work a seeded sample of the ``matrix``'s cells exactly, and compare their order."""
    fitted, count = rough.exact.fit(bags), cells_to_check(bags, rough)
    # Cell number k of the lower triangle is in the last row that starts at or before k.
    cells = sampled_rows(len(bags) * (len(bags) - 1) // 2, count)
    starts = np.arange(len(bags)).cumsum()
    rows = starts.searchsorted(cells, "right")
    columns = cells - starts[rows - 1]
    pairs = reporting(list(zip(rows, columns, strict=True)), progress)
    exact = [pairwise(bags[[i]], bags[[j]], fitted).item() for i, j in pairs]
    return Agreement(rank_correlation(matrix[rows, columns], np.array(exact)), count)
