"""Which bags each fold tests: drawn at random and repeated, or given by a column."""

from typing import NamedTuple

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.hold_out import folds_from_column
from milviz.bags.targets import Target
from milviz.errors import DataError
from milviz.runtime.checks import check_count

_SEEDS = 2**31 - 1


class Protocol(NamedTuple):
    folds: Ints
    """(repeats, bags)"""
    seeds: Ints
    """(repeats, folds)"""
    groups: AnyArray | None
    notes: tuple[str, ...]
    held_out: tuple[str, ...] = ()


def random_folds(
    bags: Bags, target: Target, repeats: int, folds: int, random: np.random.RandomState
) -> Protocol:
    """More repeats do not change the first ones."""
    check_count("folds", folds, least=2)
    found = grouping(bags)
    if found.notes:
        # The user chose the number of folds without knowing of these groups.
        folds = min(folds, target.most_folds(found.groups))
        if folds < 2:
            raise DataError(
                f"{' '.join(found.notes)} That leaves too few: cross-validation needs at least "
                f"{target.needs('groups')}. If the bags are independent, make each its own group."
            )
    drawn = [
        (target.draw_folds(found.groups, folds, random), random.randint(_SEEDS, size=folds))
        for _ in range(repeats)
    ]
    fold_of_bag, seeds = map(np.array, zip(*drawn, strict=True))
    return Protocol(fold_of_bag, seeds, found.groups, found.notes)


def held_out_folds(
    bags: Bags, target: Target, column: str, random: np.random.RandomState
) -> Protocol:
    """One repeat. A fold does not train on its test bags' copies, nor on their patients' bags."""
    held = folds_from_column(bags, column, target)
    found = grouping(bags if held.groups is None else bags.replace(groups=held.groups))
    seeds = random.randint(_SEEDS, size=(1, len(held.names)))
    return Protocol(held.folds[None], seeds, found.groups, found.notes + held.notes, held.names)
