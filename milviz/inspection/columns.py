"""The label and the metadata columns, seen alike: each holds categories or quantities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.labels import is_numeric
from milviz.errors import DataError
from milviz.runtime.wording import listed

LABEL = "label"
_MOST_CODES = 10


@dataclass(frozen=True, eq=False)
class Column:
    """A value for each bag, or for each instance. A missing one is NaN or empty text."""

    name: str
    values: AnyArray
    is_label: bool = False

    @cached_property
    def known(self) -> Bools:
        is_text = self.values.dtype.kind == "U"
        return np.asarray(self.values != "" if is_text else np.isfinite(self.values))

    @cached_property
    def numeric(self) -> bool:
        """Whether these are quantities, such as ages. A few whole numbers are categories."""
        if self.values.dtype.kind not in "iuf" or not self.known.any():
            return False
        # In a large cohort every age repeats, as classes do. But codes would start at 0 or 1.
        is_scale = not self.is_label and len(self.levels) > _MOST_CODES and self.levels[0] > 1
        return bool(is_scale) or is_numeric(self.values[self.known])

    @cached_property
    def levels(self) -> AnyArray:
        """The distinct values, sorted."""
        return np.unique(self.values[self.known])

    @cached_property
    def codes(self) -> Ints:
        """Each value's place in ``levels``. Missing values come after the last."""
        return np.where(self.known, self.levels.searchsorted(self.values), len(self.levels))

    def design(self, rows: Ints) -> Floats:
        """Some rows as a regression takes them: the quantities, or an indicator for each level.

        They are centred, and a missing value is at the centre.
        """
        known, codes = self.known[rows, None], self.codes[rows, None]
        table = self.values[rows, None] if self.numeric else codes == np.unique(codes)
        table = np.where(known, table, 0.0)
        return np.asarray(known * (table - table.sum(axis=0) / max(known.sum(), 1)))

    def text(self, position: int | np.integer, digits: int = 5) -> str:
        """One value, as a reader would write it."""
        value = self.values[position]
        if not self.known[position]:
            return "missing"
        if self.values.dtype.kind != "f":
            return str(value)
        is_whole = value % 1 == 0 or abs(value) >= 10**digits
        return f"{value:.0f}" if is_whole and abs(value) < 1e15 else f"{value:.{digits}g}"


def bag_columns(bags: Bags) -> dict[str, Column]:
    """The label, if there is one, and then each metadata column."""
    columns = [] if bags.labels is None else [Column(LABEL, bags.labels, is_label=True)]
    for name, values in bags.metadata.items():
        is_taken = name == LABEL and bags.labels is not None
        columns.append(Column(f"{name} (metadata)" if is_taken else name, values))
    return {column.name: column for column in columns}


def instance_columns(bags: Bags) -> dict[str, Column]:
    """Each column of the instances' metadata, under a name that no column of the bags has."""
    taken = bag_columns(bags)
    columns = (
        Column(f"{name} (of instances)" if name in taken else name, values)
        for name, values in bags.instance_metadata.items()
    )
    return {column.name: column for column in columns}


def find_column(bags: Bags, name: str | None = None) -> Column | None:
    """A column of the bags by its name. Without a name it is the label, if there is one."""
    columns = bag_columns(bags)
    if name is None:
        return None if bags.labels is None else columns[LABEL]
    if name not in columns:
        raise DataError(f"These bags have no column {name}. They have {listed(columns) or 'none'}.")
    return columns[name]
