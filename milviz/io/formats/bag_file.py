"""One bag's file in a folder, and the files beside it that hold its coordinates or labels."""

import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.formats.hdf5 import is_hdf5
from milviz.io.formats.listing import TableReader, dialect_of
from milviz.io.formats.native import read_variables
from milviz.io.formats.picture import PICTURES, read_picture
from milviz.io.formats.shapes import as_vector, stand_in
from milviz.io.formats.side_files import PARTS, SideFiles
from milviz.io.options import Options
from milviz.io.sliced import Sliced, Spill, Stored
from milviz.io.tables import names
from milviz.io.tables.column import Column, parse_together
from milviz.io.tables.table import Table
from milviz.runtime.limits import Budget
from milviz.runtime.storage import read_npy, read_npz
from milviz.runtime.wording import listed

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_UNNAMED = "arr_0"
_FEATURES = (
    "features",
    "feats",
    "feature",
    "embeddings",
    "patch_embeddings",
    "instances",
    "x",
    _UNNAMED,
)
_OF_ANNDATA = {"instance_name": "instance", "x": "coord x", "y": "coord y"}


@dataclass(eq=False)
class Bag:
    """``is_vector`` says that the file holds one vector, and not a matrix of them.

    Where it ``is_postponed``, ``features`` has only their shape and type, so that a folder's arrays
    are never held twice. ``BagReader.features_of`` reads the values. With ``components``, they
    are ``Sliced`` instead, and are never held at all.
    """

    file: File
    features: Any
    feature_names: list[str] | None = None
    details: dict[str, Column] = field(default_factory=dict)
    is_vector: bool = False
    is_postponed: bool = False
    notes: list[str] = field(default_factory=list)
    thumbnails: AnyArray | None = None


