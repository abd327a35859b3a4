"""How good rankings are: precision at K (eq. 12), average precision (eq. 13) and their curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.splits import PROTOCOLS
from milviz.dissimilarity import Distance
from milviz.errors import DataError
from milviz.retrieval.search import ranking
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import counted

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
    chance: Floats
    """The precision at 10 and the average precision of the same list, for a shuffled label."""

    @classmethod
    def of(
        cls, distances: Floats, queries: AnyArray, database: AnyArray, pool: AnyArray | None = None
    ) -> "QueryScores":
        """From a (queries, database) matrix and both sides' labels. Equal labels are relevant.

        A shuffled label comes from ``pool``, which by default is the queries' labels.
        """
        order = ranking(distances)
        hits = database[order] == queries[:, None]
        found = hits.cumsum(axis=1)
        relevant = np.where(hits.any(axis=1), found[:, -1], np.nan)[:, None]
        precisions = found / np.arange(1, len(database) + 1) + 0 * relevant
        best_beyond = np.maximum.accumulate(precisions[:, ::-1], axis=1)[:, ::-1]
        reached = [(found >= recall * relevant - 1e-9).argmax(axis=1) for recall in RECALLS]
        return cls(
            (precisions * hits / relevant).sum(axis=1),
            precisions[:, np.arange(DEEPEST_RANK).clip(max=len(database) - 1)],
            np.take_along_axis(best_beyond, np.column_stack(reached), axis=1),
            _by_chance(order, database, queries if pool is None else pool) + 0 * relevant,
        )


def _by_chance(order: Ints, database: AnyArray, pool: AnyArray) -> Floats:
    """Each list's two scores for every class at once, weighed by the class's share of ``pool``.

    A random order would be too low a bar: a list sorted by class beats it, whichever comes first.
    """
    classes, codes, sizes = np.unique(database, return_inverse=True, return_counts=True)
    drawn = np.bincount(classes.searchsorted(pool[np.isin(pool, classes)]), minlength=len(classes))
    shares, listed = drawn / max(drawn.sum(), 1), codes[order]
    # The ranks of each class's first bag, its second and so on, class after class.
    ranks, of_class = np.argsort(listed, axis=1, kind="stable") + 1, np.sort(codes)
    found = np.arange(len(codes)) - (sizes.cumsum() - sizes)[of_class] + 1
    average = (1 / ranks) @ (found * (shares / sizes)[of_class])
    return np.column_stack([shares[listed[:, :10]].mean(axis=1), average])


@dataclass(frozen=True)
class RetrievalResult(Tabular):
    """One method's scores on held-out queries. Every array has a row for each repeat.

    ``to_frame()`` has a row for each query of each repeat, with its average precision.

    Attributes
    ----------
    precision_at_10, mean_average_precision : float
        Means over queries and repeats. With ``_sd``, each is the repeats' standard deviation:
        how much the score depends on the split of these bags, and not how it would vary on others.
    chance_precision, chance_average_precision : float
        What the same lists score with the queries' labels shuffled. That is a lot with one large
        class, and for a search that returns one class at a time.
    distance : Distance or None
        The measure that ranked, if one did.
    notes : tuple of str
        Which bags were found to belong together.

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
    chance: Floats
    """As in ``QueryScores``."""
    distance: Distance | None
    notes: tuple[str, ...]

    @property
    def chance_precision(self) -> float:
        return float(self.chance[:, 0].mean())

    @property
    def chance_average_precision(self) -> float:
        return float(self.chance[:, 1].mean())

    @property
    def repeats(self) -> int:
        return len(self.average_precisions)

    @property
    def mean_average_precision(self) -> float:
        return float(np.nanmean(self.average_precisions, axis=1).mean())

    @property
    def mean_average_precision_sd(self) -> float:
        """The standard deviation of the repeats; NaN for one repeat."""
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

    def _headline(self) -> str:
        size = f" ({counted(self.n_prototypes, 'prototype')})" if self.n_prototypes else ""
        protocol = f"{self.repeats} × {PROTOCOLS[self.protocol].lower()}"
        return " ".join([f"{self.title}{size}, on held-out queries of {protocol}.", *self.notes])

    def _table(self) -> dict[str, Any]:
        repeats, bags = np.nonzero(~np.isnan(self.average_precisions))
        return {
            "bag": self.ids[bags],
            "method": [self.method] * len(bags),
            "repeat": repeats + 1,
            "average_precision": self.average_precisions[repeats, bags],
        }

    def _glance(self) -> dict[str, Any]:
        return {
            "score": ["Prec@10", "MAP"],
            "mean": [self.precision_at_10, self.mean_average_precision],
            "by chance": [self.chance_precision, self.chance_average_precision],
            "SD of the repeats": [self.precision_at_10_sd, self.mean_average_precision_sd],
        }


def _spread(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan
