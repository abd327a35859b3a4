"""Folds from a metadata column: each site in turn, or a training and a test set as they stand."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from milviz.arrays import AnyArray, Bools, Ints
from milviz.bags import Bags
from milviz.bags.targets import Target
from milviz.bags.types import known
from milviz.errors import DataError
from milviz.runtime.wording import listed, shortened

TRAINING_ONLY, UNUSED = -1, -2
"""In place of a fold's number, for a bag that is never tested."""

_TRAINING = ("train", "training", "trainval", "discovery", "development")
_VALIDATION = ("val", "valid", "validation", "dev")
_MOST_JOINED_FOLDS = 10


class HeldOut(NamedTuple):
    """Each bag's fold, the values that each fold holds out, and what the user must know of them."""

    folds: Ints
    names: tuple[str, ...]
    notes: tuple[str, ...]
    groups: AnyArray | None = None
    """The column itself, where the label is one of its values and not of single bags."""


def folds_from_column(bags: Bags, column: str, target: Target) -> HeldOut:
    """A fold for each value of the column. A bag with no value is unused."""
    values, given = _checked_column(bags, column)
    levels, codes = np.unique(values[given], return_inverse=True)
    fold_of_level, names = _roles([str(level).removesuffix(".0") for level in levels])
    folds = np.full(len(bags), UNUSED)
    folds[given] = fold_of_level[codes]
    tested, name = folds >= 0, shortened(column)
    if lacking := target[tested].lacks(target):
        raise DataError(f"The test bags of {name} lack {lacking}, so they cannot be scored.")
    for number, value in enumerate(names):
        _check_split(bags, target, *sides(folds, number), f"{name} = {value}")
    scored = replace(target[tested], sites=None).scored(folds[tested])
    if _is_too_little(scored, target[tested]):
        return _joined(folds, names, target, name)._replace(groups=_as_groups(values, given))
    notes = []
    if left_out := [names[each] for each in np.unique(folds[tested][~scored])]:
        notes.append(
            f"Any {name} with {'one class only' if len(target.classes) else 'no early event'} "
            f"cannot be scored, and does not count in the {target.score_name}: {listed(left_out)}."
        )
    return HeldOut(folds, tuple(names), tuple(notes))


def sides(folds: Ints, number: int, groups: AnyArray | None = None) -> tuple[Bools, Bools]:
    """The training bags and the test bags of one fold. No tested group's bag is trained on."""
    tested = folds == number
    related = tested if groups is None else np.isin(groups, groups[tested])
    return ~related & (folds != UNUSED), tested


def _checked_column(bags: Bags, column: str) -> tuple[AnyArray, Bools]:
    if column not in bags.metadata:
        choice = f"Choose from {listed(bags.metadata, 20)}." if bags.metadata else "They have none."
        raise DataError(f"These bags have no metadata column {column!r} to hold out. {choice}")
    values = bags.metadata[column]
    given = known(values)
    if values.dtype.kind == "f" and (values[given] % 1).any():
        raise DataError(f"{column} holds measured values. Hold out a column such as a site.")
    if len(np.unique(values[given])) < 2:
        raise DataError(f"{column} needs two values or more: one to hold out, one to train on.")
    return values, given


def _as_groups(values: AnyArray, given: Bools) -> AnyArray:
    return np.where(given, values.astype(str), "none")


def _is_too_little(scored: Bools, target: Target) -> bool:
    """Whether most bags, or most of some class, are in folds that cannot be scored."""
    by_class = (scored[target.strata == each] for each in target.classes)
    return any(each.mean() < 0.5 for each in (scored, *by_class))


def _joined(folds: Ints, names: list[str], target: Target, column: str) -> HeldOut:
    """Values of different classes held out together, so that one model scores both sides."""
    tested, joined = folds >= 0, folds.copy()
    count = min(target[tested].most_folds(folds[tested]), _MOST_JOINED_FOLDS)
    joined[tested] = target[tested].draw_folds(folds[tested], count, 0) if count > 1 else 0
    together = (np.unique(folds[joined == fold]) for fold in range(joined.max() + 1))
    note = f"One {column} can seldom be scored alone, so several are held out together."
    return HeldOut(joined, tuple(listed(np.array(names)[each], 3) for each in together), (note,))


def _roles(names: list[str]) -> tuple[Ints, list[str]]:
    words = np.array(["".join(filter(str.isalnum, name)).lower() for name in names])
    training, validation = np.isin(words, _TRAINING), np.isin(words, _VALIDATION)
    if not training.any() or training.all():
        return np.arange(len(names)), names
    # A validation set is for tuning, unless it is all that there is to test on.
    test = ~training & ~validation if (~training & ~validation).any() else validation
    folds = np.where(training, TRAINING_ONLY, np.where(test, test.cumsum() - 1, UNUSED))
    return folds, np.array(names)[test].tolist()


def _check_split(bags: Bags, target: Target, train: Bools, test: Bools, held: str) -> None:
    if bags.groups is not None and len(
        both := np.intersect1d(bags.groups[train], bags.groups[test])
    ):
        raise DataError(
            f"Group {listed(both, 3)} has bags with {held} and training bags too, so the test "
            "would not be on new groups. Correct the column, or leave the groups out."
        )
    if lacking := target[train].lacks(target):
        raise DataError(
            f"With {held} held out, the training bags lack {lacking}. "
            "This column and the label cannot be told apart."
        )
