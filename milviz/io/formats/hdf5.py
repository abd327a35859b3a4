"""HDF5, which is also MATLAB's version 7.3. Nothing outside the file itself is ever read."""

import io
import math
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError, decoding
from milviz.io.formats.anndata import read_h5ad
from milviz.io.formats.matlab import table_despite_objects
from milviz.io.formats.refusals import refusal_of
from milviz.io.formats.shapes import Unordered, names_a_detail, stand_in
from milviz.io.options import Options
from milviz.io.sliced import Read, Sliced, Stored
from milviz.io.tables.column import as_text
from milviz.io.tables.table import Table
from milviz.runtime.isolation import read_isolated
from milviz.runtime.limits import Budget, check_columns

_DEEPEST = 16
_MATLABS_OWN = ("#refs#", "#subsystem#")
_FILTERS = {32001: "blosc", 32004: "lz4", 32015: "zstd", 32026: "blosc2"}
_HEAP_HEADER = 16
_WINDOW, _OVERLAP = 2**24, 2**20
# What an object costs however small it is, so that many links to one cannot run on for ever.
_BYTES_AN_OBJECT = 2**14
# What a row costs that stays on disk: its bag, its place and its label.
_BYTES_A_ROW = 32


def is_hdf5(content: bytes) -> bool:
    """Its signature may follow a block of the user's own, of 512 bytes times a power of two."""
    starts = (0, *(2**power for power in range(9, len(content).bit_length())))
    return any(content.startswith(b"\x89HDF\r\n\x1a\n", start) for start in starts)


def read_hdf5(source: bytes | Stored, name: str, options: Options) -> Table:
    """Of a ``Stored`` file, the features stay on disk, as a ``Sliced`` matrix."""
    with _opened(source, name, Budget(name, options.value_bytes)) as reader:
        reader.check_heaps()
        keys = set(reader.file)
        if {"obs", "mod"} <= keys:
            raise refusal_of(".h5mu", name)
        if {"obs", "var"} <= keys and keys & {"X", "obsm"}:
            return read_h5ad(reader, name, options)
        if reader.stored:
            reader.postponed = _may_be_features
        variables = reader.members(reader.file["/"], ())
        return table_despite_objects(variables, reader.objects, name, options)


def _may_be_features(path: str, shape: tuple[int, ...]) -> bool:
    is_matrix = len(shape) in (2, 3) and min(shape[-2:]) > 2
    return is_matrix and not names_a_detail(path.rpartition("/")[2])


def read_variables(
    source: bytes | Stored,
    name: str,
    budget: Budget,
    wanted: Callable[[str], bool],
    postponed: Callable[[str, tuple[int, ...]], bool],
) -> dict[str, Any]:
    """The file's ``wanted`` datasets as arrays, and groups as dicts; and its lists of numbers.

    A dataset that is ``postponed``, by its name and shape, gets a ``stand_in``. In a ``Stored``
    file it is ``Sliced``, or a list of those if it has three dimensions.
    """
    with _opened(source, name, budget) as reader:
        reader.postponed = postponed
        root = reader.file["/"]
        return reader.members(root, (), lambda key: wanted(key) or _is_list(root, key))


def _is_list(group: Any, key: str) -> bool:
    """Whether it is one row or column of numbers, in the file itself."""
    import h5py

    node = group[key] if isinstance(group.get(key, getlink=True), h5py.HardLink) else None
    if not isinstance(node, h5py.Dataset) or node.is_virtual or node.external or not node.size:
        return False
    return bool(node.dtype.kind in "biuf" and node.size == max(node.shape, default=1))


@contextmanager
def _opened(source: bytes | Stored, name: str, budget: Budget) -> Iterator["_Reader"]:
    import h5py

    where = source.path if isinstance(source, Stored) else io.BytesIO(source)
    with decoding(name, "an HDF5 file"), h5py.File(where, "r", locking=False) as file:
        reader = _Reader(file, source, name, budget)
        if not reader.stored:
            reader.check_heaps()
        yield reader


def _read_rows(
    stored: Stored, name: str, dataset: str, lead: tuple[int, ...], rows: Any
) -> AnyArray:
    def work() -> AnyArray:
        with _opened(stored, name, Budget(name)) as reader:
            return reader.read(reader.file[dataset], (*lead, rows))

    return read_isolated(work, name)


