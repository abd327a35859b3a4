"""What several health checks need to know about the bags."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.grouping import Grouping, grouping
from milviz.bags.repeats import repeat_codes
from milviz.inspection.columns import Variable, find_column

_CELLS_AT_ONCE = 2**17

Found = tuple[str] | tuple[str, str] | tuple[str, str, tuple[str, ...]] | None
"""The parts of a ``Finding``, from its fact on; or None where the check does not apply."""


@dataclass
class Survey:
    """Each figure is computed once, and a block of rows at a time, so memory stays bounded."""

    bags: Bags

    def blocks(self) -> Iterator[Floats]:
        step = max(1, _CELLS_AT_ONCE // self.bags.n_features)
        return (self.bags.instances[at : at + step] for at in range(0, self.bags.n_instances, step))

    def named(self, chosen: AnyArray | list[int]) -> tuple[str, ...]:
        """These bags' ids, but for any that would also name another bag."""
        others = set(np.delete(self.bags.ids, chosen).tolist())
        return tuple(each for each in self.bags.ids[chosen].tolist() if each not in others)

    @cached_property
    def grouping(self) -> Grouping:
        return grouping(self.bags)

    @property
    def groups(self) -> AnyArray | None:
        return self.grouping.groups

    @cached_property
    def predictable_label(self) -> Variable | None:
        """The label, unless it is the same for all bags or a name for nearly each."""
        label = find_column(self.bags)
        if label is None or len(label.levels) < 2:
            return None
        return label if label.numeric or len(label.levels) <= len(self.bags) / 2 else None

    @cached_property
    def deviations(self) -> Floats:
        """Each feature's standard deviation: exactly 0 for a constant."""
        first, count = self.bags.instances[0].astype(np.float64), self.bags.n_instances
        shift = sum((block - first).sum(axis=0) for block in self.blocks()) / count
        squares = sum((((block - first) - shift) ** 2).sum(axis=0) for block in self.blocks())
        return np.asarray(np.sqrt(squares / count))

    @cached_property
    def repeats(self) -> Ints:
        """The same number for equal instances, and -1 for one that occurs once."""
        return repeat_codes(self.bags.instances)
