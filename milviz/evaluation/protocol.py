"""Which bags each fold tests: drawn at random and repeated, or given by a column."""

from typing import NamedTuple

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.hold_out import folds_from_column, sides
from milviz.bags.sites import FEWEST_BAGS, site_notes
from milviz.bags.targets import Target
from milviz.errors import DataError
from milviz.runtime.checks import check_count
from milviz.runtime.wording import listed, shortened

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


def within_sites(protocol: Protocol, target: Target, column: str | None) -> Protocol:
    """The same folds, checked for bags that can be compared, and with notes on the sites."""
    folds, tested = protocol.folds, protocol.folds[0] >= 0
    if not target[tested].can_score(folds[:, tested]):
        where = "fold" if column is None else f"{shortened(column)} in any fold"
        raise DataError(
            f"No {where} has test bags that differ in their label, so there is no "
            f"{target.score_name}. Use fewer folds, unless this column settles the label."
        )
    if column is None or target.sites is None:
        return protocol
    names, codes = np.unique(target.sites, return_inverse=True)
    brought = np.zeros(len(names), np.int64)
    for fold in range(folds.max() + 1):
        trained, own = (np.bincount(codes, at) for at in sides(folds[0], fold, protocol.groups))
        brought = np.maximum(brought, own * (trained < FEWEST_BAGS))
    notes = site_notes(column, names[brought > 0], brought[brought > 0])
    return protocol._replace(notes=protocol.notes + notes + unscored_sites(target, column))


def unscored_sites(target: Target, column: str | None) -> tuple[str, ...]:
    """A note on the sites that have no two bags to compare."""
    if target.sites is None or len(target.classes) > 2:
        return ()
    alike = [name for name in np.unique(target.sites) if target[target.sites == name].lacks(target)]
    note = (
        f"Any {shortened(column)} whose bags do not differ in their label does not count in "
        f"the {target.score_name}: {listed(name or 'none given' for name in alike)}."
    )
    return (note,) if alike else ()
