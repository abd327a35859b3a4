"""Excel workbooks."""

import datetime
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow.compute as pc

from milviz.errors import DataError, decoding
from milviz.io.options import Options, ask
from milviz.io.tables.column import Column, as_text
from milviz.io.tables.grid import columns_of, table_from_grid
from milviz.io.tables.numbers import is_number
from milviz.io.tables.table import Table
from milviz.io.tables.top import Row, head_of, read_top
from milviz.runtime.limits import Budget
from milviz.runtime.wording import listed

_MOST_ROWS = 2**20  # Excel's own limit
_BYTES_A_LETTER = 4
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
# With this ending, 1.125 can only be read one way.
_MARK = "0e0"


def read_workbook(content: bytes, name: str, options: Options) -> Table:
    import openpyxl

    with decoding(name, "an xlsx workbook"), warnings.catch_warnings():
        # It warns of styles and extensions that it does not keep, and none of them holds data.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = openpyxl.load_workbook(
            io.BytesIO(content), read_only=True, data_only=True, keep_links=False
        )
        title = _choose_sheet(book, name, options)
        rows = _rows(book[title], name)
        head = list(head_of(rows))
        top = read_top(head, options.header)
        body = chain(head[top.start :], rows)
        grid = columns_of(_unmerged(body, top.start + 1, book[title], Budget(name)), name)
    table = table_from_grid(name, top, grid, options).choosing(sheet=title)
    table = replace(table, columns=[_with_true_numbers(column) for column in table.columns])
    others = [sheet.title for sheet in book.worksheets if sheet.title != title]
    if not others or options.sheet:
        return table
    return table.noting(f"Read the sheet {title}, and not {listed(others)}.")


def _choose_sheet(book: Any, name: str, options: Options) -> str:
    """The sheet that was asked for, or else the only one that has plenty of numbers."""
    titles = [str(sheet.title) for sheet in book.worksheets]
    if (usual := options.usual.get("sheet")) in titles and not options.sheet:
        return str(usual)
    if wanted := options.sheet:
        for title in titles:
            if title.casefold() == wanted.casefold():
                return title
        raise DataError(f"{name} has no sheet {wanted!r}. It has: {listed(titles, 30)}.")
    visible = [title for title in titles if book[title].sheet_state == "visible"] or titles
    if len(visible) == 1:
        return visible[0]
    numbers = {
        title: sum(map(is_number, chain(*head_of(_rows(book[title], name))))) for title in visible
    }
    likely = [title for title in visible if 2 * numbers[title] >= max(numbers.values())]
    if len(likely) > 1:
        raise ask(
            name, "sheet", f"Which sheet should be read? Choices: {listed(likely, 30)}.", likely
        )
    return likely[0]


def _rows(sheet: Any, name: str) -> Iterator[list[str]]:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    budget = Budget(name)
    for count, row in enumerate(sheet.iter_rows()):
        if count >= _MOST_ROWS:
            raise DataError(f"{name} is damaged: it has more rows than a sheet can.")
        cells = [_text(cell) for cell in row]
        # Any number of cells may share one long text, which the file holds once.
        budget.spend(max(8 * len(cells), _BYTES_A_LETTER * sum(map(len, cells))))
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _unmerged(rows: Iterator[Row], first: int, sheet: Any, budget: Budget) -> Iterator[Row]:
    """The rows from number ``first`` on, with a merged cell's text in each row that it spans."""
    from openpyxl.utils import column_index_from_string

    merges = defaultdict(list)
    # When it streams, openpyxl does not offer the merged ranges.
    with sheet._get_source() as source:
        for letters, top, bottom in _MERGED.findall(source.read()):
            merges[int(top)].append((column_index_from_string(letters.decode()) - 1, int(bottom)))
    spanning: list[tuple[int, int, str]] = []
    for number, row in enumerate(rows, first):
        cells = list(row)
        spanning = [merge for merge in spanning if merge[1] >= number]
        for at, _, text in spanning if cells else ():
            budget.spend(_BYTES_A_LETTER * len(text))
            cells += [""] * (at + 1 - len(cells))
            cells[at] = text
        spanning += [(at, end, row[at]) for at, end in merges.get(number, ()) if at < len(row)]
        yield cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    text = as_text(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return text.zfill(len(cell.number_format))
    # A true number must not be taken for thousands where the sheet's text has decimal commas.
    return text + _MARK if isinstance(value, float) and _LIKE_THOUSANDS.fullmatch(text) else text


def _with_true_numbers(column: Column) -> Column:
    """The cells as the sheet shows them, unless some are text with a decimal comma."""
    if not pc.any(pc.ends_with(column.cells, _MARK)).as_py():
        return column
    if column.kind == "numbers" and pc.any(pc.match_substring(column.cells, ",")).as_py():
        return column
    cells = pc.replace_substring_regex(column.cells, f"^({_LIKE_THOUSANDS.pattern}){_MARK}$", r"\1")
    return replace(column, cells=cells, decimal=".", decimal_is_firm=True)
