"""The data model: immutable bags of instances, checked once at the door."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags.checks import (
    check_sizes,
    checked_column,
    checked_dtype,
    checked_events,
    checked_numbers,
    in_same_order,
    read_only,
    stack,
)
from milviz.bags.frame import frame_of, overview
from milviz.bags.indexes import BagKey, by_index, position_of, positions_of
from milviz.bags.metadata import (
    KINDS,
    LABEL,
    Metadata,
    checked_metadata,
    columns_of,
    matched_metadata,
    typed,
    unguessed_types,
)
from milviz.bags.rows import SMALLEST_FLOAT32, Rows, ScaledRows, SelectedRows, sampled_rows, scaled
from milviz.bags.saved import FORMAT_KIND, FORMAT_VERSION, flattened, nested
from milviz.bags.types import ColumnType, TypeLike
from milviz.errors import DataError
from milviz.runtime.storage import write_arrays
from milviz.runtime.tabular import Tabular

if TYPE_CHECKING:
    import pandas as pd

_PER_BAG = ("labels", "ids", "groups", "events")
_PER_INSTANCE = (
    "instance_labels",
    "instance_names",
    "coordinates",
    "thumbnails",
    "source_rows",
    "imputed",
)
# Distances are squared, and then squared again in dissimilarity space. That must stay finite.
_LARGEST_VALUE = {"float64": 1e60, "float32": 1e15}


class Bags(Tabular):
    """Bags of feature vectors, stored as one read-only array with offsets.

    ``bags[3]`` or ``bags["P007"]`` is a 2-D array; a slice, a mask or a list gives ``Bags``.
    Wherever milviz takes a bag, a number is its position and text is its id.

    Parameters
    ----------
    arrays : iterable of array-like of shape (bag size, n_features)
        One array a bag, with an instance a row.
    labels, ids, groups : array-like of shape (n_bags,), optional
        Each bag's class or number, its name, and its group, such as the patient. A group's bags
        stay on one side of every split.
    events : array-like of shape (n_bags,), optional
        If the labels are times to an event: True or 1 where it happened, and False or 0 where the
        time is censored, as the bag was followed only so long. The task is then survival.
    instance_labels, instance_names : array-like of shape (n_instances,), optional
        In the order of the bags, as is everything that describes instances.
    coordinates : array-like of shape (n_instances, 2), optional
        Each instance's x and y.
    thumbnails : array-like of shape (n_instances, height, width[, 3]), optional
        An image of each instance. A grey one is drawn as ink, so its highest values are darkest.
        A colour one has red, green and blue from 0 to 255, or from 0 to 1.
    feature_names : array-like of shape (n_features,), optional
        By default f1, f2 and so on.
    metadata, instance_metadata : mapping or DataFrame, optional
        Named columns that are no features, with a value for each bag or for each instance. Each
        becomes a read-only array of numbers, with NaN for a missing value, or of text, with "".
        Dates become text such as "2021-03-25", and durations become days.
    types : mapping, optional
        For "label" and metadata columns: "category", "ordered", "number", "date" or "text", or a
        list of levels from lowest to highest. The others are decided once, from their dtype, name
        and values. ``bags.types`` has them all, and the label's type decides the task.
    name : str, optional
        What the data set is called.
    notes : iterable of str, optional
        Sentences for the user on how the data was read or changed.
    dtype : {float64, float32}
        float32 halves the memory and the time of distances, which are then good to five digits;
        cosine distances below 1e-6 to fewer. The largest value must be from 1e-15 to 1e15 in size.

    Attributes
    ----------
    label_name : str
        The column that the labels came from, or "".
    source_rows : ndarray of shape (n_instances,), or None
        Each instance's row, from 0, in the table, the bag's own file or the stacked arrays that it
        came from, and -1 for a k-means centre. None if that is its place in ``instances``.
    imputed : boolean ndarray of shape (n_instances, n_features), or None
        The cells that were missing. A model fills them anew, from its training bags.
    schema : mapping or None
        How the file was read, as plain data.
    selections : tuple of mapping
        Each ``select`` and ``neighbourhoods`` that led to these bags, as plain data.

    Notes
    -----
    A pandas Series or DataFrame is matched to ``ids`` or ``instance_names`` by its index, unless
    that only numbers the rows.

    Examples
    --------
    >>> bags = Bags([[[0, 1], [2, 3]], [[4, 5]]], ["ill", "well"], metadata={"age": [61, None]})
    >>> bags
    <Bags: 2 bags, 3 instances, 2 features, 2 classes>
    >>> bags[1]
    array([[4., 5.]])
    >>> bags.metadata["age"]
    array([61., nan])
    >>> dict(bags.types)
    {'label': 'category', 'age': 'number'}
    """

    _rows: Rows
    _places: Ints | None
    labels: AnyArray | None
    ids: AnyArray
    groups: AnyArray | None
    events: Bools | None
    instance_labels: AnyArray | None
    instance_names: AnyArray | None
    coordinates: AnyArray | None
    thumbnails: AnyArray | None
    source_rows: Ints | None
    imputed: Bools | None
    feature_names: AnyArray
    metadata: Metadata
    instance_metadata: Metadata
    types: Mapping[str, ColumnType]
    schema: Mapping[str, Any] | None
    selections: tuple[Mapping[str, Any], ...]
    label_name: str
    name: str
    notes: tuple[str, ...]

    def __init__(
        self,
        arrays: Iterable[ArrayLike],
        labels: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        events: ArrayLike | None = None,
        instance_labels: ArrayLike | None = None,
        instance_names: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        thumbnails: ArrayLike | None = None,
        feature_names: ArrayLike | None = None,
        metadata: Mapping[str, ArrayLike] | None = None,
        instance_metadata: Mapping[str, ArrayLike] | None = None,
        types: Mapping[str, TypeLike] | None = None,
        name: str = "",
        notes: Iterable[str] = (),
        dtype: DTypeLike = np.float64,
    ) -> None:
        self._fill(
            Rows(*stack(arrays, ids, dtype)),
            name=name,
            notes=notes,
            labels=labels,
            ids=ids,
            groups=groups,
            events=events,
            instance_labels=instance_labels,
            instance_names=instance_names,
            coordinates=coordinates,
            thumbnails=thumbnails,
            feature_names=feature_names,
            metadata=metadata,
            instance_metadata=instance_metadata,
            types=types,
        )
        self._check_values()

    @classmethod
    def from_instances(
        cls,
        instances: ArrayLike,
        sizes: ArrayLike,
        *,
        dtype: DTypeLike = np.float64,
        **details: Any,
    ) -> Bags:
        """Bags from stacked instances, with the constructor's other arguments as keywords.

        A C-ordered array of that ``dtype`` is shared, not copied: do not write to it afterwards.
        """
        stacked, sizes = checked_numbers(instances, "The instance array", dtype), np.asarray(sizes)
        check_sizes(stacked, sizes)
        bags = cls._of(Rows(stacked, sizes), details)
        bags._check_values()
        return bags

    @classmethod
    def _of(cls, rows: Rows, details: dict[str, Any]) -> Bags:
        bags = cls.__new__(cls)
        bags._fill(rows, **details)
        return bags

    def _fill(
        self,
        rows: Rows,
        *,
        name: str = "",
        notes: Iterable[str] = (),
        types: Mapping[str, TypeLike] | None = None,
        schema: Mapping[str, Any] | None = None,
        selections: Iterable[Mapping[str, Any]] = (),
        label_name: str = "",
        _places: Ints | None = None,
        _earlier: Bags | None = None,
        **columns: Any,
    ) -> None:
        n_bags, (n_instances, n_features) = len(rows.offsets) - 1, rows.shape
        lengths = {
            **dict.fromkeys(_PER_BAG, (n_bags, "bags")),
            **dict.fromkeys(_PER_INSTANCE, (n_instances, "instances")),
            "feature_names": (n_features, "features"),
        }
        if unknown := columns.keys() - {*lengths, *KINDS}:
            raise TypeError(f"Bags have no {', '.join(sorted(unknown))}.")
        if columns.get("ids") is None:
            columns["ids"] = np.arange(n_bags)
        if columns.get("feature_names") is None:
            columns["feature_names"] = [f"f{number + 1}" for number in range(n_features)]
        given = _matched(columns, _places)
        checked: dict[str, Any] = {
            key: checked_column(key, given.get(key), *lengths[key]) for key in lengths
        }
        for kind, length in zip(KINDS, (lengths["ids"], lengths["instance_names"]), strict=True):
            checked[kind] = checked_metadata(kind, given[kind], *length)
        checked["label_name"] = str(label_name or getattr(given["labels"], "name", None) or "")
        if checked["events"] is not None:
            checked["events"] = checked_events(checked["events"], checked["labels"], checked["ids"])
            types = {**(types or {}), LABEL: "number"}
        vars(self).update(
            checked | typed(checked, given, types, None if _earlier is None else vars(_earlier)),
            _rows=rows,
            _places=_places,
            schema=schema,
            selections=tuple(selections),
            name=str(name),
            notes=tuple(map(str, notes)),
        )

    def _check_values(self) -> None:
        largest = _LARGEST_VALUE[self.dtype.name]
        reach = np.maximum(-self.instances.min(), self.instances.max())
        if self.dtype == np.float32 and 0 < reach < SMALLEST_FLOAT32:
            raise DataError(
                f"The largest value is {reach:g}, too small to compute with in float32. "
                "Choose the dtype float64, or larger units."
            )
        if reach <= largest:
            return
        row, feature = np.argwhere(~(np.abs(self.instances) <= largest))[0]
        bag, value = self.bag_of_instance[row], self.instances[row, feature]
        fault = "NaN" if np.isnan(value) else f"{value:g}, too large to compute with,"
        if abs(value) <= np.float64(_LARGEST_VALUE["float64"]):
            fault = f"{value:g}, too large for float32 but not for float64,"
        raise DataError(
            f"Bag {self.ids[bag]} has {fault} in instance {row - self.offsets[bag]}, "
            f"feature {self.feature_names[feature]}. Remove or replace the value."
        )

    def __setattr__(self, key: str, value: object) -> None:
        raise AttributeError(f"Bags cannot be changed. Use bags.replace({key}=...) for a copy.")

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays are writable, so they go through the door again.
        return _restore, (self.instances, self.sizes, self._details())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Floats]:
        return (self[position] for position in range(len(self)))

    @overload
    def __getitem__(self, key: BagKey) -> Floats: ...
    @overload
    def __getitem__(self, key: slice | list[Any] | range | AnyArray) -> Bags: ...
    def __getitem__(self, key: Any) -> Floats | Bags:
        if isinstance(key, int | np.integer | str):
            return self._rows.bag(position_of(self.ids, key))
        positions, rows = self._chosen(key)
        chosen = Rows(self._rows.take(rows), self.sizes[positions])
        return Bags._of(chosen, self._details(bags=positions, rows=rows))

    def view(self, key: slice | list[Any] | range | AnyArray) -> Bags:
        """``bags[key]``, but large bags are not copied until their ``instances`` are read."""
        if not self.is_large:
            return self[key]
        positions, rows = self._chosen(key)
        return Bags._of(SelectedRows(self._rows, positions), self._details(positions, rows))

    def _chosen(self, key: Any) -> tuple[Ints, Ints]:
        positions = positions_of(self.ids, key)
        if not len(positions):
            raise DataError("The selection is empty. It needs at least one bag.")
        sizes = self.sizes[positions]
        shifts = self.offsets[positions] - (np.cumsum(sizes) - sizes)
        return positions, np.arange(sizes.sum()) + np.repeat(shifts, sizes)

    def __repr__(self) -> str:
        classes = "unlabelled" if self.labels is None else f"{len(self.classes)} classes"
        classes = "a numeric label" if self.label_type == "number" else classes
        classes = classes if self.events is None else f"times with {self.events.sum()} events"
        return (
            f"<Bags{' ' if self.name else ''}{self.name}: {len(self)} bags, "
            f"{self.n_instances} instances, {self.n_features} features, {classes}>"
        )

    def _headline(self) -> str:
        return repr(self)[1:-1]

    def _glance(self) -> Mapping[str, Any]:
        return overview(vars(self))

    def to_frame(self) -> pd.DataFrame:
        """A row for each instance, which ``milviz.load`` reads back.

        It has all but the thumbnails. Cells that were imputed are missing again.
        """
        return frame_of(vars(self), self.instances, self.bag_of_instance)

    def rows(self, position: BagKey) -> slice:
        """Where a bag is in ``instances`` and in the other per-instance arrays."""
        position = position_of(self.ids, position)
        return slice(int(self.offsets[position]), int(self.offsets[position + 1]))

    @property
    def instances(self) -> Floats:
        """All instances, bag after bag, with shape (n_instances, n_features)."""
        return self._rows.stacked

    @property
    def offsets(self) -> Ints:
        """Where each bag starts in ``instances``, and where the last one ends."""
        return self._rows.offsets

    @property
    def dtype(self) -> np.dtype:
        return self._rows.dtype

    @property
    def n_features(self) -> int:
        return self._rows.shape[1]

    @property
    def n_instances(self) -> int:
        return self._rows.shape[0]

    @property
    def label_type(self) -> ColumnType | None:
        """``types["label"]``, or None for unlabelled bags. A "number" makes the task regression."""
        return None if self.labels is None else self.types[LABEL]

    @property
    def columns(self) -> dict[str, AnyArray]:
        """The label and the metadata of bags and of instances, by their keys in ``types``."""
        return columns_of(vars(self))

    @property
    def is_large(self) -> bool:
        """Whether a copy is worth avoiding. Loop over such bags rather than read ``instances``."""
        return self._rows.is_large

    def take(self, rows: ArrayLike) -> Floats:
        """``instances[rows]``, for positions from 0, without reading the other instances."""
        return self._rows.take(np.asarray(rows))

    def sample(self, count: int) -> Floats:
        """At most ``count`` instances, drawn at random, and the same ones every time."""
        return self.take(sampled_rows(self.n_instances, count))

    def statistic(self, name: str) -> Floats:
        """Each feature's "mean", "min", "max" or "sd" in each bag: (n_bags, n_features)."""
        return self._rows.statistic(name)

    @cached_property
    def sizes(self) -> Ints:
        """The number of instances in each bag."""
        return read_only(np.diff(self.offsets))

    @cached_property
    def bag_of_instance(self) -> Ints:
        """The position of each instance's bag."""
        return read_only(np.repeat(np.arange(len(self)), self.sizes))

    @cached_property
    def classes(self) -> AnyArray:
        """The distinct labels, sorted. Empty for unlabelled bags."""
        return read_only(np.unique([] if self.labels is None else self.labels))

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of all that the bags hold, but for how a file held it, for cache keys."""
        digest = hashlib.sha256()
        digest.update(f"instances{self.dtype}{self._rows.shape}".encode())
        for part in self if self.is_large else [self.instances]:
            digest.update(part.reshape(-1).view(np.uint8).data)
        # Reports quote it, so what a file of an earlier version would give anyway adds nothing.
        unsaid = dict.fromkeys(("schema", "selections", "source_rows", "label_name"))
        details = self._details() | unsaid | {"types": unguessed_types(vars(self))}
        for key, value in {"sizes": self.sizes, **flattened(details)}.items():
            if value is not None:
                array = np.ascontiguousarray(value)
                digest.update(f"{key}{array.dtype}{array.shape}".encode())
                digest.update(array.reshape(-1).view(np.uint8).data)
        return digest.hexdigest()

    def replace(
        self, *, instances: ArrayLike | None = None, dtype: DTypeLike | None = None, **details: Any
    ) -> Bags:
        """A copy with other instances (as many rows), labels, or any other detail.

        A column keeps its type, unless ``types`` names it or it now has other values. Events
        belong to their times: they stay with new labels only if those are in the same order.
        """
        dtype = self.dtype if dtype is None else dtype
        kept = {**self._details(), "types": None, "_earlier": self}
        if "labels" in details:
            del kept["label_name"]
            if self.events is not None and not in_same_order(self.labels, details["labels"]):
                del kept["events"]
        if instances is None and checked_dtype(dtype) == self.dtype:
            return Bags._of(self._rows, {**kept, **details})
        if instances is None:
            instances = (
                self._rows.copied(np.dtype(float)) if self.dtype == np.float32 else self.instances
            )
        values = checked_numbers(instances, "The instance array", dtype)
        if values.shape[1] != self.n_features:
            del kept["feature_names"], kept["imputed"]
        if self.imputed is not None and (names := details.get("feature_names")) is not None:
            # The marks of missing cells follow their features, unless all have new names.
            places = {name: at for at, name in enumerate(self.feature_names.tolist())}
            sources = np.array([places.get(name, -1) for name in names])
            if (sources >= 0).any():
                kept["imputed"] = self.imputed[:, sources] & (sources >= 0)
        return Bags.from_instances(values, self.sizes, dtype=dtype, **{**kept, **details})

    def bare(self, **details: Any) -> Bags:
        """The same instances and feature names, with no details but the given ones."""
        kept = {"feature_names": self.feature_names, "imputed": self.imputed, "_earlier": self}
        return Bags._of(self._rows, kept | details)

    def rescale(self, mean: Floats, scale: Floats) -> Bags:
        """The bags with (instances − mean) / scale. Large ones are computed when they are read."""
        mean, scale = np.asarray(mean), np.asarray(scale)
        if self.is_large or type(self._rows) is not Rows:
            rows = ScaledRows(self._rows, mean, scale)
            reach = max(-rows.statistic("min").min(), rows.statistic("max").max())
            if reach <= _LARGEST_VALUE[self.dtype.name]:
                return Bags._of(rows, self._details())
        return self.replace(instances=scaled(self.instances, mean, scale))

    def keep_instances(self, kept: Bools) -> Bags:
        """The same bags with only the instances that the mask marks. None may end up empty."""
        sizes = np.bincount(self.bag_of_instance[kept], minlength=len(self))
        rows = np.arange(self.n_instances)[kept]
        details = self._details(rows=rows)
        return Bags.from_instances(self.take(rows), sizes, dtype=self.dtype, **details)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one .npz file, atomically, that ``milviz.load`` reads back whole."""
        write_arrays(path, FORMAT_KIND, FORMAT_VERSION, self.contents())

    @classmethod
    def of_contents(cls, arrays: Mapping[str, AnyArray]) -> Bags:
        """The inverse of ``contents``, for a file of any version."""
        dtype = "float32" if arrays["instances"].dtype == "float32" else "float64"
        return cls.from_instances(**nested(arrays), dtype=dtype)

    def contents(self) -> dict[str, Any]:
        """All that the bags hold, as the named arrays of a file."""
        return {"instances": self.instances, "sizes": self.sizes, **flattened(self._details())}

    def _details(
        self, bags: Ints | slice = slice(None), rows: Ints | slice = slice(None)
    ) -> dict[str, Any]:
        details = {
            "feature_names": self.feature_names,
            "name": self.name,
            "notes": self.notes,
            "types": dict(self.types),
            "schema": self.schema,
            "selections": self.selections,
            "label_name": self.label_name,
            "metadata": {key: column[bags] for key, column in self.metadata.items()},
            "instance_metadata": {key: each[rows] for key, each in self.instance_metadata.items()},
        }
        for keys, chosen in ((_PER_BAG, bags), (_PER_INSTANCE, rows)):
            for key in keys:
                column = getattr(self, key)
                details[key] = None if column is None else column[chosen]
        if self.source_rows is None and not isinstance(rows, slice):
            details["source_rows"] = rows
        places = self._places
        if not isinstance(bags, slice):
            places = bags if places is None else places[bags]
        return details | {"_places": places}


BagsLike = Bags | Iterable[ArrayLike]


def as_bags(bags: BagsLike) -> Bags:
    """``Bags`` as they are; a list of 2-D arrays checked and wrapped."""
    return bags if isinstance(bags, Bags) else Bags(bags)


def _matched(details: dict[str, Any], bag_places: Ints | None) -> dict[str, Any]:
    """The details, with those that have a pandas index in the order of the bags or instances."""
    matched = dict(details)
    for kind, keys, naming, unit, places in (
        ("metadata", _PER_BAG, "ids", "bags", bag_places),
        ("instance_metadata", _PER_INSTANCE, "instance_names", "instances", None),
    ):
        names = details.get(naming)
        matched |= {
            k: by_index(k, details.get(k), names, unit, places) for k in keys if k != naming
        }
        matched[kind] = matched_metadata(kind, details.get(kind), names, unit, places)
    return matched


def _restore(instances: Floats, sizes: Ints, details: dict[str, Any]) -> Bags:
    return Bags.from_instances(instances, sizes, dtype=instances.dtype, **details)
