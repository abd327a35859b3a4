"""What a column's values mean: a category, an ordered category, a number, a date or free text."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags.checks import is_text, text_array
from milviz.bags.dates import iso_dates
from milviz.bags.scales import scale_order
from milviz.errors import DataError
from milviz.runtime.wording import listed, natural_order, shortened

TYPES = ("category", "ordered", "number", "date", "text")
TypeLike = str | Sequence[Any]
"""One of ``TYPES``, or the levels of an ordered column, lowest first."""


class ColumnType(str):
    """One of ``TYPES``, and equal to that word.

    ``order`` has an ordered column's levels as text, lowest first. A subset of the bags keeps
    them all.
    """

    order: tuple[str, ...]

    def __new__(cls, name: str, order: Iterable[Any] = ()) -> Self:
        made = super().__new__(cls, name)
        made.order = tuple(map(level_text, order))
        return made

    @classmethod
    def of(cls, given: TypeLike, column: str) -> "ColumnType":
        """The type that a user gave to ``column``, checked."""
        if isinstance(given, ColumnType):
            return given
        if isinstance(given, str) and given in TYPES:
            return cls(given)
        if isinstance(given, str | set) or not isinstance(given, Iterable):
            raise DataError(
                f"{column} cannot have the type {given!r}. Choose from {', '.join(TYPES)}, or "
                "list its levels from lowest to highest."
            )
        made = cls("ordered", given)
        if len(set(made.order)) < len(made.order):
            raise DataError(f"The order of {column} names a level twice: {listed(made.order, 12)}.")
        return made

    @property
    def plain(self) -> str | list[str]:
        """The type as ``types=`` takes it, and as JSON can hold it."""
        return list(self.order) or str(self)

    @property
    def described(self) -> str:
        """Such as "ordered: I < II < III"."""
        return f"{self}: {' < '.join(map(shortened, self.order))}" if self.order else str(self)

    @property
    def is_quantity(self) -> bool:
        """Whether the values lie on a line, as numbers and dates do."""
        return self in ("number", "date")

    def levels(self, values: AnyArray) -> AnyArray:
        """The distinct values that are not missing, in their order or else sorted."""
        levels = np.unique(values[known(values)])
        return levels[np.argsort(self.numbers(levels))] if self.order else levels

    def numbers(self, values: AnyArray) -> Floats:
        """Numbers as they are, dates as days since 1970, and levels as 0, 1, 2. A gap is NaN."""
        if self == "number":
            return values.astype(np.float64)
        given = known(values)
        levels, codes = np.unique(values[given], return_inverse=True)
        numbers, places = np.full(len(values), np.nan), np.arange(len(levels), dtype=np.float64)
        if self == "date":
            places = levels.astype("datetime64[s]").astype(np.int64) / 86400
        elif self.order:
            rank = {level: at for at, level in enumerate(self.order)}
            places = np.array([rank[level_text(level)] for level in levels.tolist()])
        numbers[given] = places[codes]
        return numbers


def known(values: AnyArray) -> Bools:
    """Which entries of a column are not missing."""
    return np.asarray(values != "" if is_text(values) else np.isfinite(values))


def level_text(level: object) -> str:
    """A level's name. A gap makes floats of whole numbers, and stage 2 should not read "2.0"."""
    is_whole = isinstance(level, float | np.floating) and float(level).is_integer()
    return f"{level:.0f}" if is_whole else str(level)


def declared_type(values: object) -> ColumnType | None:
    """The type that a column's dtype states: that of a pandas categorical, or of dates."""
    dtype: Any = getattr(values, "dtype", None)
    if hasattr(dtype, "categories"):
        return ColumnType("ordered", dtype.categories) if dtype.ordered else ColumnType("category")
    return ColumnType("date") if getattr(dtype, "kind", None) == "M" else None


def as_type(name: str, values: AnyArray, wanted: ColumnType) -> tuple[AnyArray, ColumnType]:
    """The values as a column of that type holds them, and the type with its order filled in."""
    if wanted in ("category", "text") or (wanted == "number" and not is_text(values)):
        return values, wanted
    given = known(values)
    levels, found = np.unique(values[given], return_inverse=True)
    texts = [level_text(level) for level in levels.tolist()]
    codes = np.full(len(values), -1)
    codes[given] = found
    if wanted == "number":
        numbers = np.array([*(_number(name, text) for text in texts), np.nan])[codes]
        is_whole = (numbers % 1 == 0).all() and np.abs(numbers).max() < 2**53
        return numbers.astype(np.int64) if is_whole else numbers, wanted
    if wanted == "date":
        return text_array(iso_dates(name, texts), codes), wanted
    if not wanted.order:
        order = (
            (scale_order(texts) or sorted(texts, key=natural_order)) if is_text(values) else texts
        )
        return values, ColumnType("ordered", order)
    if strays := sorted(set(texts) - set(wanted.order)):
        raise DataError(
            f"{name} has {listed(strays)}, which its order lacks: {listed(wanted.order, 12)}."
        )
    return values, wanted


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise DataError(
            f'{name} cannot be a number, as it has the value "{shortened(text)}".'
        ) from None
