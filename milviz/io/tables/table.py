"""What every reader returns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.errors import DataError
from milviz.io.options import ColumnKey
from milviz.io.sliced import Sliced
from milviz.io.tables.column import Column
from milviz.runtime.limits import check_columns
from milviz.runtime.wording import listed, words_of


def _row_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True, eq=False)
class Table:
    """One instance a row.

    A format that knows its features gives them as one ``matrix``, of any numeric type.
    ``declared`` holds the roles that the format fixes, as positions in ``columns``, or None where
    it rules one out. ``place`` says where a row is in the file, in words. Where there are several
    sets of features, ``embeddings`` names them, and the first is the one that was read. If the
    format ``declares_features``, one stays a feature although it never varies within a bag.
    ``chosen`` holds what the reader detected or was told, as values of ``Options``. Where the rows
    come from several files, or from splitting texts, ``source_rows`` has each one's row there.
    """

    name: str
    columns: Sequence[Column]
    matrix: AnyArray | Sliced | None = None
    matrix_names: Sequence[str] | None = None
    has_header: bool = True
    declared: Mapping[str, int | None] = field(default_factory=dict)
    place: Callable[[int], str] = _row_number
    notes: Sequence[str] = ()
    embeddings: Sequence[str] = ()
    declares_features: bool = False
    thumbnails: AnyArray | None = None
    chosen: Mapping[str, Any] = field(default_factory=dict)
    source_rows: Ints | None = None

    def __post_init__(self) -> None:
        if not self.columns or not self.n_rows:
            raise DataError(f"{self.name} has no rows of data.")
        check_columns(len(self.columns), self.name)
        names = _distinct_names([column.name for column in self.columns])
        columns = [
            column if column.name == name else replace(column, name=name)
            for column, name in zip(self.columns, names, strict=True)
        ]
        object.__setattr__(self, "columns", columns)

    @classmethod
    def of_matrix(
        cls,
        name: str,
        matrix: AnyArray | Sliced,
        roles: Mapping[str, Column],
        *,
        others: Sequence[Column] = (),
        **details: Any,
    ) -> "Table":
        """Known features, columns whose ``roles`` are known, and ``others`` that may have one."""
        columns = [
            column if column.use in ("metadata", "spare") else replace(column, use="annotation")
            for column in (*roles.values(), *others)
        ]
        for column in columns:
            if len(column) != len(matrix):
                raise DataError(
                    f"{name} has {len(matrix):,} instances, but {len(column):,} entries in "
                    f"{column.name}."
                )
        declared = {role: position for position, role in enumerate(roles)}
        return cls(name, columns, matrix, declared=declared, declares_features=True, **details)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def names_in_matrix(self) -> list[str]:
        width = 0 if self.matrix is None else self.matrix.shape[1]
        return list(self.matrix_names or (f"f{number + 1}" for number in range(width)))

    @property
    def matrix_columns(self) -> list[Column]:
        """The matrix as columns, which share its memory. Of a ``Sliced`` one, only its sample."""
        if self.matrix is None:
            return []
        values = self.matrix.sample[1] if isinstance(self.matrix, Sliced) else self.matrix
        pairs = zip(self.names_in_matrix, values.T, strict=True)
        return [Column(name, cells, "feature") for name, cells in pairs]

    def spread(self) -> "Table":
        """A matrix that is only the numbers of some tables becomes columns, open to roles."""
        if self.matrix_names is None or self.declares_features:
            return self
        columns = [
            *self.columns,
            *(replace(column, use="unknown") for column in self.matrix_columns),
        ]
        return replace(self, columns=columns, matrix=None, matrix_names=None)

    def with_metadata(self, names: Sequence[ColumnKey]) -> "Table":
        """The same table, with these of the matrix's features as columns beside it."""
        moved = {at: name for at, name in enumerate(self.names_in_matrix) if name in names}
        if self.matrix is None or not moved:
            return self
        beside = [Column(name, self.matrix[:, at], "metadata") for at, name in moved.items()]
        return replace(
            self,
            columns=[*self.columns, *beside],
            matrix=self.matrix[:, np.delete(np.arange(self.matrix.shape[1]), list(moved))],
            matrix_names=[name for name in self.names_in_matrix if name not in names],
        )

    def in_blocks(self, owners: Sequence[str], sizes: Sequence[int]) -> "Table":
        """The same table, knowing that it was stacked from such files or arrays."""
        starts = np.cumsum([0, *sizes])

        def place(row: int) -> str:
            block = int(np.searchsorted(starts, row, side="right")) - 1
            return f"row {row - starts[block] + 1} of {owners[block]}"

        within = np.arange(self.n_rows) - np.repeat(starts[:-1], sizes)
        return replace(self, place=place, source_rows=within)

    def noting(self, *notes: str) -> "Table":
        """The same table, with ``notes`` before its own."""
        return replace(self, notes=[*notes, *self.notes]) if notes else self

    def choosing(self, **options: Any) -> "Table":
        """The same table, with a record of the options that read it."""
        return replace(self, chosen={**self.chosen, **options})

    def find(self, key: ColumnKey) -> int:
        """The position of a column, by its name in any letter case, or by its number."""
        names = self.names
        if not isinstance(key, str):
            if isinstance(key, int | np.integer) and -len(names) <= key < len(names):
                return int(key) % len(names)
        elif key in names:
            return names.index(key)
        else:
            alike = [at for at, name in enumerate(names) if words_of(name) == words_of(key)]
            if len(alike) == 1:
                return alike[0]
            if re.fullmatch("[0-9]{1,9}", key) and 1 <= int(key) <= len(names):
                return int(key) - 1
        raise DataError(f"{self.name} has no column {key!r}. It has: {listed(names, 30)}.")


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def numbered_rows(numbers: Ints | Sequence[int], unit: str = "row") -> Callable[[int], str]:
    return lambda row: f"{unit} {numbers[row]}"


def _distinct_names(names: Sequence[str]) -> list[str]:
    taken: dict[str, None] = {}
    for position, name in enumerate(names):
        name = name or unnamed(position)
        while name in taken:
            name = f"{name} ({unnamed(position)})"
        taken[name] = None
    return list(taken)
