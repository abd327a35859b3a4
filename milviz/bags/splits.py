"""Folds and held-out queries. Classes are spread evenly, and a group stays on one side."""

import numpy as np

from milviz.arrays import AnyArray, Bools, Ints
from milviz.bags import Bags
from milviz.errors import DataError
from milviz.runtime.checks import check_count

Split = tuple[Ints, Ints]
"""The positions of the training bags and of the test bags."""
Random = int | np.random.RandomState | None


def stratified_folds(
    labels: AnyArray,
    groups: AnyArray | None,
    folds: int,
    random_state: Random = None,
) -> Ints:
    """The fold, from 0, in which each bag is tested. With two classes every fold holds both."""
    _check(labels, groups, folds)
    random = _random(random_state)
    classes = _codes(labels)
    if groups is not None:
        return _place_groups(classes, _codes(groups), folds, random)
    return _deal(classes, folds, random)


def spread_folds(
    values: AnyArray, groups: AnyArray | None, folds: int, random_state: Random
) -> Ints:
    """``stratified_folds`` for numbers: every fold gets low values and high ones."""
    check_count("folds", folds, least=2)
    units, random = left_out_together(len(values), groups), _random(random_state)
    means = np.bincount(units, values) / np.bincount(units)
    if len(means) < folds:
        unit = "bags" if groups is None else "groups"
        raise DataError(f"There are fewer {unit} than folds: {len(means)} for {folds}.")
    ranks = np.argsort(np.lexsort((random.permutation(len(means)), means)))
    return _deal(ranks // folds, folds, random)[units]


def _random(random_state: Random) -> np.random.RandomState:
    # NumPy keeps RandomState's stream fixed, so a seed names the same folds in every installation.
    if isinstance(random_state, np.random.RandomState):
        return random_state
    return np.random.RandomState(random_state)


def inner_splits(
    y: AnyArray, groups: AnyArray | None, folds: int = 3, random_state: Random = 0
) -> list[Split]:
    """Splits of training bags for choosing a parameter, with both classes on both sides.

    Small classes give fewer folds, and a class of one bag or one group gives none: the caller
    then keeps its default. Floats are taken as numbers, and not as classes.
    """
    if y.dtype.kind == "f":
        folds = min(folds, len(set(left_out_together(len(y), groups))) // 2)
        return splits_of(spread_folds(y, groups, folds, random_state)) if folds > 1 else []
    folds = min(folds, most_folds(y, groups))
    return splits_of(stratified_folds(y, groups, folds, random_state)) if folds > 1 else []


def splits_of(fold_of_bag: Ints) -> list[Split]:
    return [
        (np.flatnonzero(fold_of_bag != fold), np.flatnonzero(fold_of_bag == fold))
        for fold in range(fold_of_bag.max() + 1)
    ]


def most_folds(labels: AnyArray, groups: AnyArray | None) -> int:
    """The largest number of folds that can each hold every class."""
    counts = _units_by_class(labels, groups)
    return min(counts.values()) if len(counts) > 1 else 0


def left_out_together(n_bags: int, groups: AnyArray | None) -> Ints:
    """A code for each bag. Leave-one-out must hide from a bag all that share its code."""
    return np.arange(n_bags) if groups is None else _codes(groups)


def _codes(values: AnyArray) -> Ints:
    """Numbers in order of first appearance, so that renaming classes or groups changes nothing."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes].astype(np.int64)


def _units_by_class(labels: AnyArray, groups: AnyArray | None) -> dict[object, int]:
    units = left_out_together(len(labels), groups)
    return {label: len(np.unique(units[labels == label])) for label in np.unique(labels).tolist()}


def _check(labels: AnyArray, groups: AnyArray | None, folds: int) -> None:
    check_count("folds", folds, least=2)
    counts = _units_by_class(labels, groups)
    if len(counts) < 2:
        raise DataError(f"All bags are in one class, {labels[0]}. This needs at least two classes.")
    label, count = min(counts.items(), key=lambda item: item[1])
    if count >= folds:
        return
    unit = "bag" if groups is None else "group"
    among = f" of the {len(labels)}" if groups is None else ""
    remedy = (
        f"Use at most {count} folds."
        if count > 1
        else f"Cross-validation needs at least 2 {unit}s of each class."
    )
    raise DataError(
        f"There are fewer {unit}s than folds: class {label} has {count}{among} "
        f"{unit}{'s' if count > 1 or among else ''}, and each of the {folds} folds needs one. "
        f"{remedy}"
    )


def _place_groups(classes: Ints, groups: Ints, folds: int, random: np.random.RandomState) -> Ints:
    """Give each group, the largest first, to the fold that has least of the group's classes."""
    shares = np.zeros((groups.max() + 1, classes.max() + 1))
    np.add.at(shares, (groups, classes), 1 / np.bincount(classes)[classes])
    # Mixed groups go first: after them, the others can always fill a fold's missing class.
    order = np.lexsort(
        (random.permutation(len(shares)), -shares.sum(axis=1).round(12), -(shares > 0).sum(axis=1))
    )
    held = np.zeros((folds, shares.shape[1]))
    fold_of_group = np.empty(len(shares), np.int64)
    for group in order:
        fills = ((held == 0) & (shares[group] > 0)).sum(axis=1)
        crowding = (held @ shares[group]).round(12)
        fold = np.lexsort((random.permutation(folds), crowding, -fills))[0]
        fold_of_group[group] = fold
        held[fold] += shares[group]
    return fold_of_group[groups]


PROTOCOLS = {"halves": "Two halves", "folds": "10 folds"}
_FOLDS = 10
_FEWEST_BAGS_FOR_HALVES = 500


def choose_protocol(bags: Bags, protocol: str) -> str:
    """For "auto", the paper's habit: halves of a large set (COREL), folds of a small one (MUSK)."""
    if protocol == "auto":
        return "halves" if len(bags) >= _FEWEST_BAGS_FOR_HALVES else "folds"
    if protocol not in PROTOCOLS:
        raise DataError(f"protocol is {protocol!r}, but must be auto, {' or '.join(PROTOCOLS)}.")
    return protocol


def query_splits(bags: Bags, protocol: str, random: np.random.Generator) -> list[Split]:
    """The database and the queries of each round of one repeat."""
    if protocol == "halves":
        return [hold_out(bags, 2, random)]
    if (count := len(np.unique(left_out_together(len(bags), bags.groups)))) < _FOLDS:
        unit = "bags" if bags.groups is None else "groups"
        raise DataError(
            f"There are fewer {unit} than folds: {count} for {_FOLDS}. Split them in halves."
        )
    return splits_of(_deal_groups(bags, _FOLDS, random))


def hold_out(bags: Bags, one_in: int, random: np.random.Generator) -> Split:
    """A database, and about one bag in ``one_in`` as queries. Labels are not needed."""
    parts = _deal_groups(bags, one_in, random)
    if not parts.any():
        unit = "bag" if bags.groups is None else "group"
        raise DataError(f"There is only one {unit}, so none can be held out as a query.")
    return splits_of(parts)[-1]


def set_aside(bags: Bags, share: float, random: np.random.Generator) -> Bools:
    """Which bags are in a random ``share`` of the groups. It reads no labels, so pairs suffice."""
    units = np.arange(len(bags)) if bags.groups is None else bags.groups
    distinct = random.permutation(np.unique(units))
    return np.isin(units, distinct[: round(share * len(distinct))])


def _deal_groups(bags: Bags, parts: int, random: np.random.Generator) -> Ints:
    """Deal whole groups by their first bag's class, which may have fewer groups than ``parts``."""
    units = left_out_together(len(bags), bags.groups)
    _, first_bags = np.unique(units, return_index=True)
    classes = np.zeros(len(bags)) if bags.labels is None else bags.labels
    return _deal(classes[first_bags], parts, random)[units]


def _deal(
    classes: AnyArray, parts: int, random: np.random.Generator | np.random.RandomState
) -> Ints:
    """Shuffle, and deal out in turn, class by class."""
    order = random.permutation(len(classes))
    return np.argsort(order[np.argsort(classes[order], kind="stable")]) % parts
