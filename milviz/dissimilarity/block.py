"""What a measure works on: a run of bags, and what the driver asks of the measure."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.repeats import repeat_codes
from milviz.dissimilarity.working import Explanation
from milviz.errors import DataError
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import shortened

MetricLike = str | Callable[[Floats, Floats], float]
"""A name in ``METRICS``, or a function from two instances to their distance."""

# 1 − cos, for example, can come out just below zero.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Block:
    """Consecutive bags as views of stacked rows.

    ``repeats`` has the same number for rows that are equal anywhere in the data set, and -1 for a
    row that occurs once.
    """

    rows: Floats
    offsets: Ints
    repeats: Ints

    @classmethod
    def of(cls, bags: Bags) -> "Block":
        return cls(bags.instances, bags.offsets.copy(), repeat_codes(bags.instances))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def bags(self, span: slice) -> "Block":
        offsets = self.offsets[span.start : span.stop + 1]
        rows = slice(offsets[0], offsets[-1])
        return Block(self.rows[rows], offsets - offsets[0], self.repeats[rows])

    def part(self, start: int, length: int) -> "Block":
        """Some rows of a one-bag block, as a bag of their own."""
        rows = self.rows[start : start + length]
        return Block(rows, np.array([0, len(rows)]), self.repeats[start : start + length])


@dataclass(frozen=True)
class Metric:
    """An instance distance, and the point that rows are centred on before they are multiplied."""

    name: str
    centre: Floats
    function: Callable[[Floats, Floats], float] | None = None


def checked_values(function: object, rows: list[list[Any]]) -> Floats:
    """What a user's function gave for some pairs, as a matrix."""
    for value in (value for row in rows for value in row):
        if not (isinstance(value, Real) and -_ROUNDING <= float(value) < np.inf):
            raise DataError(
                f"{getattr(function, '__name__', function)} gave {shortened(repr(value))}, but a "
                "dissimilarity must be one finite number, zero or more."
            )
    return np.array(rows, dtype=np.float64).clip(min=0)


class Measure:
    """A dissimilarity between bags. A subclass needs only ``tile``, and is never changed once made.

    Examples
    --------
    >>> from milviz import pairwise
    >>> class SizeGap(Measure):
    ...     def tile(self, left, right, metric, upper):
    ...         return np.abs(np.subtract.outer(np.diff(left.offsets), np.diff(right.offsets)))
    >>> pairwise([np.ones((3, 2)), np.ones((1, 2))], measure=SizeGap()).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """

    tile_rows: ClassVar[int] = 512
    """A tile's side has enough rows for an efficient product, and still fits in the cache."""

    def tile(self, left: Block, right: Block, metric: Metric, upper: bool) -> Floats:
        """The dissimilarities of some bags to some others.

        Parameters
        ----------
        left, right : Block
            The two runs of bags. Bag i of a block is ``rows[offsets[i]:offsets[i + 1]]``.
        metric : Metric
            The chosen distance between instances, for ``instance_distances(left, right, metric)``.
        upper : bool
            True when both are the same bags and the measure is symmetric. The cells below the
            diagonal are then not read, and need not be computed.

        Returns
        -------
        array of shape (len(left), len(right))
        """
        raise NotImplementedError

    def fit(self, bags: Bags, metric: MetricLike = "sqeuclidean") -> "Measure":
        """The measure with what it learns from training bags. If that is nothing, itself."""
        return self

    def read(self, bags: Bags, progress: Progress | None = None) -> Block:
        """What the measure keeps of the bags: by default, all their instances."""
        return Block.of(bags)

    def prepare(self, bags: Block) -> Block:
        """The rows that ``tile`` works on, made once for all tiles."""
        return bags

    def explain(self, first: Block, second: Block, metric: Metric) -> Explanation:
        """The working for two blocks of one bag each. By default there is only the value."""
        [[value]] = self.tile(self.prepare(first), self.prepare(second), metric, False)
        return Explanation(first.rows, second.rows, float(value))

    def explain_instances(self, first: Block, second: Block, metric: Metric) -> Explanation:
        """The working for bags whose matrix of distances is too large to look at."""
        return self.explain(first, second, metric)

    @property
    def symmetric(self) -> bool:
        return True

    def is_squared(self, metric: object) -> bool:
        """Whether the values grow as squared lengths, so that their roots are the distances."""
        return metric in ("sqeuclidean", "cosine")

    def read_seconds(self, bags: Bags) -> float:
        """Roughly the time of ``fit`` and ``read``."""
        return 0.0

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        """Roughly one thread's time for bags of n and m instances. The distances, by default."""
        return n * m * (1.5e-9 + 4.5e-11 * n_features)

    def pair_bytes(self, n: int, m: int) -> int:
        """Memory beyond a tile's for bags of n and m instances."""
        return 0

    def describe(self) -> str:
        """A title, for a measure that is not in the table of names."""
        return type(self).__name__

    def same_as(self, other: object) -> bool:
        try:
            return self is other or bool(self == other)
        except ValueError:  # A dataclass that holds arrays cannot say.
            return False

    def __sklearn_clone__(self) -> "Measure":
        # Copies of an estimator keep the one measure, and so can share its matrices.
        return self
