"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

import pyarrow as pa
import pyarrow.csv

from milviz.errors import DataError
from milviz.io.options import Options
from milviz.io.tables.grid import columns_of, table_from_grid
from milviz.io.tables.numbers import Strings, is_number
from milviz.io.tables.table import Table
from milviz.io.tables.top import HEAD_ROWS, head_of, read_top
from milviz.runtime.limits import MOST_COLUMNS, check_cells, check_columns, decoded_limit
from milviz.runtime.parallel import run_tasks
from milviz.runtime.wording import counted

_DELIMITERS = "\t;,| "
_PROSE = re.compile(r"[^\W\d] [^\W\d]++ [^\W\d]")
_SNIFFED_LINES, _SNIFFED_BYTES = 25, 2000
_MOST_ROWS = 0.8
_WIDE, _WIDEST = 64, 10_000
_BLOCK_BYTES = 2**22
_LONGEST_PREAMBLE = 100_000
# A cell may hold a whole document, and the size of the file bounds it.
csv.field_size_limit(2**31 - 1)


def read_delimited(text: bytes, name: str, options: Options) -> Table:
    """``text`` is UTF-8."""
    # A cell takes at least a byte, so most files are within the limit without counting their rows.
    n_lines = text.count(b"\n") if 8 * len(text) > decoded_limit() else 0
    check_cells(n_lines, 1, name)
    usual = options.usual.get("separator", " ").strip(" ")
    is_usual = usual and all(usual.encode() in line for line in islice(io.BytesIO(text), 3))
    delimiter = options.separator or (usual if is_usual else _delimiter(text))
    if delimiter == " ":
        text = _single_spaced(text)
    stream = io.BytesIO(text)
    head, ends = [], [0]
    for row in head_of(_rows(stream, delimiter, name), _preamble_length(text) + HEAD_ROWS):
        head.append(row)
        ends.append(stream.tell())
    top = read_top(head, options.header)
    check_cells(max(0, n_lines - top.start), top.width, name)
    width = next((len(row) for row in head[top.start :] if row), 0)
    grid = _read_regular(text, ends[top.start], delimiter, width)
    if grid is None:
        stream.seek(ends[top.start])
        grid = columns_of(_rows(stream, delimiter, name, top.start, top.width), name)
    return table_from_grid(name, top, grid, options).choosing(separator=delimiter)


def rows_of(text: bytes, name: str, delimiters: str) -> Iterator[list[str]]:
    """Every row's cells, for a caller that finds the header by what it knows of the contents."""
    return _rows(io.BytesIO(text), _delimiter(text, delimiters), name)


def _preamble_length(text: bytes) -> int:
    """The number of comments and blank lines at the top."""
    for count, line in enumerate(islice(io.BytesIO(text), _LONGEST_PREAMBLE)):
        if line.strip(b" \t\n,;") and not line.startswith((b"# ", b"%", b"##", b"#\n")):
            return count
    return 0


def _delimiter(text: bytes, delimiters: str = _DELIMITERS) -> str:
    """The one that makes the most of the text into numbers."""
    if declared := re.match(rb'"?sep=([\t;,| ])', text):
        return declared[1].decode()
    start = _preamble_length(text)
    head = [line for line in islice(io.BytesIO(text), start, start + HEAD_ROWS) if line.strip()]
    lines = [
        line[:_SNIFFED_BYTES].decode(errors="ignore").rstrip("\n")
        for line in head[-_SNIFFED_LINES:]
    ]

    def merit(delimiter: str) -> tuple[bool, int, int]:
        spaced = (" ".join(line.split()) if delimiter == " " else line for line in lines)
        rows = [
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in spaced
        ]
        split = [row for row in rows if sum(map(bool, row)) > 1]
        digits = sum(len(cell.strip()) for row in split for cell in row if is_number(cell))
        # A space is as likely to be part of a name, as in "slide 12", so it has to do better.
        return 2 * len(split) > len(rows), digits // (2 if delimiter == " " else 1), len(split)

    def is_even(delimiter: str) -> bool:
        counts = {line.count(delimiter.encode()) for line in head}
        return len(counts) == 1 and min(counts) > 1

    # Sentences hold spaces, commas and numbers at will, but their rows have equally many cells.
    best = max(delimiters, key=merit)
    is_prose = 2 * sum(map(bool, map(_PROSE.search, lines))) > len(lines)
    whole = [line.decode(errors="ignore") for line in head]
    for delimiter in delimiters.replace(" ", "") if is_prose or best == " " else ():
        first = _first_of_rectangle(whole, delimiter)
        # Decimal commas make equally many too, but not in a header.
        if first and (is_prose or not any(map(is_number, " ".join(first).split()))):
            return delimiter
    # Names such as 1,2,3-triol hold numbers too, but not equally many in every line.
    if best == "," and not is_even(best):
        best = next(filter(is_even, "\t;"), best)
    return best if merit(best)[0] else ","


def _first_of_rectangle(lines: list[str], delimiter: str) -> list[str]:
    """The first row, if all have equally many cells but for a title or a remark."""
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting))
        # The last row may go on in lines that are not here.
        for width, count in Counter(map(len, rows[:-1])).most_common(1):
            if width > 1 and count >= _MOST_ROWS * len(rows[:-1]):
                return next(row for row in rows if len(row) == width)
    return []


