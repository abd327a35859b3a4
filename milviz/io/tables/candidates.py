"""The columns that could be the bag or the label. One is a guess, and several are a question."""

import numpy as np

from milviz.bags.outputs import names_a_model_output
from milviz.io.tables import names, patterns
from milviz.io.tables.column import Column, combined
from milviz.io.tables.keys import STEM, part_of
from milviz.io.tables.labelling import classes_of
from milviz.io.tables.metadata import bag_values
from milviz.io.tables.screening import bag_descriptions
from milviz.io.tables.table import Table

_FEW_CLASSES, _MOST_CLASSES = 10, 100
# Ids and labels stand before or after the features, so in a wide table only these are looked at.
_LEADING, _TRAILING = 4, 3
_NARROW = 40
_PURE_BAGS_A_SLIP = 5
_NO_LABELS = (
    names_a_model_output,
    names.names_an_id,
    names.names_a_split,
    names.names_people,
)


def named_for(role: str, columns: list[Column], *, every_rank: bool = False) -> list[Column]:
    """The columns whose names fit ``role`` best, of those whose values allow it."""
    ranks = {column: names.rank_as(role, column.name) for column in columns}
    fitting = {
        column: rank
        for column, rank in ranks.items()
        if rank is not None and _can_be(role, column, rank)
    }
    best = min(fitting.values(), default=0)
    return [column for column, rank in fitting.items() if every_rank or rank == best]


def _can_be(role: str, column: Column, rank: int) -> bool:
    if role in ("x", "y"):
        return column.kind == "numbers"
    if role == "bag":
        return rank == 0 or (column.is_discrete and patterns.repeats(column))
    if role == "label":
        return rank < 2 or column.is_discrete
    return column.is_discrete


def for_bag(table: Table, free: list[Column], label: Column | None) -> tuple[list[Column], bool]:
    """The candidates, and whether it was their names that made them so."""
    named = named_for("bag", free)
    if named and names.rank_as("bag", named[0].name) != 2:
        return _first_of_equivalents(named), True
    labels = [label] if label else named_for("label", free)
    pool = [
        column
        for column in _plausible(table, free)
        if column not in labels and patterns.repeats(column)
    ]
    likely = [column for column in pool if _holds_bags_together(column, pool + labels)]
    finest = _first_of_equivalents(
        [column for column in likely if not any(_is_finer(other, column) for other in likely)]
    )
    # A patient is the bag, unless some column divides the patients further.
    if named and not any(_is_finer(column, named[0]) for column in finest):
        return _first_of_equivalents(named), True
    if not finest:
        return _stems(free, labels) or [column for column in pool if not column.is_binary], False
    if len(finest) > 1:
        # Counts and codes can fix each other by chance, but come in runs only if nearly constant.
        in_runs = [
            c for c in finest if patterns.is_in_runs(c) and not patterns.is_nearly_constant(c)
        ]
        return [column for column in finest if _looks_like_ids(column)] or in_runs or finest, False
    # A coarser column is the label, unless there is one already: then it is a rival.
    rivals = [
        column
        for column in likely
        if labels
        and _is_finer(finest[0], column)
        and _looks_like_ids(column)
        and len(column.distinct) > len(labels[0].distinct)
        and names.rank_as("group", column.name) is None
    ]
    return finest + rivals, False


def rivals_of(bag: Column, table: Table, free: list[Column], label: Column | None) -> list[Column]:
    """The ids that hold rows together, where the column that is merely called a bag does not."""
    if names.rank_as("bag", bag.name) == 0 or patterns.is_in_runs(bag):
        return []
    pool = [c for c in (*_plausible(table, free), *filter(None, [label])) if patterns.repeats(c)]
    if _holds_bags_together(bag, pool):
        return []
    ids = [c for c in pool if c not in (bag, label) and _looks_like_ids(c) and len(c.distinct) > 2]
    return _first_of_equivalents([c for c in ids if _holds_bags_together(c, pool)])


def _stems(free: list[Column], labels: list[Column]) -> list[Column]:
    """Of rows called folk.007.0.wav and folk.007.1.wav, the bag is folk.007."""
    own_names = [c for c in free if c.kind == "text" and len(c.distinct) == len(c)]
    return [
        stem
        for stem in (part_of(column, STEM) for column in own_names[:_LEADING])
        if stem.codes.min() >= 0
        and 1.5 <= len(stem) / len(stem.distinct) < len(stem)
        and (_is_finer(stem, labels[0]) if labels else patterns.is_in_runs(stem))
    ]


def fixing(label: Column, free: list[Column]) -> list[Column]:
    """The columns of ids that would make bags with one label each."""
    ids = [c for c in free if names.names_a_thing(c.name) or names.names_an_id(c.name)]
    ids += [c for c in free if c not in ids and c.kind == "text" and patterns.is_in_runs(c)]
    return [c for c in ids if c.is_discrete and patterns.repeats(c) and _is_finer(c, label)]


def parents_of(bag: Column, free: list[Column], label: Column | None) -> list[Column]:
    """The columns within which the bags may be numbered, as slides are within patients."""
    labels = [label] if label else named_for("label", free)
    mixed = [each for each in labels if not patterns.determines(bag, each)]
    parents = []
    for column in free:
        is_person = names.names_people(column.name)
        if not (is_person or (mixed and _looks_like_ids(column))) or column in labels:
            continue
        if not column.is_discrete or patterns.determines(column, bag):
            continue
        both = combined([column, bag])
        # An id that stands under two patients just here and there is a fault to report.
        if 1.5 * len(bag.distinct) <= len(both.distinct) <= len(bag) / 1.5 and (
            is_person
            or any(
                patterns.determines(both, each) and not patterns.are_equivalent(column, each)
                for each in mixed
            )
        ):
            parents.append(column)
    return parents