def _check_heaps(content: bytes) -> None:
    """Walk the heaps that hold strings: on a damaged one, the HDF5 library loops for ever."""
    end = 0
    while (start := content.find(b"GCOL\x01", end)) >= 0:
        position = start + _HEAP_HEADER
        end = start + int.from_bytes(content[start + 8 : position], "little")
        if not position < end <= len(content):  # a chance match, or one that the library refuses
            end = start + 1
            continue
        while position + _HEAP_HEADER <= end:
            index, size = struct.unpack_from("<H6xQ", content, position)
            step = _HEAP_HEADER + size + -size % 8 if index else size
            if not _HEAP_HEADER <= step <= end - position:
                raise ValueError("a heap of strings has an entry of an impossible size")
            position += step


def _is_plain(node: Any) -> bool:
    """Whether it is a dataset of numbers that mean what they say."""
    is_numeric = hasattr(node, "shape") and node.dtype.kind in "biuf"
    return is_numeric and "MATLAB_class" not in node.attrs


class _Reader:
    def __init__(self, file: Any, source: bytes | Stored, name: str, budget: Budget) -> None:
        self.file, self.name, self.budget = file, name, budget
        self.stored = source if isinstance(source, Stored) else None
        self.content: Any = np.memmap(self.stored.path, mode="r") if self.stored else source
        self._is_checked = False
        self.postponed: Callable[[str, tuple[int, ...]], bool] = lambda *_: False
        self.objects: list[str] = []

    def check_heaps(self) -> None:
        """It takes as long as reading the file, which plain numbers on disk need not wait for."""
        if self._is_checked:
            return
        self._is_checked = True
        if self.stored is None:
            _check_heaps(self.content)
            return
        for start in range(0, len(self.content), _WINDOW):
            _check_heaps(
                np.fromfile(self.stored.path, "u1", _WINDOW + _OVERLAP, offset=start).tobytes()
            )

    def members(
        self, group: Any, parents: tuple[Any, ...], wanted: Callable[[str], bool] = lambda _: True
    ) -> dict[str, Any]:
        # Only a list beside the bags, such as their labels, makes their order matter.
        is_ordered = group.id.get_create_plist().get_link_creation_order() and any(
            map(names_a_detail, [*group, *group.parent])
        )
        keys = [key for key in group if key not in _MATLABS_OWN and wanted(key)]
        if not is_ordered:
            keys.sort(key=lambda key: group.id.links.get_info(key.encode()).u)
        members = {key: self.value(self.child(group, key), parents) for key in keys}
        return members if is_ordered else Unordered(members)

    def child(self, group: Any, key: str) -> Any:
        import h5py

        link = None if "/" in key else group.get(key, getlink=True)
        if link is None:
            raise ValueError(f"it lacks {key}")
        # A soft link's path may itself lead through an external link.
        if not isinstance(link, h5py.HardLink):
            kind = "an external" if isinstance(link, h5py.ExternalLink) else "a soft"
            raise DataError(
                f"{self.name}: {key} is {kind} link, and links are not followed. "
                "Save the data in the file itself."
            )
        return group[key]

    def value(self, node: Any, parents: tuple[Any, ...]) -> Any:
        import h5py

        if len(parents) > _DEEPEST or node.id in parents:
            raise DataError(f"{self.name} is nested too deeply, or contains itself.")
        self.budget.spend(_BYTES_AN_OBJECT)
        parents = (*parents, node.id)
        if not _is_plain(node):
            self.check_heaps()
        if "MATLAB_object_decode" in node.attrs and node.attrs["MATLAB_object_decode"] == 3:
            self.objects.append(node.name.rpartition("/")[2])
            return None
        if isinstance(node, h5py.Dataset):
            return self._dataset(node, parents)
        if not isinstance(node, h5py.Group):
            return None
        members = self.members(node, parents)
        if "MATLAB_sparse" in node.attrs:
            return self._sparse(members, int(node.attrs["MATLAB_sparse"]))
        if "MATLAB_class" not in node.attrs:
            if "label" in node.attrs:
                members.setdefault("label", np.asarray(node.attrs["label"]))
            return members
        # In a struct array, each field is a list of references with no class of its own.
        if members and all("MATLAB_class" not in node[key].attrs for key in members):
            fields = zip(*(np.ravel(cells) for cells in members.values()), strict=True)
            return np.array([dict(zip(members, values, strict=True)) for values in fields])
        return members

    def rows_of(self, dataset: Any, lead: tuple[int, ...] = ()) -> Read:
        """Reads rows of ``dataset[lead]`` later. Numbers that lie in one run need no library."""
        assert self.stored is not None
        self._check_inside(dataset)
        if not _is_plain(dataset):
            raise ValueError(f"{dataset.name} holds no plain numbers")
        start, shape = dataset.id.get_offset(), dataset.shape[len(lead) :]
        if start is None or dataset.id.get_storage_size() != dataset.nbytes:
            return partial(_read_rows, self.stored, self.name, dataset.name, lead)
        start += sum(lead) * math.prod(shape) * dataset.dtype.itemsize
        return partial(self.stored.mapped, dataset.dtype, start, shape)

    def sliced(self, dataset: Any, lead: tuple[int, ...] = ()) -> Sliced:
        height, width = dataset.shape[len(lead) :]
        check_columns(width, self.name)
        self.budget.spend(_BYTES_A_ROW * height)
        return Sliced([(height, self.rows_of(dataset, lead))], width, dataset.dtype)

    def _check_inside(self, dataset: Any) -> None:
        if dataset.is_virtual or dataset.external:
            raise DataError(
                f"{self.name}: {dataset.name} keeps its values in external files, which are not "
                "read. Save the data in the file itself."
            )

    def _dataset(self, dataset: Any, parents: tuple[Any, ...]) -> Any:
        import h5py

        self._check_inside(dataset)
        if dataset.shape is None or "MATLAB_empty" in dataset.attrs:
            return np.empty((0, 0))
        path = (dataset.name or "").removeprefix("/")
        is_postponed = _is_plain(dataset) and self.postponed(path, dataset.shape)
        if is_postponed and self.stored and dataset.ndim == 2:
            return self.sliced(dataset)
        if is_postponed and self.stored and dataset.ndim == 3:
            self.budget.spend(_BYTES_AN_OBJECT * len(dataset))
            return [self.sliced(dataset, (at,)) for at in range(len(dataset))]
        self.budget.spend_values(math.prod(dataset.shape), dataset.dtype.itemsize)
        if is_postponed:
            return stand_in(dataset.shape, dataset.dtype)
        if h5py.check_vlen_dtype(dataset.dtype) and (start := dataset.id.get_offset()):
            # Each entry begins with its length, which the library allocates on trust.
            lengths = np.frombuffer(self.content, "<u4", 4 * dataset.size, start)[::4]
            if lengths.max(initial=0) > len(self.content):
                raise ValueError("a string is longer than the file")
            self.budget.spend(lengths.sum())
        values = self.read(dataset)
        if h5py.check_ref_dtype(dataset.dtype):
            cells = (self.value(self.file[each], parents) if each else None for each in values.flat)
            return np.fromiter(cells, object).reshape(values.shape).T
        if h5py.check_string_dtype(dataset.dtype):
            texts = [bytes(text).decode(errors="replace") for text in values.flat]
            self.budget.spend(4 * sum(map(len, texts)))
            return np.array(texts, np.dtypes.StringDType()).reshape(values.shape)
        if "MATLAB_class" not in dataset.attrs:
            return values
        # MATLAB writes its columns as rows.
        if dataset.attrs["MATLAB_class"] in (b"char", "char"):
            rows = np.atleast_2d(values.T).astype("<u2")
            return np.array([row.tobytes().decode("utf-16-le", "replace") for row in rows])
        return values.T

    def read(self, dataset: Any, part: tuple[Any, ...] = ()) -> AnyArray:
        import h5py

        try:
            return np.asarray(dataset[part])
        except OSError:
            settings = dataset.id.get_create_plist()
            for code, *_, title in map(settings.get_filter, range(settings.get_nfilters())):
                if not h5py.h5z.filter_avail(code):
                    raise DataError(
                        f"{self.name}: {dataset.name} is compressed with the HDF5 filter "
                        f"{_FILTERS.get(code) or as_text(title) or code}, which milviz lacks. "
                        "Write the file again with gzip compression, or none."
                    ) from None
            raise

    def _sparse(self, parts: dict[str, Any], n_rows: int) -> Any:
        starts = np.ravel(parts["jc"]).astype(np.int64)
        self.budget.spend(8 * n_rows * (len(starts) - 1))
        dense = np.zeros((n_rows, len(starts) - 1))
        if "data" in parts:
            rows = np.ravel(parts["ir"]).astype(np.int64)
            columns = np.searchsorted(starts, np.arange(len(rows)), side="right") - 1
            dense[rows, columns] = np.ravel(parts["data"])
        return dense