def _single_spaced(text: bytes) -> bytes:
    lines = io.BytesIO(text.replace("\u00a0".encode(), b" "))
    if b'"' in text:
        return b"\n".join(line.replace(b"\t", b" ").strip() for line in lines)
    # A comment becomes one cell, so that its words are not taken for a header.
    return b"\n".join(
        b'"# ' + line[1:].strip() + b'"'
        if line.startswith((b"# ", b"%")) and not _is_header(line)
        else b" ".join(line.split())
        for line in lines
    )


def _is_header(comment: bytes) -> bool:
    return re.match(rb"[#%] ?(bag|label)\w* ", comment, re.IGNORECASE) is not None


def _rows(
    stream: io.BytesIO, delimiter: str, name: str, skipped: int = 0, width: int = 0
) -> Iterator[list[str]]:
    """``width`` is the number of cells in the last row of one line."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in iter(stream.readline, b""):
            if len(line) > MOST_COLUMNS:
                check_columns(line.count(delimiter.encode()) + 1, name)
            taken.append(line.decode())
            yield taken[-1]

    for row in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
        if delimiter == " " and row[:1] in (["#"], ["%"]):
            row = [" ".join(row[:2]), *row[2:]]
        if len(taken) == 1:
            width = len(row) or width
            yield row
        else:
            yield from _unswallowed(row, taken, delimiter, width, f"{name}: row {skipped + 1}")
        skipped += len(taken)
        taken.clear()


def _unswallowed(
    row: list[str], lines: list[str], delimiter: str, width: int, place: str
) -> list[list[str]]:
    """A row of several lines; or those lines as rows, if only stray quotation marks joined them."""
    width = width or lines[0].count(delimiter) + 1
    apart = [_cells(line, delimiter, width) for line in lines]
    filled = [cells for cells in apart if cells]
    # In prose, a space follows a comma or a semicolon.
    whole = [c for c in filled if len(c) == width > 1 and not any(x[:1] == " " for x in c[1:])]
    is_broken = (
        _strictly([re.sub('" +(?![^\\W_])', '"', line) for line in lines], delimiter) is None
    )
    has_numbers = any(
        sum(map(is_number, line.split(delimiter))) > 1
        for cell in row
        for line in cell.split("\n")[1:]
    )
    if (is_broken or delimiter == "\t") and len(whole) == len(filled) and not has_numbers:
        return apart
    if is_broken or has_numbers or (len(whole) == len(filled) and _are_alike(whole)):
        raise DataError(
            f"{place} has a quotation mark that is not closed, or that joins it to the next "
            f"{counted(len(lines) - 1, 'line')}. Remove the mark, or quote the whole cell."
        )
    return [row]


def _cells(line: str, delimiter: str, width: int) -> list[str]:
    """One line by itself, with its quotation marks as text unless they enclose cells."""
    cells = _strictly([line], delimiter)
    return (
        cells
        if cells is not None and len(cells) in (0, width)
        else line.rstrip("\n").split(delimiter)
    )


def _strictly(lines: list[str], delimiter: str) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True), [])
    except csv.Error:
        return None


def _are_alike(rows: list[list[str]]) -> bool:
    return len({tuple(is_number(cell.strip('"')) for cell in cells) for cells in rows}) == 1


def _read_regular(text: bytes, start: int, delimiter: str, width: int) -> list[Strings] | None:
    """The columns, by Arrow's fast parser, or None if the text needs the lenient one."""
    # Arrow sets aside kilobytes for each column of each block.
    if not 0 < width <= _WIDEST or start == len(text):
        return None
    # Arrow fills an empty line with a whole row of cells, however wide.
    if width > _WIDE and text.count(b"\n", start) > len(text) // width + HEAD_ROWS:
        return None
    cuts = [start]
    while cuts[-1] < len(text):
        cuts.append(text.find(b"\n", cuts[-1] + _BLOCK_BYTES) + 1 or len(text))
    blocks, parse = list(pairwise(cuts)), partial(_parse_block, delimiter=delimiter, width=width)
    try:
        tables = dict(run_tasks(parse, text, blocks))
    except (pa.ArrowInvalid, _Irregular):
        return None
    return list(pa.concat_tables(tables[block] for block in blocks).columns)


class _Irregular(Exception):
    """Quotation marks that Arrow would misread, or would not report."""


def _parse_block(text: bytes, block: tuple[int, int], delimiter: str, width: int) -> pa.Table:
    start, stop = block
    has_quotes = text.find(b'"', start, stop) >= 0
    if has_quotes and (
        delimiter == " " or text.find(b' "', start, stop) >= 0 or text.count(b'"', start, stop) % 2
    ):
        raise _Irregular
    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)[start:stop]),
        pyarrow.csv.ReadOptions(column_names=names, block_size=stop - start, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=has_quotes
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    # Cells of several lines may come from stray quotation marks, which the other parser reports.
    if has_quotes and len(table) < text.count(b"\n", start, stop - 1) + 1:
        raise _Irregular
    return table
