"""Weka's ARFF: relational, with a bag a line, or flat, with an instance a line.

SciPy's reader knows neither string attributes, weights nor sparse rows, and the field's files have
all three.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from milviz.datasets.limits import Budget
from milviz.datasets.options import Options
from milviz.datasets.tables import patterns
from milviz.datasets.tables.column import Column, tidy
from milviz.datasets.tables.grid import columns_of
from milviz.datasets.tables.names import names_a_role, rank_as
from milviz.datasets.tables.numbers import is_number
from milviz.datasets.tables.table import Table, numbered_rows, rows_within
from milviz.datasets.wording import listed, shortened
from milviz.errors import DataError

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+(,|$)", re.DOTALL)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_WEIGHT = re.compile(r",\s*\{[0-9.eE+-]+\}$")
_SPARSE_CELL = re.compile(rf"([0-9]{{1,9}})\s+({_QUOTED}|[^,\s]+)")
_ESCAPES = {"n": "\n", "r": "", "t": "\t"}

Lines = Iterator[tuple[int, str]]


@dataclass
class _Attribute:
    name: str
    kind: str
    values: list[str] = field(default_factory=list)
    inner: list["_Attribute"] = field(default_factory=list)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("numeric", "real", "integer")


def is_arff(text: bytes) -> bool:
    pattern = rb"(?:\s*+%[^\n]*+\n)*+\s*+@(relation|attribute)"
    return re.match(pattern, text, re.IGNORECASE) is not None


def read_arff(text: bytes, name: str, options: Options) -> Table:
    stripped = enumerate((line.strip() for line in text.decode().split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _read_header(lines, name)
    numbers: list[int] = []

    def rows() -> Iterator[list[str]]:
        for number, line in lines:
            numbers.append(number)
            whole = _with_continuations(line, lines)
            yield _row(whole, attributes, f"{name}, line {number}")

    columns = _columns(attributes, rows(), name)
    if any(attribute.kind == "relational" for attribute in attributes):
        return _relational(name, attributes, columns, numbers)
    return _flat(name, attributes, columns, numbers)


def _read_header(lines: Lines, name: str) -> list[_Attribute]:
    outer: list[_Attribute] = []
    current = outer
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data" and outer:
            return outer
        if keyword == "@end":
            current = outer
        elif match := _ATTRIBUTE.match(line):
            title, kind = tidy(_unquoted(match[1])), match[2]
            if kind.startswith("{"):
                while "}" not in kind and (more := next(lines, None)):
                    kind += more[1]
                values = _cells(kind[1:].rpartition("}")[0], f"{name}, line {number}")
                current.append(_Attribute(title, "nominal", values))
            else:
                current.append(_Attribute(title, kind.split()[0].lower()))
                if current[-1].kind == "relational":
                    current = current[-1].inner
        elif keyword != "@relation":
            raise DataError(f"{name}, line {number}: expected @attribute, not {shortened(line)}.")
    raise DataError(f"{name} has no @data line.")


def _with_continuations(line: str, lines: Lines) -> str:
    """Some writers put real line breaks, not ``\\n``, between a bag's instances."""
    quote = re.search(r"""(?:^|,)\s*+(['"])""", line)
    if quote is None:
        return line
    parts, mark = [line], quote[1]
    count = line.count(mark) - line.count(f"\\{mark}")
    if count % 2 and re.search(r"[0-9?],?(\\n)?$", line) and line.rfind(mark) < line.rfind(","):
        for _, more in lines:
            parts.append(more)
            if mark in more:
                break
    return "\n".join(parts)


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])