@dataclass
class BagReader:
    """``sides`` are the files of a bag's other parts. They join ``used`` if read.

    ``chosen`` has the options by which the bags' tables were read.
    """

    budget: Budget
    options: Options
    read_table: TableReader
    sides: SideFiles
    used: set[File] = field(default_factory=set)
    chosen: dict[str, Any] = field(default_factory=dict)
    embeddings: Sequence[str] = ()
    spill: Spill = field(default_factory=Spill)

    def read(self, file: File) -> Bag | None:
        """None if the file has no features."""
        spent, bag = self.budget.spent, self._read(file)
        if bag is not None and self.options.components and bag.features.size:
            bag.features, bag.is_postponed = self._out_of_memory(bag), False
            if isinstance(bag.features, Sliced):
                self.budget.spent = spent + getattr(bag.thumbnails, "nbytes", 0)
                self.budget.spend(8 * len(bag.features) * len(bag.details))
        return bag

    def _out_of_memory(self, bag: Bag) -> Any:
        features = bag.features
        if bag.is_postponed:
            read = (len(features), lambda rows: self.features_of(bag)[rows])
            return Sliced([read], features.shape[1], features.dtype)
        # A table's named columns may yet get roles, and an upload is never written to disk.
        titles = bag.feature_names or () if bag.file.suffix in TABLES else ()
        is_named = not all(map(names.is_numbered, titles))
        stays = is_named or bag.file.location is None or not _is_wide(features.shape)
        return features if stays or isinstance(features, Sliced) else self.spill.add(features)

    def _read(self, file: File) -> Bag | None:
        if file.suffix in TABLES:
            return self._from_table(file)
        if file.suffix == ".h5ad":
            return self._from_anndata(file)
        if file.suffix in PICTURES:
            return self._from_picture(file)
        inside = {key for keys in PARTS.values() for key in keys} - {"patches", "index"}
        arrays = self._arrays(file, {*_FEATURES, *inside}, _is_wide_features)
        features = next((arrays[key] for key in _FEATURES if key in arrays), None)
        if features is None:
            return None
        bag = Bag(file, _as_rows(features, f"{file.name}: the features"))
        bag.is_vector = getattr(features, "ndim", 3) == 1
        is_spilt = self.options.components and file.location and file.suffix == ".npz"
        is_held = isinstance(bag.features, np.ndarray) and not is_spilt
        bag.is_postponed = is_held and _is_wide(bag.features.shape)
        if bag.is_postponed:
            bag.features = stand_in(bag.features.shape, bag.features.dtype)
        for part, keys in PARTS.items() if bag.features.size else ():
            source, value = file, next((arrays[key] for key in keys if key in arrays), None)
            if value is None and (side := self.sides.of(file, part)):
                found = self._arrays(side, {*inside, _UNNAMED})
                known = (k for k in (*keys, *found) if k in found and k in {*inside, _UNNAMED})
                source, value = side, next((found[key] for key in known), None)
                self.used.add(side)
            if isinstance(value, np.ndarray):
                bag.details |= _details(part, value, bag, source)
        if bag.features.size and not bag.is_vector:
            bag.details |= _lists(arrays, bag, {*_FEATURES, *inside})
            for side, (title, model) in self.sides.scores_of(file).items():
                self._add_scores(bag, side, title, model)
        return bag

    def _add_scores(self, bag: Bag, side: File, title: str, model: str) -> None:
        arrays = self._arrays(side, {"coords", _UNNAMED})
        self.used.add(side)
        if "coords" in arrays and "coord x" in bag.details:
            arrays = _at_the_bags_tiles(arrays, bag, side)
        if not (columns := _lists(arrays, bag, {"coords"})):
            shapes = listed(str(np.shape(each)) for key, each in arrays.items() if key != "coords")
            raise DataError(
                f"{bag.file.name} has {len(bag.features)} instances, but {side.name} has no score "
                f"for each: it holds {shapes or 'none'}. To go without it, leave it out with skip "
                "(--skip)."
            )
        for key, column in columns.items():
            name = (title if key == _UNNAMED else key) + model
            bag.details[f"{name} ({title})" if name in bag.details else name] = column

    def features_of(self, bag: Bag) -> AnyArray:
        # The first reading has paid for them.
        budget, whole = Budget(bag.file.name, self.budget.value_bytes), Options()
        again = replace(self, budget=budget, options=whole)
        arrays = again._arrays(bag.file, _FEATURES)
        features = next((arrays[key] for key in _FEATURES if key in arrays), None)
        if features is None or _as_rows(features, bag.file.name).shape != bag.features.shape:
            raise DataError(f"{bag.file.name} was changed while it was being read.")
        return np.reshape(features, bag.features.shape)

    def _arrays(
        self,
        file: File,
        wanted: Collection[str],
        postponed: Callable[[str, tuple[int, ...]], bool] = lambda *_: False,
    ) -> dict[str, AnyArray]:
        name, budget = file.name, self.budget
        may_stay = self.options.components and _FEATURES[0] in wanted
        if file.suffix in (".h5", ".hdf5"):
            stored = Stored.of(file, is_hdf5) if may_stay else None
            arrays = read_variables(file, budget, lambda k: k.lower() in wanted, postponed, stored)
        elif may_stay and (sliced := _sliced_npy(file)) is not None:
            arrays = {_UNNAMED: sliced}
        else:
            content = file.read()
            stream = io.BytesIO(content)
            arrays = (
                read_npz(stream, name, budget.value_bytes)
                if file.suffix == ".npz"
                else {_UNNAMED: read_npy(stream, len(content), name, budget.value_bytes)}
            )
            for array in arrays.values():
                budget.spend_values(array.size, array.itemsize)
        # The other arrays may become columns, under their own names.
        return {k.lower() if k.lower() in wanted else k: value for k, value in arrays.items()}

    def _from_picture(self, file: File) -> Bag:
        patches = read_picture(file, self.options)
        self.budget.spend(patches.thumbnails.nbytes)
        self.budget.spend_values(patches.features.size, patches.features.itemsize)
        bag = Bag(file, patches.features, patches.feature_names)
        bag.details = _details("coords", patches.corners, bag, file)
        if patches.pages[-1] > 1:
            bag.details["page"] = Column("", patches.pages)
            bag.notes.append("The pages, frames or channels of a file lie side by side in its bag.")
        bag.thumbnails = patches.thumbnails
        return bag

    def _from_anndata(self, file: File) -> Bag:
        given = self.options
        count = given.components if file.location else None
        table = self.read_table(
            file, Options(embedding=given.embedding, dtype=given.dtype, components=count)
        )
        self.budget.spend(getattr(table.matrix, "nbytes", 0))
        self.chosen |= table.chosen
        self.embeddings = table.embeddings
        titles = {at: _OF_ANNDATA[role] for role, at in table.declared.items()}
        details = {titles.get(at, each.name): each for at, each in enumerate(table.columns)}
        return Bag(file, table.matrix, table.names_in_matrix, details, notes=list(table.notes))

    def _from_table(self, file: File) -> Bag:
        given = self.options
        plain = replace(dialect_of(given), header=given.header, separator=given.separator)
        try:
            table = self.read_table(file, plain)
        except DataError as error:
            if not str(error).endswith(("has no rows of data.", "is empty.")):
                raise
            return Bag(file, np.empty((0, 0)))
        self.chosen |= table.chosen
        parse_together(table.columns)
        features = [column for column in table.columns if _is_feature(column, table, given)]
        if not features:
            raise DataError(f"{file.name} has no numeric features.")
        self.budget.spend(8 * table.n_rows * len(features))
        chosen = set(features)
        return Bag(
            file,
            np.column_stack([column.numbers for column in features]),
            [column.name for column in features] if table.has_header else None,
            {column.name: column for column in table.columns if column not in chosen},
            notes=list(table.notes),
        )


