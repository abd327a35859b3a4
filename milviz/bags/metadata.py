"""Named columns that describe bags or instances and are no features, such as a site or an age."""

import numbers
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from milviz.arrays import AnyArray, Ints
from milviz.bags.checks import compact_text, exact_array, is_missing, read_only
from milviz.bags.guessing import guessed_type
from milviz.bags.indexes import by_index
from milviz.bags.types import ColumnType, TypeLike, as_type, declared_type
from milviz.errors import DataError
from milviz.runtime.wording import listed

Metadata = Mapping[str, AnyArray]
KINDS = ("metadata", "instance_metadata")
LABEL = "label"


def matched_metadata(
    key: str, columns: Any, names: Any, unit: str, places: Ints | None
) -> dict[str, ArrayLike]:
    """The columns by their names, each in the order of the bags or instances called ``names``."""
    if columns is None:
        return {}
    if not hasattr(columns, "items") or getattr(columns, "ndim", 2) == 1:
        raise DataError(f"{key} must map names to columns, as a dict or a DataFrame does.")
    matched: dict[str, ArrayLike] = {}
    for name, values in columns.items():
        if str(name) in matched:
            raise DataError(f"{key} has two columns called {name}.")
        matched[str(name)] = by_index(f"{name} in {key}", values, names, unit, places)
    return matched


def checked_metadata(key: str, columns: Mapping[str, Any], length: int, unit: str) -> Metadata:
    """Private, read-only columns of numbers or text, each with one entry a ``unit``."""
    checked = {}
    for name, values in columns.items():
        # In a list that has text, NumPy would turn a NaN into the word "nan".
        is_plain = isinstance(getattr(values, "dtype", None), np.dtype)
        column = np.array(values) if is_plain else _cells(values)
        is_nested = column.dtype == object and any(map(np.ndim, _samples(column)))
        if column.ndim != 1 or is_nested:
            raise DataError(f"{name} in {key} must be a list of single values.")
        if len(column) != length:
            raise DataError(f"{name} in {key} has {len(column)} values for {length} {unit}.")
        checked[name] = read_only(_numbers_or_text(column))
    return MappingProxyType(checked)


def _cells(values: Any) -> AnyArray:
    # Asked for an array, pandas makes floats of whole numbers that have a gap.
    return np.array(values.tolist() if hasattr(values, "tolist") else values, dtype=object)


def _samples(column: AnyArray) -> list[Any]:
    """A cell of each Python type."""
    return list({type(cell): cell for cell in column.ravel().tolist()}.values())


def _numbers_or_text(column: AnyArray) -> AnyArray:
    if column.dtype.kind in "biuf":
        return column
    if column.dtype.kind == "m":
        return np.asarray(column / np.timedelta64(1, "D"))
    if column.dtype.kind == "U" or all(isinstance(cell, str) for cell in _samples(column)):
        return compact_text(column)
    cells = [None if is_missing(cell) else cell for cell in column]
    if all(cell is None or isinstance(cell, numbers.Real | np.bool_) for cell in cells):
        values = exact_array([np.nan if cell is None else cell for cell in cells])
        if values.dtype != object:
            return values
    texts = [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells]
    return compact_text(np.array(["" if text is None else str(text) for text in texts], object))


def column_keys(details: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    """Each key of ``Bags.types``, with the detail that holds its column and its name in there."""
    keys = {} if details["labels"] is None else {LABEL: ("labels", LABEL)}
    for kind, mark in zip(KINDS, (" (metadata)", " (of instances)"), strict=True):
        for name in details[kind]:
            keys[name + mark if name in keys else name] = kind, name
    return keys


def columns_of(details: Mapping[str, Any]) -> dict[str, Any]:
    """The label and each metadata column, by their keys in ``Bags.types``."""
    return {
        key: details[kind] if kind == "labels" else details[kind][name]
        for key, (kind, name) in column_keys(details).items()
    }


def typed(
    checked: Mapping[str, Any],
    given: Mapping[str, Any],
    types: Mapping[str, TypeLike] | None,
    earlier: Mapping[str, Any] | None,
) -> dict[str, Any]:
    """The ``types`` of the ``checked`` details, and the label and metadata as those types want.

    A type comes from ``types``, or else from the dtype of the column as it was ``given``, or else
    from the same column of the ``earlier`` details. Only a column with none of these is guessed.
    """
    keys, types = column_keys(checked), {} if types is None else types
    if not isinstance(types, Mapping):
        raise DataError("types must map the names of columns to their types, as a dict does.")
    if strays := [key for key in types if key not in keys]:
        raise DataError(
            f"There is no column {listed(strays)} to give a type to. "
            f"The columns with a type are: {listed(keys, 20) or 'none'}."
        )
    raw, before = columns_of(given), {} if earlier is None else columns_of(earlier)
    found: dict[str, Any] = {"types": {}, **{kind: {} for kind in KINDS}}
    for key, values in columns_of(checked).items():
        kind, name = keys[key]
        wanted = ColumnType.of(types[key], key) if key in types else declared_type(raw[key])
        if wanted is None and earlier and key in before and _same_values(before[key], values):
            wanted = earlier["types"][key]
        is_label = kind == "labels"
        wanted = wanted or guessed_type(
            checked["label_name"] if is_label else name, values, is_label
        )
        values, found["types"][key] = as_type(key, values, wanted)
        if is_label:
            found[kind] = read_only(values)
        else:
            found[kind][name] = read_only(values)
    return found | {key: MappingProxyType(found[key]) for key in ("types", *KINDS)}


def unguessed_types(details: Mapping[str, Any]) -> dict[str, ColumnType]:
    """The types that the columns' names and values would not give."""
    keys, types = column_keys(details), details["types"]
    return {
        key: types[key]
        for key, values in columns_of(details).items()
        if types[key].plain != guessed_type(keys[key][1], values, keys[key][0] == "labels").plain
    }


def _same_values(one: AnyArray, other: AnyArray) -> bool:
    """In any order, so that shuffled labels keep their type."""
    has_gaps = one.dtype.kind == other.dtype.kind == "f"
    return np.array_equal(one, other, has_gaps) or np.array_equal(
        np.unique(one), np.unique(other), has_gaps
    )