def _cells(line: str, place: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [cell.strip() for cell in line.split(",")] if "," in line else line.split()
    cells, position = [], 0
    while match := _CELL.match(line, position):
        cells.append(_unquoted(match[1]))
        if not match[2]:
            return cells
        position = match.end()
    raise DataError(f"{place}: a quoted value is not followed by a comma.")


def _row(line: str, attributes: list[_Attribute], place: str) -> list[str]:
    if line.endswith("}"):
        line = _WEIGHT.sub("", line)
    if line.startswith("{") and line.endswith("}"):
        cells = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
        for index, value in _SPARSE_CELL.findall(line[1:-1]):
            if int(index) >= len(cells):
                raise DataError(f"{place}: there is no attribute number {index}.")
            cells[int(index)] = _unquoted(value)
        return cells
    cells = _cells(line, place)
    while len(cells) > len(attributes) and not cells[-1]:
        cells.pop()
    if len(cells) != len(attributes):
        raise DataError(f"{place}: {len(cells)} values for {len(attributes)} attributes.")
    return cells


def _columns(attributes: list[_Attribute], rows: Iterator[list[str]], name: str) -> list[Column]:
    grid = columns_of(rows, name)
    if not grid:
        raise DataError(f"{name} has no rows of data.")
    nothing = pa.scalar("", pa.large_string())
    return [
        Column(attribute.name, pc.if_else(pc.equal(cells, "?"), nothing, cells))
        for attribute, cells in zip(attributes, grid, strict=True)
    ]


def _relational(
    name: str, attributes: list[_Attribute], outer: list[Column], numbers: list[int]
) -> Table:
    at, *others = (at for at, each in enumerate(attributes) if each.kind == "relational")
    inner = attributes[at].inner
    if others or not inner:
        raise DataError(f"{name} must have one relational attribute, with the features in it.")
    sizes: list[int] = []

    def instances() -> Iterator[list[str]]:
        for number, bag in zip(numbers, outer[at].cells.to_pylist(), strict=True):
            lines = [line.strip() for line in bag.split("\n") if line.strip()]
            if not lines:
                raise DataError(f"{name}, line {number}: the bag has no instances.")
            sizes.append(len(lines))
            for count, line in enumerate(lines, 1):
                yield _row(line, inner, f"{name}, line {number}, instance {count}")

    notes: list[str] = []
    features = _encoded(inner, _columns(inner, instances(), name), name, notes)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    ids = outer[0] if at > 0 else Column("bag number", np.arange(1, len(sizes) + 1))
    if len(ids.distinct) < len(sizes):
        # Each line is a bag, whatever it is called.
        titles = [f"{ids.cell(row)} (line {number})" for row, number in enumerate(numbers)]
        ids = Column.of(ids.name, titles)
        notes.append("Some bags share an id, so the line numbers were added to the ids.")
    rest = [(attributes[i], outer[i]) for i in range(1, len(outer)) if i != at]
    described = [
        replace(column, use="unknown" if each.is_numeric else "annotation").take(owners)
        for each, column in rest
    ]
    declared = {"bag": 0, "label": 1} if len(rest) == 1 else {"bag": 0}
    place = rows_within([f"the bag on line {number}" for number in numbers], sizes)
    columns = [ids.take(owners), *described, *features]
    return Table(name, columns, declared=declared, place=place, notes=notes)


def _flat(
    name: str, attributes: list[_Attribute], columns: list[Column], numbers: list[int]
) -> Table:
    numeric = [at for at, attribute in enumerate(attributes) if attribute.is_numeric]
    start, end = min([2, *numeric]), max(numeric, default=len(columns) - 2) + 1
    notes: list[str] = []
    # Weka has the ids first and the classes last, so nominal attributes between are features.
    middle = _encoded(attributes[start:end], columns[start:end], name, notes)
    last = [
        replace(column, use="annotation") if patterns.determines(columns[0], column) else column
        for column in columns[end:]
    ]
    columns = [*columns[:start], *middle, *last]
    declared = {}
    if len(last) == 1 and all(rank_as("label", column.name) is None for column in columns):
        declared["label"] = len(columns) - 1
    if start and not any(rank_as("bag", column.name) == 0 for column in columns):
        has_repeats = patterns.repeats(columns[0]) and rank_as("label", columns[0].name) is None
        declared |= {"bag": 0} if has_repeats and not names_a_role(columns[0].name) else {}
    return Table(
        name, columns, declared=declared, place=numbered_rows(numbers, "line"), notes=notes
    )


def _encoded(
    attributes: list[_Attribute], columns: list[Column], name: str, notes: list[str]
) -> list[Column]:
    """The columns, with each nominal attribute of words as one 0/1 feature a value."""
    encoded, expanded, budget = [], [], Budget(name)
    for attribute, column in zip(attributes, columns, strict=True):
        if all(map(is_number, attribute.values)) or names_a_role(attribute.name):
            encoded.append(column)
            continue
        budget.spend(8 * len(column) * len(attribute.values))
        expanded.append(attribute.name)
        positions = {tidy(value): at for at, value in enumerate(attribute.values)}
        codes = np.array([positions.get(text, -1) for text in column.distinct] + [-1])[column.codes]
        encoded += [
            Column(f"{column.name}={value}", np.where(codes < 0, np.nan, codes == at), "feature")
            for value, at in positions.items()
        ]
    if expanded:
        notes.append(f"Made a 0/1 feature of each value of {listed(expanded)}.")
    return encoded
