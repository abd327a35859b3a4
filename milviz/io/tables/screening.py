"""Keeping ids, counters, clocks, bags' descriptions and copies of the label out of the features."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.errors import DataError
from milviz.io.schema import Dropped, Kept
from milviz.io.tables import names, patterns
from milviz.io.tables.column import Column, parse_together
from milviz.io.tables.metadata import MOST_ODD_CELLS, of_each_bag, repeats_of
from milviz.io.tables.table import Table

# In fewer rows than this, a measurement may well repeat, or run 1, 2, 3, by chance.
_ROWS_TO_BE_SURE = 12
# Sorted by a count, so many rows would have two alike. Row numbers with gaps have none.
_ROWS_WITHOUT_A_TIE = 100
# In a wider table, the columns this far from both ends are looked at together, not one by one.
_MARGIN = 250
_MOST_TEXT_COLUMNS = 2000
_PROBES, _BLOCK_CELLS = (2**8, 2**12, 2**16), 2**20
_DIGITS = re.compile("[0-9]+")


def inner_features(table: Table) -> set[Column]:
    """The numbers in the middle of a very wide table, unless their names say otherwise."""
    middle = table.columns[_MARGIN:-_MARGIN]
    inner = [column for column in middle if column.use == "unknown" and not column.declared]
    parse_together(inner)
    numeric = [c for c in inner if not np.isnan(np.fmax.reduce(c.numbers_in(slice(None))))]
    if (count := len(inner) - len(numeric)) > _MOST_TEXT_COLUMNS:
        raise DataError(
            f"{table.name} has {count:,} columns or more with no numbers, and the limit is "
            f"{_MOST_TEXT_COLUMNS:,}. Features must be numbers."
        )
    return {column for column in numeric if not names.says_something(column.name)}


def why_no_feature(table: Table, column: Column, bag: Column) -> Kept | Dropped | None:
    """The reason to leave out a column that has no role, if its name or its type gives one."""
    name = column.name
    if column.use == "feature":
        return None
    if column.kind == "empty":
        return "empty"
    if column.use != "unknown" or names.names_metadata(name):
        return "counter" if names.names_row_numbers(name) and column.is_whole else "describes"
    if column.kind == "text":
        return "describes" if column.declared else None if is_spoilt_feature(column) else "text"
    if table.has_header and names.names_a_position(name):
        return "position"
    if table.has_header and column.is_whole and not names.names_a_feature(name):
        if names.names_row_numbers(name) and len(column.distinct) == len(column):
            return "counter"
        if names.names_a_label(name):
            return "label"
        if names.names_a_split(name):
            return "split"
        if names.names_an_id(name) or names.names_a_thing(name):
            return "id"
    return "counter" if numbers_the_rows(table, column, bag) else None


def is_spoilt_feature(column: Column) -> bool:
    """Whether it is a feature, by its name or some measurements, although most cells are text."""
    if column.declared:
        return False
    numbers = column.numbers[np.isfinite(column.numbers)]
    return bool(
        len(numbers)
        and (names.names_a_feature(column.name) or 20 * np.count_nonzero(numbers % 1) > len(column))
    )


def numbers_the_rows(table: Table, column: Column, bag: Column) -> bool:
    is_first, is_long = column is table.columns[0], len(column) >= _ROWS_TO_BE_SURE
    if ((is_first and is_long) or len(column) >= _ROWS_WITHOUT_A_TIE) and patterns.rises(column):
        return True
    return (is_first or is_long) and patterns.counts_rows(column, bag)


def label_copies(features: Sequence[Column], classes: Ints) -> list[Column]:
    """The features that have one value for each class. ``classes`` is by row, and -1 for none."""

    def follow_classes(values: Floats) -> Bools:
        rows = np.flatnonzero(classes[: len(values)] >= 0)
        _, firsts, places = np.unique(classes[rows], return_index=True, return_inverse=True)
        examples = values[rows[firsts]]
        are_distinct = (np.diff(np.sort(examples, axis=0), axis=0) > 0).all(axis=0)
        return np.asarray(are_distinct & (values[rows] == examples[places]).all(axis=0))

    return _sifted(features, follow_classes)


def bag_descriptions(features: Sequence[Column], bag: Column) -> list[Column]:
    """The features that differ between bags, but not within them.

    One such as age tells no instances apart, and one such as pIC50 is the answer.
    """

    def are_steady(values: Floats) -> Bools:
        steps = _steps_within_bags(values, bag)
        is_flat = len(values) == len(bag) and ~(np.fmin.reduce(values) < np.fmax.reduce(values))
        return np.asarray(((abs(steps) > 0).sum(axis=0) <= 2 * MOST_ODD_CELLS) & ~np.array(is_flat))

    if len(bag) - len(bag.distinct) < min(len(bag.distinct) / 2, _ROWS_TO_BE_SURE):
        return []
    stems = Counter(_DIGITS.sub("0", column.name) for column in features)
    # A small count repeats about one time in four, so a wider table needs more evidence.
    by_chance = int(math.log(max(len(features), 4), 4))
    found, surely = [], []
    for column in _sifted(features, are_steady):
        each = of_each_bag(column.numbers_in(slice(None)), bag)
        repeats = 0 if each is None else repeats_of(each, bag)
        is_named = stems[_DIGITS.sub("0", column.name)] == 1 and not names.is_numbered(column.name)
        if repeats >= (by_chance if is_named else _ROWS_TO_BE_SURE):
            found.append(column)
            surely += [column] if is_named and repeats >= _ROWS_TO_BE_SURE else []
    return found if len(found) < len(features) else surely


def rising(features: Sequence[Column], bag: Column, fewest: int) -> list[Column]:
    """The features that rise in most of at least ``fewest`` steps, and fall only by a slip."""
    slips = min(MOST_ODD_CELLS, len(bag) // 100)

    def only_rise(values: Floats) -> Bools:
        steps = _steps_within_bags(values, bag)
        least = max(fewest, len(steps) / 2) if len(values) == len(bag) else 0
        return np.asarray(((steps < 0).sum(axis=0) <= slips) & ((steps > 0).sum(axis=0) >= least))

    return _sifted(features, only_rise)


def counters(features: Sequence[Column], bag: Column) -> list[Column]:
    """The features that run 1, 2, 3, 1, 2, 3 or 1, 1, 2, 2, 3, 3 within each bag."""

    def count(values: Floats) -> Bools:
        steps = _steps_within_bags(values, bag)
        in_rounds = ((steps == 1) | (steps < -1)).all(axis=0)
        in_blocks = ((steps == 1) | (steps == 0)).all(axis=0)
        least = 2 * _ROWS_TO_BE_SURE if len(values) == len(bag) else 0
        return np.asarray((in_rounds | in_blocks) & ((steps == 1).sum(axis=0) >= least))

    found = _sifted(features, count)
    return [each for each in found if each.numbers.min() in (0, 1) and not each.is_binary]


def _steps_within_bags(values: Floats, bag: Column) -> Floats:
    """From each of a table's first rows to the next row of the same bag."""
    order = np.argsort(bag.codes[: len(values)], kind="stable")
    return np.asarray(np.diff(values[order], axis=0)[np.diff(bag.codes[order]) == 0])


def _sifted(features: Sequence[Column], test: Callable[[Floats], Bools]) -> list[Column]:
    """The features that pass a test of ever more of their rows. The first few rule most out."""
    n_rows = len(features[0]) if features else 0
    for height in (*(probe for probe in _PROBES if probe < n_rows), n_rows):
        width, passed = max(1, _BLOCK_CELLS // max(height, 1)), []
        for start in range(0, len(features), width):
            block = features[start : start + width]
            with np.errstate(all="ignore"):
                verdicts = test(np.array([each.numbers_in(slice(height)) for each in block]).T)
            passed += [block[at] for at in np.flatnonzero(verdicts).tolist()]
        features = passed
    return list(features)
