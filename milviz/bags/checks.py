"""The checks at the door of ``Bags``: users' input becomes an array, or an error."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from milviz.arrays import AnyArray, Floats, Ints
from milviz.errors import DataError
from milviz.runtime.wording import listed

_TEXT = ("ids", "instance_names", "feature_names")
# An array of text gives every entry the room of the longest. Past both limits, it holds objects.
_WIDEST, _MOST_LETTERS = 64, 2**21
_MOST_PADDING = 100


def read_only(array: AnyArray) -> AnyArray:
    view = array.view()
    view.flags.writeable = False
    return view


def checked_dtype(dtype: DTypeLike) -> np.dtype:
    with suppress(TypeError):
        if np.dtype(dtype) in (np.float32, np.float64):
            return np.dtype(dtype)
    raise DataError(f"dtype is {dtype!r}, but must be float64 or float32.")


def checked_numbers(values: ArrayLike, place: str, dtype: DTypeLike = np.float64) -> Floats:
    dtype = checked_dtype(dtype)
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex numbers")
        # A value too large for the type becomes infinite, which Bags then refuses by its place.
        with np.errstate(over="ignore"):
            array: Floats = np.asarray(values, dtype=dtype, order="C")
    except (TypeError, ValueError) as error:
        raise DataError(f"{place} is not a rectangle of real numbers: {error}.") from None
    if array.shape[:1] == (0,):
        raise DataError(f"{place} is empty. Every bag needs at least one instance.")
    if array.ndim != 2:
        raise DataError(f"{place} has shape {array.shape}. It must be 2-D, with an instance a row.")
    if array.shape[1] == 0:
        raise DataError(f"{place} has no features.")
    return array


def stack(
    arrays: Iterable[ArrayLike], ids: ArrayLike | None, dtype: DTypeLike
) -> tuple[Floats, Ints]:
    if isinstance(arrays, str | os.PathLike) or not isinstance(arrays, Iterable):
        raise DataError(
            f"Expected a list of 2-D arrays, not {type(arrays).__name__}. "
            "To open a file or a named data set, use milviz.load."
        )
    listed = list(arrays)
    if not listed:
        raise DataError("There are no bags.")
    names = checked_column("ids", range(len(listed)) if ids is None else ids, len(listed), "bags")
    assert names is not None
    bags = [
        checked_numbers(array, f"Bag {name}", dtype)
        for name, array in zip(names, listed, strict=True)
    ]
    for name, bag in zip(names, bags, strict=True):
        if bag.shape[1] != bags[0].shape[1]:
            raise DataError(
                f"Bag {name} has {bag.shape[1]} features, but bag {names[0]} has "
                f"{bags[0].shape[1]}. All bags need the same features."
            )
    return np.concatenate(bags), np.array([len(bag) for bag in bags])


def check_sizes(instances: Floats, sizes: AnyArray) -> None:
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu":
        raise DataError("Bag sizes must be a list of whole numbers.")
    if (sizes < 1).any():
        raise DataError(
            f"The bag at position {np.argmax(sizes < 1)} is empty. "
            "Every bag needs at least one instance."
        )
    if (total := sum(sizes.tolist())) != len(instances):
        raise DataError(f"Bag sizes add up to {total}, but there are {len(instances)} instances.")


def checked_column(key: str, values: ArrayLike | None, length: int, unit: str) -> AnyArray | None:
    """A private, read-only copy of one entry a ``unit``, which can be saved without pickle."""
    if values is None:
        return None
    # Thumbnails may outweigh the features, so those that are read-only already are shared.
    is_shared = key == "thumbnails" and isinstance(values, np.ndarray) and not values.flags["W"]
    try:
        column = (
            exact_array(values)
            if isinstance(values, list)
            else np.array(values, copy=not is_shared)
        )
    except ValueError:
        raise DataError(f"{key} must be one array, with an entry for each of the {unit}.") from None
    dimensions = {"coordinates": 2, "imputed": 2, "thumbnails": 3}.get(key, 1)
    if key == "thumbnails":
        if column.shape[3:] not in ((), (3,)) or column.dtype.kind not in "biuf":
            raise DataError(
                f"thumbnails has shape {column.shape} and type {column.dtype}, but must hold "
                "numbers: instances × height × width, and × 3 for colour."
            )
        dimensions = max(dimensions, column.ndim)
    if column.ndim != dimensions:
        raise DataError(f"{key} has shape {column.shape}, but must be {dimensions}-D.")
    if len(column) != length:
        raise DataError(f"There are {len(column)} {key} for {length} {unit}.")
    if key == "coordinates" and column.shape[1] != 2:
        depth = ' Give a third as the instance metadata "z".' * (column.shape[1] == 3)
        raise DataError(
            f"coordinates has {column.shape[1]} columns, but needs two: x and y.{depth}"
        )
    if dimensions == 1 and column.dtype.kind in "OfM":
        missing = list(map(is_missing, column))
        if any(missing):
            raise DataError(f"{key} has no value at position {missing.index(True)}.")
    if key == "instance_names" and column.dtype.kind in "OTU":
        return read_only(compact_text(column))
    if column.dtype.kind in "OT" and all(isinstance(cell, str) for cell in column):
        if key == "instance_labels":
            return read_only(compact_text(column))
        _check_lengths(key, column)
    if column.dtype.kind in "OT":
        column = exact_array(column.tolist())
    if key in _TEXT or column.dtype.kind in "OSM":
        column = column.astype(str)
    return read_only(_narrowest(column) if column.dtype.kind == "U" else column)


def _check_lengths(key: str, texts: AnyArray) -> None:
    """Ids, labels and groups are arrays of text, in which each takes the room of the longest."""
    lengths = np.fromiter(map(len, texts), int)
    if lengths.max() * len(texts) > max(_MOST_LETTERS, _MOST_PADDING * lengths.sum()):
        raise DataError(
            f"One of the {len(texts):,} {key} has {lengths.max():,} characters, where most have "
            f"about {np.median(lengths):.0f}: {texts[lengths.argmax()][:40]}… Shorten it, or "
            "choose another column."
        )


def spread(values: AnyArray, codes: Ints) -> AnyArray:
    """``values[codes]``, in which one long text does not make every entry as large."""
    return text_array(values.tolist(), codes) if is_text(values) else values[codes]


def checked_events(events: AnyArray, times: AnyArray | None, ids: AnyArray) -> AnyArray:
    """Booleans. No other coding is guessed: a wrong guess would turn every result round."""
    if events.dtype.kind not in "biuf" or not np.isin(events, (0, 1)).all():
        raise DataError(
            "events must be True or 1 for an event, and False or 0 for a censored time. "
            f"They are {listed(np.unique(events))}."
        )
    if times is None or times.dtype.kind not in "iuf":
        raise DataError("Events need a time for each bag, as its label.")
    if (wrong := ~(np.isfinite(times) & (times >= 0))).any():
        raise DataError(f"Bag {ids[wrong][0]} has the time {times[wrong][0]:g}, which cannot be.")
    return read_only(events.astype(bool))


def in_same_order(numbers: Any, others: Any) -> bool:
    """Whether two lists of numbers rank their entries alike, as days and months do."""
    if np.asarray(others).dtype.kind not in "iuf":
        return False
    ranks, other_ranks = (np.unique(each, return_inverse=True)[1] for each in (numbers, others))
    return np.array_equal(ranks, other_ranks)


def exact_array(cells: list[Any]) -> AnyArray:
    """An array of the cells, which holds objects where floats would round an id."""
    array = np.array(cells)
    is_large = array.dtype.kind == "f" and (np.abs(array) >= 2**53).any()
    if is_large and any(
        isinstance(cell, int | np.integer) and abs(int(cell)) > 2**53 for cell in cells
    ):
        return np.array(cells, dtype=object)
    return array


def is_missing(value: object) -> bool:
    return value is None or str(value) in ("<NA>", "NaT") or value != value


def is_text(values: AnyArray) -> bool:
    """Whether a column of ``Bags`` holds text."""
    return values.dtype.kind in "UO"


def text_array(texts: Sequence[str], codes: Ints) -> AnyArray:
    """The text for each code, and "" for -1. One long note does not make every entry as large."""
    is_wide = _is_too_wide(max(map(len, texts), default=0), max(len(codes), len(texts)))
    return np.array([*texts, ""], dtype=object if is_wide else str)[codes]


def compact_text(column: AnyArray) -> AnyArray:
    """Text in one form for the same entries: that of ``text_array``."""
    if column.dtype.kind == "U":
        is_wide = _is_too_wide(np.strings.str_len(column).max(), len(column))
        return column.astype(object) if is_wide else _narrowest(column)
    texts = list(map(str, column.tolist()))
    return np.array(texts, object if _is_too_wide(max(map(len, texts)), len(texts)) else str)


def _is_too_wide(longest: int, count: int) -> bool:
    return bool(longest > _WIDEST and longest * count > _MOST_LETTERS)


def _narrowest(texts: AnyArray) -> AnyArray:
    """Text in the narrowest type, so that equal text has an equal fingerprint."""
    return texts.astype(f"U{max(1, np.strings.str_len(texts).max())}")
