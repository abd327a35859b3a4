"""The columns that options name: a table's own, several as one, or a part of a name."""

import re
from collections.abc import Sequence

from milviz.errors import DataError
from milviz.io.options import ColumnKey, Options
from milviz.io.tables.column import JOINT, Column
from milviz.io.tables.table import Table

STEM = "less its last part"
_PART = re.compile(rf"(.+) (?:parts? ([1-9][0-9]?)(?:-([1-9][0-9]?))?|{STEM})")
_BETWEEN_PARTS = re.compile(r"([-._/\\ ]+)")
_FILE_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{1,3}$")
_MOST_PARTS = 6


def bag_keys(table: Table, options: Options) -> Sequence[ColumnKey]:
    """The columns asked for. A question about the bags offers two as one, "patient / slide"."""
    if isinstance(options.bag, str) and options.bag not in table.names:
        parts = options.bag.split(JOINT)
        if set(parts) <= set(table.names):
            return parts
    return options.bag_keys


def column_for(table: Table, key: ColumnKey) -> Column:
    """A column of the table, or a new one for a key such as "file part 2" or "file parts 1-3"."""
    try:
        return table.columns[table.find(key)]
    except DataError:
        if not (match := _PART.fullmatch(str(key))):
            raise
    whole = table.columns[table.find(match[1])]
    return part_of(whole, str(key)[len(match[1]) + 1 :])


def has_column(table: Table, key: str) -> bool:
    names = {*table.names, *table.names_in_matrix}
    return key in names or all(source_of(part) in names for part in key.split(JOINT))


def source_of(key: str) -> str:
    """The name of the column that ``key`` takes a part of, or else ``key`` itself."""
    return match[1] if (match := _PART.fullmatch(key)) else key


def part_of(whole: Column, which: str) -> Column:
    """``which`` is the end of a key, such as "part 2". A name that is too short gives nothing."""
    name = f"{whole.name} {which}"
    match = _PART.fullmatch(name)
    assert match
    # The marks between the parts take every second place.
    start = 2 * int(match[2] or 1) - 2
    stop = 2 * int(match[3] or match[2]) - 1 if match[2] else -2
    cells = ["".join(each[start:stop]) if len(each) >= stop else "" for each in _pieces(whole)]
    return Column.of(name, ["", *cells], use="annotation").take(whole.codes + 1)


def beginnings(whole: Column) -> list[str]:
    """The ways to take the start of names that all have equally many parts, for ``part_of``."""
    counts = {(len(pieces) + 1) // 2 for pieces in _pieces(whole)} if whole.kind == "text" else ()
    ends = range(1, min(*counts, _MOST_PARTS)) if len(counts) == 1 else ()
    return ["part 1" if end == 1 else f"parts 1-{end}" for end in ends]


def _pieces(column: Column) -> list[list[str]]:
    return [_BETWEEN_PARTS.split(_FILE_SUFFIX.sub("", name)) for name in column.distinct]