def for_label(table: Table, free: list[Column], bag: Column) -> list[Column]:
    """Columns with a few values that never vary within a bag, or else a lone 0/1 column."""
    annotations = [column for column in free if column.use == "annotation"]
    if table.has_header:
        free = [c for c in free if not any(test(c.name) for test in _NO_LABELS)]
    pool = [column for column in _plausible(table, free) if len(column.distinct) > 1]
    # Where every bag is one row, any column is constant within bags.
    has_evidence = len(bag) > len(bag.distinct)
    constant = [
        column
        for column in pool
        if (has_evidence or column in annotations or not table.has_header)
        and len(column.distinct) <= _most_classes(column, len(bag.distinct))
        and (
            bag_values(column, bag) is not None
            if table.has_header
            else patterns.determines(bag, column)
        )
    ]
    if table.has_header:
        # "y" is the label if it behaves like one, but "f7" is a feature however it behaves.
        named = (c for c in constant if c.name.lower() == "y" or not names.names_a_feature(c.name))
        return [column for column in named if not _is_quantity(column, len(bag.distinct))]
    at_ends = _at_the_ends(table, bag)
    if constant:
        return [column for column in constant if column in at_ends] or constant
    two_valued = [c for c in pool if c.is_binary or (c.kind == "text" and len(c.distinct) == 2)]
    return two_valued if at_ends & set(two_valued) else []


def is_sure_label(table: Table, column: Column, free: list[Column], bag: Column) -> bool:
    """Whether the only candidate is the label, as it is all that the table says about its bags."""
    if not table.has_header or column.name.lower() == "y" or column.name == "folder 1":
        return True
    # Words beside the measurements may as well be a stain or a side, and numbers a batch.
    is_marked = (
        column.use == "annotation" or column.is_binary or names.is_only_numbered(column.name)
    )
    if not is_marked and not names.names_an_outcome(column.name):
        return False
    others = [c for c in free if c.use != "metadata" and not any(t(c.name) for t in _NO_LABELS)]
    measured = [c for c in others if c.use == "unknown" and c.kind == "numbers"]
    rest = set(others) - set(measured)
    facts = [
        each
        for each in rest
        if 1 < len(each.distinct) < len(bag.distinct) + (each.kind == "numbers")
        and patterns.is_steady(each, bag)
    ]
    facts += bag_descriptions(measured, bag)
    is_alone = all(patterns.are_equivalent(column, each) for each in facts)
    return is_alone and not names.names_a_covariate(column.name)


def labels_instances(label: Column, bag: Column) -> bool:
    """Whether its 0 and 1 are mixed in too many of the positive bags for that to be a slip."""
    if not (classes := classes_of(label)).is_binary:
        return False
    lowest, highest = patterns.range_in_bags(classes.codes, bag.codes, len(bag.distinct))
    are_pure = (lowest == 1) & (np.bincount(bag.codes + 1)[1:] > 1)
    return bool(_PURE_BAGS_A_SLIP * (lowest != highest).sum() > are_pure.sum())


def _is_quantity(column: Column, n_bags: int) -> bool:
    """Whether its numbers are many and scattered, as ages are and the codes of classes are not."""
    if column.kind != "numbers" or len(column.distinct) <= max(2, min(_FEW_CLASSES, n_bags // 2)):
        return False
    lowest, highest = np.nanmin(column.numbers), np.nanmax(column.numbers)
    return bool(lowest > 1 and highest - lowest >= len(column.distinct))


def _most_classes(column: Column, n_bags: int) -> int:
    if column.is_binary or column.use == "annotation" or column.kind == "text":
        return min(_MOST_CLASSES, max(2, n_bags - 1))
    return min(_MOST_CLASSES, n_bags // 2)


def _plausible(table: Table, free: list[Column]) -> list[Column]:
    columns = table.columns
    near_ends = {*columns[:_LEADING], *columns[-_TRAILING:]}
    return [
        column
        for column in free
        if column.use != "metadata"
        and column.is_discrete
        and (
            len(columns) <= _NARROW
            or column in near_ends
            or column.kind == "text"
            or (table.has_header and not names.names_a_feature(column.name))
        )
    ]


def _at_the_ends(table: Table, bag: Column) -> set[Column]:
    """The first and last columns, and the bag's neighbours."""
    columns = list(table.columns)
    at = columns.index(bag)
    return {columns[0], columns[-1], *columns[max(at - 1, 0) : at + 2]}


def _holds_bags_together(column: Column, others: list[Column]) -> bool:
    """Whether its values come in runs, or fix those of a column that could be the label."""
    # A measurement with a few chance repeats does both.
    least_mean_size = 1.1 if column.kind == "text" else 1.5
    if len(column) < least_mean_size * len(column.distinct):
        return False
    return patterns.is_in_runs(column) or any(
        len(other.distinct) > 1 and _is_finer(column, other) for other in others
    )


def _is_finer(column: Column, other: Column) -> bool:
    return len(column.distinct) > len(other.distinct) and patterns.determines(column, other)


def _looks_like_ids(column: Column) -> bool:
    return column.kind == "text" or names.names_an_id(column.name)


def _first_of_equivalents(columns: list[Column]) -> list[Column]:
    """One of each set that makes the same bags, such as a name and a number; text if possible."""
    if len(columns) == 1:
        return columns
    chosen: list[Column] = []
    for column in sorted(columns, key=lambda column: (column.kind != "text", column.is_binary)):
        if not any(patterns.are_equivalent(column, other) for other in chosen):
            chosen.append(column)
    return chosen
