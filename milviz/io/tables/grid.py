"""From a grid of text, as a CSV file or a sheet has it, to a table."""

from collections.abc import Iterable
from itertools import chain, repeat, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from milviz.arrays import Bools, Ints
from milviz.errors import DataError
from milviz.io.options import Options
from milviz.io.tables.column import Column
from milviz.io.tables.numbers import Strings, chunks_of, decimal_mark, is_number
from milviz.io.tables.table import Table, numbered_rows, unnamed
from milviz.io.tables.top import HEAD_ROWS, Row, Top
from milviz.runtime.limits import check_cells, check_columns
from milviz.runtime.wording import counted, listed, shortened

_BLOCK_CELLS = 2**20
_CELLS_FOR_DECIMALS, _COLUMNS_FOR_DECIMALS = 20_000, 2000
_TELLING = 500
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "gesamt", "average", "mean"})


def columns_of(rows: Iterable[Row], name: str) -> list[Strings]:
    """Rows of any lengths as columns, with empty cells at the end of short rows."""
    blocks: list[tuple[int, int, Strings]] = []
    pending: list[Row] = []
    n_rows = width = 0

    def flush() -> None:
        check_cells(n_rows, width, name)
        padded = (chain(row, repeat("", width - len(row))) for row in pending)
        cells = pa.array(list(chain.from_iterable(padded)), pa.large_string())
        by_column = np.arange(len(cells)).reshape(len(pending), width).T.ravel()
        blocks.append((len(pending), width, cells.take(by_column)))
        pending.clear()

    for row in rows:
        n_rows += 1
        if len(row) > width:
            check_columns(len(row), name)
            check_cells(n_rows, len(row), name)
            width = len(row)
        pending.append(row)
        if len(pending) * max(width, 1) >= _BLOCK_CELLS:
            flush()
    flush()
    empty = pa.scalar("", pa.large_string())
    pieces = (
        [
            cells.slice(at * height, height) if at < wide else pa.repeat(empty, height)
            for height, wide, cells in blocks
        ]
        for at in range(width)
    )
    return [each[0] if len(each) == 1 else pa.chunked_array(each) for each in pieces]


def table_from_grid(name: str, top: Top, grid: list[Strings], options: Options) -> Table:
    """``grid`` holds the columns from row ``top.start`` on."""
    if not grid or not len(grid[0]):
        raise DataError(f"{name} has no rows of data.")
    notes = []
    if titles := [title for title in top.titles if not title.startswith("sep=")]:
        notes.append(f"Skipped {counted(len(titles), 'title row')}: {listed(titles, 3)}.")
    if top.header and options.header is None and all(is_number(t) for t in top.header if t):
        notes.append(f"Took the row of {listed(filter(None, top.header), 3)} for a header.")
    rows = _data_rows(grid, top, notes)
    if not len(rows):
        raise DataError(f"{name} has no rows of data.")
    if rows[-1] - rows[0] >= len(rows):
        positions = pa.array(rows)
        grid = [cells.take(positions) for cells in grid]
    elif len(rows) < len(grid[0]):
        grid = [cells.slice(rows[0], len(rows)) for cells in grid]
    place = numbered_rows(rows + top.start + 1)
    names = _aligned(top, grid)
    for at in range(max(top.width, len(names)), len(grid)):
        if 0 < 2 * (filled := ~_equals(grid[at], "")).sum() < len(rows):
            row = int(filled.argmax())
            raise DataError(
                f"{name}: {place(row)} has more cells than the other rows: "
                f'"{shortened(grid[at][row].as_py())}" is in column {at + 1}. '
                "Look for a stray separator or a missing quotation mark."
            )
    some_rows = max(20, _CELLS_FOR_DECIMALS // len(grid))
    spread = grid[:: 1 + len(grid) // _COLUMNS_FOR_DECIMALS]
    sample = pa.chunked_array([chunk for cells in spread for chunk in chunks_of(cells[:some_rows])])
    decimal = options.decimal or decimal_mark(sample) or options.usual.get("decimal")
    columns = [
        Column(title or unnamed(at), cells, "unknown", decimal, options.decimal is not None)
        for at, (title, cells) in enumerate(zip_longest(names[: len(grid)], grid, fillvalue=""))
        if title or grid[at][0].as_py().strip() or not _equals(cells, "").all()
    ]
    columns += [Column.of(title, [""] * len(rows)) for title in names[len(grid) :] if title]
    table = Table(name, columns, has_header=top.header is not None, place=place, notes=notes)
    return table.choosing(decimal=decimal)


def _aligned(top: Top, grid: list[Strings]) -> list[str]:
    """The header, with a name for the row numbers, to which R and pandas give none."""
    names = list(top.header or ())
    if names and (not names[0] or len(names) == top.width - 1):
        is_index = pc.count_distinct(grid[0]).as_py() == len(grid[0]) > 1
        if is_index and names[0]:
            return ["row names", *names]
        if not names[0] and not _equals(grid[0], "").any():
            names[0] = "row names"
    return names


def _data_rows(grid: list[Strings], top: Top, notes: list[str]) -> Ints:
    """The rows that are not blank, comments, the header again, or remarks under the table."""

    # These tell what a row is, however wide the table.
    grid = grid if len(grid) <= 2 * _TELLING else grid[:_TELLING] + grid[-_TELLING:]
    header = top.header and top.header[:_TELLING]

    def row_at(row: int) -> list[str]:
        return [cells[row].as_py().strip() for cells in grid]

    keep = np.ones(len(grid[0]), dtype=bool)
    first = pc.utf8_trim_whitespace(grid[0])
    keep[_rows_equal_to([""] * len(grid), grid, first)] = False
    marked = pc.or_(pc.starts_with(first, "#"), pc.starts_with(first, "%"))
    if pc.any(marked).as_py():
        is_alone = np.logical_and.reduce([_equals(cells, "") for cells in grid[1:]], initial=True)
        is_spaced = np.asarray(pc.match_substring_regex(first, "^[#%]([ #%]|$)"))
        keep &= ~(is_spaced | (np.asarray(marked) & is_alone))
        if len(data := np.flatnonzero(is_spaced & ~is_alone)):
            notes.append(f"Skipped as a comment: row {listed(data + top.start + 1)}.")
    if header and len(again := _rows_equal_to(header, grid, first)):
        keep[again] = False
        notes.append(
            f"Skipped the header where it is repeated: row {listed(again + top.start + 1)}."
        )
    rows = np.flatnonzero(keep)
    end = len(rows)
    while end > max(1, len(rows) - HEAD_ROWS) and top.width > 2:
        cells = [cell for cell in row_at(rows[end - 1]) if cell]
        is_remark = len(cells) == 1 and " " in cells[0] and not is_number(cells[0])
        is_total = bool(cells) and cells[0].casefold().rstrip(":") in _TOTALS
        if not is_remark and not (is_total and cells[0] not in row_at(rows[end - 2])):
            break
        end -= 1
        notes.append(
            f"Skipped row {rows[end] + top.start + 1}, under the table: {shortened(cells[0])}."
        )
    return rows[:end]


def _rows_equal_to(row: Row, grid: list[Strings], first: Strings) -> Ints:
    """``first`` is the first column, trimmed, which rules out nearly every row."""
    rows = np.flatnonzero(np.asarray(pc.equal(first, row[0])))
    for text, cells in zip(row[1:], grid[1:], strict=False):
        if len(rows):
            rows = rows[_equals(cells.take(rows), text)]
    return rows


def _equals(cells: Strings, text: str) -> Bools:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), text), dtype=bool)
