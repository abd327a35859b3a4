"""What a column's values say about its role."""

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.io.tables.column import Column

_PROBE = 500


def is_constant_within(values: AnyArray, codes: Ints) -> bool:
    """Whether rows with the same code have the same value."""
    # Most columns fail within the first rows, and a table may have very many.
    for rows in (slice(_PROBE), slice(None)):
        seen = np.zeros(codes[rows].max() + 2, dtype=values.dtype)
        seen[codes[rows]] = values[rows]
        if (seen[codes[rows]] != values[rows]).any():
            return False
    return True


def determines(fine: Column, coarse: Column) -> bool:
    """Whether each value of ``fine`` goes with one value of ``coarse``, empty cells apart."""
    if len(coarse.distinct) > len(fine.distinct):
        return False
    if not coarse.distinct or min(coarse.codes.min(), fine.codes.min()) >= 0:
        return is_constant_within(coarse.codes, fine.codes)
    filled = (coarse.codes >= 0) & (fine.codes >= 0)
    return bool(filled.any()) and is_constant_within(coarse.codes[filled], fine.codes[filled])


def is_steady(column: Column, bag: Column) -> bool:
    """Whether it has one value in each bag, or in all but a few that are then faults to report."""
    lowest, highest = range_in_bags(column.codes, bag.codes, len(bag.distinct))
    return bool((lowest != highest).sum() <= max(len(bag.distinct) > 2, len(bag.distinct) // 10))


def could_label(column: Column, bag: Column) -> bool:
    """Whether it labels the bags, or else their instances and leaves some bags without a 1."""
    if is_steady(column, bag):
        return True
    return column.is_binary and not np.bincount(bag.codes + 1, column.numbers == 1)[1:].all()


def range_in_bags(codes: Ints, bags: Ints, n_bags: int) -> tuple[Ints, Ints]:
    """The lowest and the highest code in each bag, of those that are not -1; else -1."""
    if bags.min(initial=0) < 0:
        codes, bags = codes[bags >= 0], bags[bags >= 0]
    highest = np.full(n_bags, -1)
    highest[bags] = codes
    if np.array_equal(highest[bags], codes):
        return highest, highest
    np.maximum.at(highest, bags, codes)
    lowest = highest.copy()
    np.minimum.at(lowest, bags, np.where(codes < 0, highest[bags], codes))
    return lowest, highest


def are_equivalent(one: Column, other: Column) -> bool:
    return len(one.distinct) == len(other.distinct) and determines(one, other)


def repeats(column: Column) -> bool:
    """Whether it could name bags: there are several, and some have several rows."""
    return 1 < len(column.distinct) < (column.codes >= 0).sum()


def is_in_runs(column: Column) -> bool:
    """Whether the rows with each value are adjacent."""
    codes = column.codes[column.codes >= 0]
    return bool((np.diff(codes) >= 0).all())


def is_nearly_constant(column: Column) -> bool:
    return bool(np.bincount(column.codes + 1).max() > 0.9 * len(column))


def counts_rows(column: Column, bag: Column) -> bool:
    """Whether it numbers the rows from 0 or 1, through the table or in each bag, in any order."""
    if len(column) < 3 or not column.is_whole or not np.isfinite(column.numbers).all():
        return False
    start = column.numbers.min()
    if start not in (0, 1) or not start < column.numbers.max() < start + len(column):
        return False
    counts = (column.numbers - start).astype(np.int64)
    sizes = np.bincount(bag.codes + 1)
    within_bags = counts + (np.cumsum(sizes) - sizes)[bag.codes + 1]
    return any(
        places.max() < len(column) and np.bincount(places).max() == 1
        for places in (counts, within_bags)
    )


def rises(column: Column) -> bool:
    """Whether its whole numbers rise from each row to the next, as row numbers with gaps do."""
    parts = (column.numbers_in(rows) for rows in (slice(_PROBE), slice(None)))
    return column.is_whole and all((np.diff(np.nan_to_num(part)) > 0).all() for part in parts)


def explains_labels(column: Column, bag: Column, label: Column) -> bool:
    """Whether it could label the instances: just the positive bags hold a 1."""
    if not column.is_binary or len(label.distinct) != 2 or determines(bag, column):
        return False
    holds_one = np.bincount(bag.codes + 1, column.numbers == 1)[bag.codes + 1] > 0
    if label.is_binary:
        return bool((holds_one == (label.numbers == 1))[label.codes >= 0].all())
    labelled = label.codes >= 0
    return not holds_one.all() and is_constant_within(holds_one[labelled], label.codes[labelled])
