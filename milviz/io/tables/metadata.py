"""The columns that are no features, as metadata of the bags or of their instances."""

import re
from itertools import compress

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags.checks import text_array
from milviz.io.tables import names
from milviz.io.tables.column import Column
from milviz.io.tables.numbers import BLANKS

# Among words, "none" and "-" are likely to be values.
_MISSING_WORDS = frozenset({"?", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan"})
_CODE = re.compile(r"0[0-9]|[0-9]{16}")
# With fewer different numbers, a word among them may be one more class, as in grades 1, 2 and X.
_FEWEST_NUMBERS = 10
MOST_ODD_CELLS, _REPEATS_AN_ODD_CELL = 5, 10


def holds_numbers(column: Column) -> bool:
    """Whether its values are numbers, but for gaps and a few cells such as ">89". 007 is a code."""
    is_ranked_by_value = column.declared == "ordered" and (
        isinstance(column.cells, np.ndarray) or not getattr(column.declared, "order", ())
    )
    if column.declared not in (None, "category") and not is_ranked_by_value:
        return column.declared == "number"
    if isinstance(column.cells, np.ndarray):
        return column.cells.dtype.kind == "f" or bool((abs(column.numbers) < 2**53).all())
    is_number = np.isfinite(column.numbers)
    if not is_number.any() or any(map(_CODE.match, column.distinct)):
        return False
    if not (is_odd := no_numbers(column)).any():
        return True
    if column.kind != "numbers" or names.names_an_id(column.name):
        return False
    numbers = np.unique(column.numbers[is_number])
    is_measured = len(numbers) >= _FEWEST_NUMBERS or bool((numbers % 1).any())
    return is_measured and 2 * len(np.unique(column.codes[is_odd])) <= len(numbers)


def no_numbers(column: Column) -> Bools:
    """The cells that are neither a number nor a mark for a missing one."""
    is_odd = np.zeros(len(column), dtype=bool)
    if not isinstance(column.cells, np.ndarray) and (gaps := np.isnan(column.numbers)).any():
        is_word = np.array([not _is_gap(cell) for cell in column.distinct] + [False])
        is_odd = gaps & is_word[column.codes]
    return is_odd


def missing_words(column: Column) -> Bools:
    """Which of its distinct words stand for no value. One that the file declares is a value."""
    declared = column.distinct if column.is_literal else getattr(column.declared, "order", ())
    marks = _MISSING_WORDS - set(declared)
    return np.array([word in marks for word in column.distinct], dtype=bool)


def levels_of(column: Column) -> list[str]:
    """Its distinct words that are values, sorted."""
    return sorted(compress(column.distinct, ~missing_words(column)))


def coded(column: Column, as_words: bool) -> Floats:
    """Its numbers, or its words' positions in ``distinct``, with NaN where there is no value."""
    if not as_words:
        return column.numbers
    places = np.where(missing_words(column), np.nan, np.arange(len(column.distinct)))
    return np.append(places, np.nan)[column.codes]


def decoded(column: Column, as_words: bool, values: Floats) -> AnyArray:
    """What some of the ``coded`` values stand for."""
    if as_words:
        return text_array(column.distinct, np.nan_to_num(values, nan=-1).astype(np.int64))
    is_whole = ((np.floor(values) == values) & (abs(values) < 2**53)).all()
    return values.astype(np.int64) if is_whole else values


def of_each_bag(values: Floats, bag: Column) -> Floats | None:
    """Each bag's value, which any of its rows may give. None if values vary within bags.

    A few odd cells, such as one "leeds" among "Leeds", are outvoted by the rest of their bag.
    """
    lowest, highest = np.full((2, len(bag.distinct) + 1), np.nan)
    np.fmin.at(lowest, bag.codes, values)
    np.fmax.at(highest, bag.codes, values)
    each, mixed = lowest[:-1], np.flatnonzero(lowest[:-1] < highest[:-1])
    if len(mixed) > min(MOST_ODD_CELLS, max(1, len(each) // 10)):
        return None
    for at in mixed:
        found, counts = np.unique(
            values[(bag.codes == at) & (values == values)], return_counts=True
        )
        each[at] = max(found[counts == counts.max()], key=lambda one: (values == one).sum())
    n_odd = outvoted(values, each, bag).sum()
    is_few = n_odd <= MOST_ODD_CELLS and _REPEATS_AN_ODD_CELL * n_odd <= repeats_of(each, bag)
    return each if is_few else None


def outvoted(values: Floats, each: Floats, bag: Column) -> Bools:
    """The rows whose value is not their bag's."""
    expected = np.append(each, np.nan)[bag.codes]
    return np.asarray((values < expected) | (values > expected))


def repeats_of(each: Floats, bag: Column) -> int:
    """How often a bag repeats its value, apart from the commonest value, such as a gene's 0."""
    is_filled, repeats = ~np.isnan(each), np.bincount(bag.codes + 1)[1:] - 1
    totals = np.bincount(np.unique(each[is_filled], return_inverse=True)[1], repeats[is_filled])
    return int(totals.sum() - totals.max(initial=0))


def bag_values(column: Column, bag: Column) -> AnyArray | None:
    """The column's value for each bag, or None if it describes instances."""
    as_words = not holds_numbers(column)
    each = of_each_bag(coded(column, as_words), bag)
    return None if each is None else decoded(column, as_words, each)


def _is_gap(cell: str) -> bool:
    """Whether it stands for no number, as NA and a spreadsheet's #DIV/0! do."""
    return cell.casefold() in BLANKS or (cell.startswith("#") and cell.endswith(("!", "?")))