def _sliced_npy(file: File) -> Sliced | None:
    """None unless it is a matrix of features that lies on disk row by row."""
    if (stored := Stored.of(file, lambda head: head.startswith(b"\x93NUMPY"))) is None:
        return None
    try:
        array = np.load(stored.path, mmap_mode="r")
    except ValueError:  # the usual reader names the fault
        return None
    is_plain = array.dtype.kind in "biuf" and array.flags.c_contiguous
    if not (
        is_plain and _is_wide(array.shape) and array.shape[:-2] in ((), (1,)) and array.ndim > 1
    ):
        return None
    read = partial(stored.mapped, array.dtype, array.offset, array.shape[-2:])
    return Sliced([(array.shape[-2], read)], array.shape[-1], array.dtype)


def _is_wide(shape: tuple[int, ...]) -> bool:
    """Two columns may be tiles' positions, which only their values tell."""
    return len(shape) > 0 and shape[-1] > 2


def _is_wide_features(key: str, shape: tuple[int, ...]) -> bool:
    return key.lower() in _FEATURES and _is_wide(shape)


def _details(part: str, value: AnyArray, bag: Bag, source: File) -> dict[str, Column]:
    """A part of a bag, as columns with a row for each instance."""
    size = len(bag.features)
    if part == "coords":
        places = value[:, None] if value.shape == (size,) else _as_rows(value, f"{source.name}")
        if len(places) == size:
            # A position along one axis, such as a slice's in a scan, is metadata.
            titles = ("coord x", "coord y") if places.shape[1] > 1 else ("position",)
            return {title: Column("", places[:, at]) for at, title in enumerate(titles)}
    elif part == "label" and value.size == 1:
        return {part: Column.of("", np.repeat(value, size))}
    elif value.size == size:
        return {"instance label": Column.of("", value.ravel())}
    # A vector for the whole slide comes with its tiles' coordinates.
    if bag.is_vector or (part != "coords" and source is bag.file):
        return {}
    raise DataError(
        f"{bag.file.name} has {size} instances, but {part} of shape {value.shape}"
        f"{'' if source is bag.file else f' in {source.name}'}."
    )


def _lists(arrays: dict[str, AnyArray], bag: Bag, taken: set[str]) -> dict[str, Column]:
    """The other arrays with a value for each instance, or one for the bag, as columns."""
    size, vectors = len(bag.features), {key: as_vector(each) for key, each in arrays.items()}
    return {
        key: Column.of("", np.resize(values, size), use="metadata")
        for key, values in vectors.items()
        if key not in taken and values is not None and len(values) in (1, size)
    }


def _at_the_bags_tiles(arrays: dict[str, AnyArray], bag: Bag, side: File) -> dict[str, AnyArray]:
    """A heatmap may have cut the slide anew, so its scores go by their coordinates."""
    ours = np.column_stack([bag.details[f"coord {axis}"].numbers for axis in "xy"])
    theirs = _as_rows(arrays["coords"], side.name)[:, :2]
    if np.array_equal(ours, theirs):
        return arrays
    places = {tuple(place): row for row, place in enumerate(theirs.tolist())}
    rows = np.array([places.get(tuple(place), -1) for place in ours.tolist()])
    if lacking := int((rows < 0).sum()):
        bag.notes.append(
            f"{side.name} has no score at {lacking:,} of the {len(rows):,} places of its bag."
        )
    lists = {key: each for key, each in arrays.items() if np.size(each) == len(theirs)}
    return {key: np.append(each, np.nan)[rows] for key, each in lists.items()}


def _as_rows(array: Any, what: str) -> Any:
    # Some tools keep the batch dimension of their network.
    if isinstance(array, list) and array:
        array = array[0] if len(array) == 1 else stand_in((len(array), *array[0].shape), float)
    if isinstance(array, Sliced):
        return array
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
        raise DataError(f"{what} must be numbers.")
    rows = array[0] if array.ndim == 3 and len(array) == 1 else np.atleast_2d(array)
    if rows.ndim != 2:
        raise DataError(f"{what} must have an instance a row, but the shape is {array.shape}.")
    return rows


def _is_feature(column: Column, table: Table, options: Options) -> bool:
    name = column.name
    if name in options.keep or not table.has_header:
        return name in options.keep or column.kind != "text"
    roles = (options.x, options.y, options.instance_name, options.instance_label, options.label)
    if name in (*roles, options.group, *options.bag_keys) or names.names_metadata(name):
        return False
    if names.names_a_feature(name):
        return True
    if not names.says_something(name):
        return column.kind != "text"
    if column.kind == "text" or any(names.rank_as(axis, name) is not None for axis in "xy"):
        return False
    tests = (names.names_an_id, names.names_a_label, names.names_a_role, names.names_a_split)
    return not (column.is_whole and any(test(name) for test in tests))
