"""Weka's ARFF: relational, with a bag a line, or flat, with an instance a line."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from milviz.errors import DataError
from milviz.io.formats.arff_syntax import Attribute, parse_row, read_header, with_continuations
from milviz.io.options import Options
from milviz.io.tables import patterns
from milviz.io.tables.column import Column, as_id, tidy
from milviz.io.tables.grid import columns_of
from milviz.io.tables.names import names_a_label, names_a_role, names_an_id, rank_as
from milviz.io.tables.numbers import is_number
from milviz.io.tables.table import Table, numbered_rows
from milviz.runtime.limits import Budget
from milviz.runtime.wording import listed, shortened


def is_arff(text: bytes) -> bool:
    pattern = rb"(?:\s*+%[^\n]*+\n)*+\s*+@(relation|attribute)"
    return re.match(pattern, text, re.IGNORECASE) is not None


def read_arff(text: bytes, name: str, options: Options) -> Table:
    stripped = enumerate((line.strip() for line in text.decode().split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = read_header(lines, name)
    numbers: list[int] = []

    def rows() -> Iterator[list[str]]:
        for number, line in lines:
            numbers.append(number)
            whole = with_continuations(line, lines)
            yield parse_row(whole, attributes, f"{name}, line {number}")

    columns = _columns(attributes, rows(), name)
    # The first attribute holds ids, and one that is not declared changes nothing.
    for attribute, column in zip(attributes[1:], columns[1:], strict=True):
        _check_declared(attribute, column, numbers, name)
    if any(attribute.kind == "relational" for attribute in attributes):
        return _relational(name, attributes, columns, numbers)
    return _flat(name, attributes, columns, numbers)


def _columns(attributes: list[Attribute], rows: Iterator[list[str]], name: str) -> list[Column]:
    grid = columns_of(rows, name)
    if not grid:
        raise DataError(f"{name} has no rows of data.")
    columns = [Column(each.name, cells) for each, cells in zip(attributes, grid, strict=True)]
    return list(map(_typed, attributes, columns))


def _typed(attribute: Attribute, column: Column) -> Column:
    if attribute.values:
        return replace(column, declared="category", is_literal=True)
    # Converters declare a class of 0 and 1 numeric, and it is a class all the same.
    is_quantity = attribute.is_numeric and not column.is_binary
    return replace(column, declared="number") if is_quantity else column


def _check_declared(attribute: Attribute, column: Column, numbers: list[int], name: str) -> None:
    declared = {as_id(tidy(value).casefold()) for value in attribute.values}
    for code, value in enumerate(column.distinct if declared else ()):
        if as_id(value.casefold()) not in declared:
            raise DataError(
                f"{name}, line {numbers[int((column.codes == code).argmax())]}: {shortened(value)} "
                f"is not declared for {attribute.name}, which has {listed(attribute.values)}."
            )


def _relational(
    name: str, attributes: list[Attribute], outer: list[Column], numbers: list[int]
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
                yield parse_row(line, inner, f"{name}, line {number}, instance {count}")

    notes: list[str] = []
    features = _encoded(inner, _columns(inner, instances(), name), name, notes)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    rest = [column for column in outer if column is not outer[at]]
    # Weka has the ids first, but a file may have none, or its class there.
    has_ids = at > 0 and not _is_class(rest[0], is_alone=len(rest) == 1)
    ids = rest.pop(0) if has_ids else Column("bag number", np.arange(1, len(sizes) + 1))
    if len(ids.distinct) < len(sizes):
        # Each line is a bag, whatever it is called.
        titles = [f"{ids.cell(row)} (line {number})" for row, number in enumerate(numbers)]
        ids = Column.of(ids.name, titles)
        notes.append("Some bags share an id, so the line numbers were added to the ids.")
    described = [replace(column, use="annotation").take(owners) for column in rest]
    declared = {"bag": 0, "label": 1} if len(rest) == 1 else {"bag": 0}
    columns = [ids.take(owners), *described, *features]
    table = Table(name, columns, declared=declared, notes=notes, declares_features=True)
    return table.in_blocks([f"the bag on line {number}" for number in numbers], sizes)


def _is_class(column: Column, *, is_alone: bool) -> bool:
    return names_a_label(column.name) or (is_alone and 2 * len(column.distinct) <= len(column))


def _flat(
    name: str, attributes: list[Attribute], columns: list[Column], numbers: list[int]
) -> Table:
    numeric = [at for at, attribute in enumerate(attributes) if attribute.is_numeric]
    start, end = min([2, *numeric]), max(numeric, default=0) + 1
    if start == 2 and attributes[1].values and _is_a_feature(columns[1], columns[0]):
        start = 1
    while end < len(columns) - 1 and not (
        numeric and patterns.determines(columns[0], columns[end])
    ):
        end += 1
    end = max(start, end)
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


def _is_a_feature(second: Column, first: Column) -> bool:
    """Whether the second attribute has too few values to name the instances or the bags."""
    is_ids = 2 * len(second.distinct) > len(second) or len(second.distinct) >= len(first.distinct)
    return not is_ids and not names_an_id(second.name)


def _encoded(
    attributes: list[Attribute], columns: list[Column], name: str, notes: list[str]
) -> list[Column]:
    """The columns, with a 0/1 feature for each value of a nominal attribute, unless it is one."""
    encoded, expanded, budget = [], [], Budget(name)
    for attribute, column in zip(attributes, columns, strict=True):
        if not attribute.values or names_a_role(column.name) or names_a_label(column.name):
            encoded.append(column)
            continue
        if len(attribute.values) <= 2 and all(map(is_number, attribute.values)):
            encoded.append(replace(column, declared=None))
            continue
        budget.spend(8 * len(column) * len(attribute.values))
        expanded.append(attribute.name)
        positions = {tidy(value): at for at, value in enumerate(attribute.values)}
        alike = {as_id(value.casefold()): at for value, at in positions.items()}
        found = [
            positions.get(text, alike.get(as_id(text.casefold()), -1)) for text in column.distinct
        ]
        codes = np.array([*found, -1])[column.codes]
        encoded += [
            Column(f"{column.name}={value}", np.where(codes < 0, np.nan, codes == at), "feature")
            for value, at in positions.items()
        ]
    if expanded:
        notes.append(f"Made a 0/1 feature of each value of {listed(expanded)}.")
    return encoded
