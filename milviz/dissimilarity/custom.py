"""A user's own function as a measure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from milviz.arrays import Floats
from milviz.dissimilarity.block import Block, Measure, Metric, checked_values

_SECONDS_A_CALL = 2e-5


@dataclass(frozen=True)
class Custom(Measure):
    """A function of two bags' arrays. It need not be symmetric, so both directions are computed."""

    function: Callable[[Floats, Floats], float]

    @property
    def symmetric(self) -> bool:
        return False

    def tile(self, left: Block, right: Block, metric: Metric, upper: bool) -> Floats:
        rows, columns = (np.split(side.rows, side.offsets[1:-1]) for side in (left, right))
        values = [[self.function(first, second) for second in columns] for first in rows]
        return checked_values(self.function, values)

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        return _SECONDS_A_CALL + super().pair_seconds(n, m, n_features)

    def describe(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)
