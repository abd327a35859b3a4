"""Which of a folder's files the cells of a table name."""

import re
from collections.abc import Sequence

import numpy as np

from milviz.arrays import Bools, Ints
from milviz.io.files import File
from milviz.io.formats.paths import SPLITS, split_in, split_of
from milviz.io.tables.column import Column, tidy
from milviz.io.tables.joining import IdIndex

_BREAK = re.compile(r"[-_. ]")


def stem_of(file: File) -> str:
    return tidy(file.path.stem)


class FileIndex:
    """Which file a cell names: by its stem or its path, with its own suffix or its image's."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files, self._names = files, IdIndex()
        self._splits = np.array([*map(split_of, files), ""])
        for position, file in enumerate(files):
            for folder in {"", tidy(file.path.parent.name), self._splits[position]}:
                self._names.add(f"{folder}/{stem_of(file)}" if folder else stem_of(file), position)

    def find(self, cell: str, split: str = "") -> int:
        """The ``split`` of its table decides between train/a and test/a."""
        *above, base = tidy(cell).replace("\\", "/").split("/")
        folders = [*above[-1:], *(each for each in above if each.lower() in SPLITS), split]
        for name in _spellings(base):
            for key in (*(f"{folder}/{name}" for folder in folders if folder), name):
                if (at := self._names.find(key)) >= 0:
                    return at
        return -1

    def owners(self, column: Column, table: File) -> Ints:
        """The file of each row, or -1. A table in one split's folder names no file in another's."""
        split = split_in(table.name)
        found = np.array([*(self.find(cell, split) for cell in column.distinct), -1])
        if own := split_of(table):
            found[~np.isin(self._splits[found], (own, ""))] = -1
        return found[column.codes]

    def started_by(self, column: Column, rows: Bools) -> Ints:
        """For each file, the one of ``rows`` whose id starts its name or is its folder, or -1."""
        ids = IdIndex()
        for cell, row in {column.cell(row): row for row in np.flatnonzero(rows).tolist()}.items():
            for name in _spellings(cell):
                ids.add(name, row)

        def row_of(file: File) -> int:
            stem = stem_of(file)
            starts = [stem[: each.start()] for each in _BREAK.finditer(stem)]
            found = map(ids.find, (*starts[::-1], *map(tidy, file.path.parts[-2::-1])))
            return next((row for row in found if row >= 0), -1)

        return np.array(list(map(row_of, self.files)), dtype=np.int64)


def _spellings(name: str) -> tuple[str, ...]:
    """With and without a suffix, which is a short word such as svs or h5."""
    stem, _, suffix = name.rpartition(".")
    return (name, stem) if stem and not suffix.isdigit() else (name,) if name else ()
