"""A matrix that stays where it is stored, and is read a slice of rows at a time."""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags.rows import sampled_rows
from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.precision import exact_type
from milviz.runtime.limits import check_cells

Read = Callable[[Any], AnyArray]
"""From a slice, or rising positions, to those rows."""

_VALUES_AT_ONCE = 2**22
_HEAD = 2**12
_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_VALUES = 2000, 8000, 2**24


@dataclass(frozen=True, eq=False)
class Sliced:
    """``parts`` lie under each other, each with its count of rows.

    ``matrix[:, columns]`` reads nothing. ``matrix[:, column]`` and ``matrix[rows]`` give values.
    """

    parts: Sequence[tuple[int, Read]]
    width: int
    dtype: np.dtype[Any]

    ndim = 2

    @classmethod
    def of(cls, matrix: Any) -> "Sliced":
        """Of anything that can be sliced, such as an array or a sparse matrix."""
        if isinstance(matrix, Sliced):
            return matrix
        matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else matrix
        return cls([(matrix.shape[0], partial(_dense, matrix))], matrix.shape[1], matrix.dtype)

    @classmethod
    def stacked(cls, matrices: Sequence[Any]) -> "Sliced":
        parts = [part for each in matrices for part in cls.of(each).parts]
        return cls(parts, matrices[0].shape[1], exact_type(each.dtype for each in matrices))

    def after(self, columns: AnyArray) -> "Sliced":
        """The same rows, with these values before them."""
        runs = ((columns[run], read) for run, read in self.pieces())
        parts = [(len(left), partial(_beside, left, read)) for left, read in runs]
        return Sliced(parts, columns.shape[1] + self.width, exact_type([columns.dtype, self.dtype]))

    def __len__(self) -> int:
        return sum(size for size, _ in self.parts)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def size(self) -> int:
        return len(self) * self.width

    @property
    def T(self) -> AnyArray:
        return self.whole("A matrix that has no instance a row").T

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, tuple):
            return self._take(np.arange(len(self))[key])
        columns = np.arange(self.width)[key[1]]
        parts = [(size, partial(_columns, read, columns.ravel())) for size, read in self.parts]
        chosen = Sliced(parts, columns.size, self.dtype)
        return chosen if columns.ndim else chosen.whole("A column")[:, 0]

    def pieces(self) -> Iterator[tuple[slice, Read]]:
        """Runs of rows that are small enough to hold, each with a ``Read`` from its own top."""
        start, height = 0, max(_VALUES_AT_ONCE // self.width, 256)
        for size, read in self.parts:
            for top in range(0, size, height):
                stop = min(top + height, size)
                yield slice(start + top, start + stop), partial(_below, read, top, stop)
            start += size

    def whole(self, name: str) -> AnyArray:
        check_cells(*self.shape, name, self.dtype.itemsize)
        return self._take(np.arange(len(self)))

    @cached_property
    def sample(self) -> tuple[Ints, AnyArray]:
        """Rows drawn at random from all the parts, and their values. The first may be one class."""
        count = np.clip(_SAMPLED_VALUES // self.width, _FEWEST_SAMPLED, _MOST_SAMPLED)
        rows = sampled_rows(len(self), int(count))
        return rows, self._take(rows)

    def _take(self, rows: Ints) -> AnyArray:
        values = np.empty((len(rows), self.width), exact_type([self.dtype]))
        for run, read in self.pieces():
            first, last = rows.searchsorted([run.start, run.stop])
            if first < last:
                is_all = last - first == run.stop - run.start
                values[first:last] = read(slice(None) if is_all else rows[first:last] - run.start)
        return values


def _dense(matrix: Any, rows: Any) -> AnyArray:
    values = matrix[rows]
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def _columns(read: Read, columns: Ints, rows: Any) -> AnyArray:
    return read(rows).take(columns, axis=1)


def _beside(left: AnyArray, read: Read, rows: Any) -> AnyArray:
    return np.hstack([left[rows], read(rows)])


def _below(read: Read, top: int, stop: int, rows: Any) -> AnyArray:
    if not isinstance(rows, slice):
        return read(rows + top)
    inside = range(top, stop)[rows]
    return read(slice(inside.start, inside.stop))


class Stored:
    """A file that is read again later, by when it must not have changed."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._stamp = self._now()

    @classmethod
    def of(cls, file: File, is_format: Callable[[bytes], bool]) -> "Stored | None":
        """None unless the file lies on disk, uncompressed, and begins as the format does."""
        if file.location is None or not file.location.is_file():
            return None
        with suppress(OSError), file.location.open("rb") as stream:
            return cls(file.location) if is_format(stream.read(_HEAD)) else None
        return None

    def _now(self) -> tuple[int, int] | None:
        status = self._path.stat() if self._path.exists() else None
        return status and (status.st_size, status.st_mtime_ns)

    @property
    def path(self) -> Path:
        if self._now() != self._stamp:
            raise DataError(f"{self._path.name} was changed while it was being read.")
        return self._path

    def mapped(self, dtype: Any, offset: int, shape: tuple[int, ...], rows: Any) -> AnyArray:
        """A ``Read`` for plain numbers. The pages leave memory with the result."""
        if offset + np.dtype(dtype).itemsize * np.prod(shape) > self.path.stat().st_size:
            raise DataError(f"{self._path.name} is cut short.")
        return np.asarray(np.memmap(self._path, dtype, "r", offset, shape)[rows])


class Spill:
    """A nameless temporary file, for features that were costly to decode or to compute."""

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as its slices)
        weakref.finalize(self, file.close)
        return file

    def add(self, values: AnyArray) -> Sliced:
        read = partial(self._read, values.dtype, self._file.seek(0, 2), values.shape)
        self._file.write(values.tobytes())
        self._file.flush()
        return Sliced([(len(values), read)], values.shape[1], values.dtype)

    def _read(self, dtype: Any, offset: int, shape: tuple[int, int], rows: Any) -> AnyArray:
        return np.asarray(np.memmap(self._file, dtype, "r", offset, shape)[rows])
