"""How good rankings are: precision at K (eq. 12), average precision (eq. 13) and their curves."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.errors import DataError
from milviz.retrieval.search import ranking

DEEPEST_RANK = 50
RECALLS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class QueryScores:
    """A row for each query. One with nothing relevant in the database has NaN throughout."""

    average_precision: Floats
    precision_by_rank: Floats
    """At K = 1 to ``DEEPEST_RANK``. Past the database's size it stays at the whole database's."""
    precision_by_recall: Floats
    """The best precision at each of ``RECALLS`` or beyond."""

    @classmethod
    def of(cls, distances: Floats, queries: AnyArray, database: AnyArray) -> "QueryScores":
        """From a (queries, database) matrix and both sides' labels. Equal labels are relevant."""
        hits = database[ranking(distances)] == queries[:, None]
        found = hits.cumsum(axis=1)
        relevant = np.where(hits.any(axis=1), found[:, -1], np.nan)[:, None]
        precisions = found / np.arange(1, len(database) + 1) + 0 * relevant
        best_beyond = np.maximum.accumulate(precisions[:, ::-1], axis=1)[:, ::-1]
        reached = [(found >= recall * relevant - 1e-9).argmax(axis=1) for recall in RECALLS]
        return cls(
            (precisions * hits / relevant).sum(axis=1),
            precisions[:, np.arange(DEEPEST_RANK).clip(max=len(database) - 1)],
            np.take_along_axis(best_beyond, np.column_stack(reached), axis=1),
        )


@dataclass(frozen=True)
class RetrievalResult:
    """One method's scores on held-out queries. Every array has a row for each repeat.

    Attributes
    ----------
    precision_at_10, mean_average_precision : float
        Means over queries and repeats. With ``_sd``, each is the repeats' standard deviation.

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> milviz.evaluate_retrieval(bags, "min_dist", repeats=2).average_precisions.shape
    (2, 30)
    """

    method: str
    title: str
    n_prototypes: int | None
    protocol: str
    ids: AnyArray
    average_precisions: Floats
    """A column for each bag; NaN where the bag was no query."""
    precision_by_rank: Floats
    """Columns K = 1 to ``DEEPEST_RANK``."""
    precision_by_recall: Floats
    """A column for each of ``RECALLS``."""

    @property
    def repeats(self) -> int:
        return len(self.average_precisions)

    @property
    def mean_average_precision(self) -> float:
        return float(np.nanmean(self.average_precisions, axis=1).mean())

    @property
    def mean_average_precision_sd(self) -> float:
        """The standard deviation of the repeats; 0 for one repeat."""
        return _spread(np.nanmean(self.average_precisions, axis=1))

    @property
    def precision_at_10(self) -> float:
        return self.precision_at(10)

    @property
    def precision_at_10_sd(self) -> float:
        return _spread(self.precision_by_rank[:, 9])

    def precision_at(self, k: int) -> float:
        """The share of relevant bags among the first ``k`` results."""
        if not 1 <= k <= DEEPEST_RANK:
            raise DataError(f"k is {k}, but must be from 1 to {DEEPEST_RANK}.")
        return float(self.precision_by_rank[:, k - 1].mean())

    def __repr__(self) -> str:
        return (
            f"<RetrievalResult {self.method}: Prec@10 {self.precision_at_10:.3f}, "
            f"MAP {self.mean_average_precision:.3f}, {self.repeats} × {self.protocol}>"
        )


def _spread(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0
