"""Cells that hold no number: reported by row and column, then dropped or filled as asked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from milviz.arrays import Bools, Floats
from milviz.errors import DataError
from milviz.runtime.wording import counted, listed, shortened

_CELLS_KEPT, _CELLS_IN_MESSAGE = 100, 5
REMEDIES = {
    "drop_rows": "drop the rows",
    "drop_columns": "drop the columns",
    "impute": "impute each column's median",
}


class BadCell(NamedTuple):
    place: str
    column: str
    content: str

    def __str__(self) -> str:
        content = f'"{shortened(self.content)}"' if self.content else "empty"
        column = self.column if self.column.startswith("column ") else f"column {self.column}"
        return f"{self.place}, {column} ({content})"


class MissingCells(DataError):
    """``cells`` are the first of them, and ``remedies`` the values of ``missing`` that help."""

    summary: str
    cells: Sequence[BadCell]
    remedies: Sequence[str]
    unlabelled_bags = False
    """Whether whole bags lack their label, so that ``labelled`` helps too."""


def report(
    summary: str, count: int, cells: Sequence[BadCell], remedies: Sequence[str]
) -> MissingCells:
    shown = "; ".join(map(str, cells[:_CELLS_IN_MESSAGE]))
    more = f"; and {count - _CELLS_IN_MESSAGE:,} more" if count > _CELLS_IN_MESSAGE else ""
    choices = ", or ".join(f'"{remedy}" to {REMEDIES[remedy]}' for remedy in remedies)
    error = MissingCells(
        f"{summary}: {shown}{more}. Correct the file, or set missing (--missing) to {choices}."
    )
    error.summary, error.cells, error.remedies = summary, cells, remedies
    return error


def first_cells(bad: Bools, describe: Callable[[int, int], BadCell]) -> list[BadCell]:
    rows = np.flatnonzero(bad.any(axis=1))[:_CELLS_KEPT]
    found = np.argwhere(bad[rows])[:_CELLS_KEPT]
    return [describe(int(rows[row]), int(column)) for row, column in found]


def mend(
    values: Floats,
    names: Sequence[str],
    missing: str,
    source: str,
    describe: Callable[[int, int], BadCell],
) -> tuple[Floats, Bools, Bools, list[str], Bools | None]:
    """The values, the rows and the columns of them to keep, notes, and the imputed cells."""
    rows, columns = np.ones(len(values), dtype=bool), np.ones(len(names), dtype=bool)
    # The ends tell, with no mask the size of the data.
    if np.isfinite([values.min(), values.max()]).all():
        return values, rows, columns, [], None
    bad = ~np.isfinite(values)
    count, cells = int(bad.sum()), first_cells(bad, describe)
    what = counted(count, "missing or non-numeric cell")
    if missing == "error":
        raise report(f"{source} has {what}", count, cells, list(REMEDIES))
    if missing == "drop_rows":
        rows = ~np.asarray(bad.any(axis=1))
        places = listed(dict.fromkeys(cell.place for cell in cells[:_CELLS_IN_MESSAGE]))
        lead = "" if count <= _CELLS_IN_MESSAGE else "first "
        dropped = counted(int((~rows).sum()), "row")
        return values, rows, columns, [f"Dropped {dropped} with {what}: {lead}{places}."], None
    affected = np.flatnonzero(bad.any(axis=0)).tolist()
    which = listed(names[column] for column in affected)
    if missing == "drop_columns":
        columns[affected] = False
        dropped = counted(len(affected), "column")
        return values, rows, columns, [f"Dropped {dropped} with {what}: {which}."], None
    values = values.copy()
    for column in affected:
        # A few new bags may lack a feature altogether, and a model has a median for it.
        seen = values[~bad[:, column], column]
        values[bad[:, column], column] = np.median(seen) if len(seen) else 0
    note = (
        f"Imputed {what} with the median of the column, in {which}. Whatever is trained takes "
        "the median of its own training bags."
    )
    if empty := [names[column] for column in affected if bad[:, column].all()]:
        note += f" There is no number at all in {listed(empty)}, so it is 0 until then."
    return values, rows, columns, [note], bad
