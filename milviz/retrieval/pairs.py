"""Pairs of bags that are known to be similar or dissimilar: all that training needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from milviz.arrays import AnyArray, Bools, Ints
from milviz.bags import Bags
from milviz.errors import DataError


@dataclass(frozen=True)
class Pairs:
    """``positions`` has a row for each pair, with the places of its two bags."""

    positions: Ints
    similar: Bools

    @classmethod
    def none(cls) -> "Pairs":
        return cls(np.empty((0, 2), np.int64), np.empty(0, np.bool_))

    @classmethod
    def of(cls, verdicts: Mapping[tuple[int, int], bool]) -> "Pairs":
        positions = np.array(list(verdicts), np.int64).reshape(-1, 2)
        return cls(positions, np.array(list(verdicts.values()), np.bool_))

    def __len__(self) -> int:
        return len(self.similar)

    def __getitem__(self, chosen: AnyArray) -> "Pairs":
        return Pairs(self.positions[chosen], self.similar[chosen])

    def __add__(self, other: "Pairs") -> "Pairs":
        positions = np.vstack([self.positions, other.positions])
        return Pairs(positions, np.append(self.similar, other.similar))

    def without(self, positions: Ints) -> "Pairs":
        """The pairs that are no row of ``positions``, either way round."""
        own, others = (np.sort(each) @ [1 << 32, 1] for each in (self.positions, positions))
        return self[~np.isin(own, others)]

    def among(self, bags: Ints) -> "Pairs":
        """The pairs with both ends in ``bags``, which are sorted, as places in that list."""
        inside = self[np.flatnonzero(np.isin(self.positions, bags).all(axis=1))]
        return Pairs(np.searchsorted(bags, inside.positions), inside.similar)

    def partners(self, position: int) -> dict[int, bool]:
        """The bags that are paired with this one, and whether each is similar to it."""
        own = self[(self.positions == position).any(axis=1)]
        others = own.positions.sum(axis=1) - position
        return dict(zip(others.tolist(), own.similar.tolist(), strict=True))

    @property
    def has_both_kinds(self) -> bool:
        return bool(self.similar.any() and not self.similar.all())


def sample_pairs(labels: AnyArray, per_bag: int, random: np.random.Generator) -> Pairs:
    """For each bag, ``per_bag`` partners from its class and as many from the others.

    A bag draws no partner twice, and takes all of them where there are too few.
    """
    blocks = []
    for label in np.unique(labels):
        members, others = np.flatnonzero(labels == label), np.flatnonzero(labels != label)
        places = _distinct_draws(len(members), len(members) - 1, per_bag, random)
        places += places >= np.arange(len(members))[:, None]  # Steps over the bag itself.
        strangers = others[_distinct_draws(len(members), len(others), per_bag, random)]
        partners = np.hstack([members[places], strangers])
        blocks.append(np.column_stack([np.repeat(members, partners.shape[1]), partners.ravel()]))
    positions = np.concatenate(blocks)
    return Pairs(positions, labels[positions[:, 0]] == labels[positions[:, 1]])


def _distinct_draws(rows: int, choices: int, wanted: int, random: np.random.Generator) -> Ints:
    """Rows of distinct numbers below ``choices``, by Floyd's algorithm on all rows at once."""
    draws = np.empty((rows, min(wanted, choices)), np.int64)
    for column, top in enumerate(range(choices - draws.shape[1], choices)):
        drawn = random.integers(top + 1, size=rows)
        draws[:, column] = np.where((draws[:, :column] == drawn[:, None]).any(axis=1), top, drawn)
    return draws


def checked_pairs(
    bags: Bags, pairs: ArrayLike, similar: ArrayLike, places: Sequence[str] | None = None
) -> Pairs:
    """Pairs of positions, or of ids if they are text. ``places`` name the rows in messages."""
    try:
        table, marks = np.asarray(pairs), np.asarray(similar)
    except ValueError:
        raise DataError("pairs needs two bags in every row, and similar one value.") from None
    if table.size == 0:
        raise DataError("There are no pairs.")
    if table.ndim != 2 or table.shape[1] != 2:
        raise DataError(f"pairs has shape {table.shape}, but needs two bags in every row.")
    if marks.shape != (len(table),):
        raise DataError(f"There are {len(table)} pairs, but similar has shape {marks.shape}.")
    places = places or [f"Row {row} of pairs" for row in range(len(table))]
    for place, mark in zip(places, marks.tolist(), strict=True):
        if mark not in (0, 1):
            raise DataError(f"{place} has similar = {mark!r}. Use 1 or True, and 0 or False.")
    checked = Pairs(_positions(bags, table, places), marks.astype(bool))
    _check_consistent(bags, checked, places)
    return checked


def _positions(bags: Bags, table: AnyArray, places: Sequence[str]) -> Ints:
    rows = table.tolist()
    by_id = isinstance(rows[0][0], str)
    names = bags.ids.tolist() if by_id else range(len(bags))
    known = {name: position for position, name in enumerate(names)}
    shared = {name for position, name in enumerate(names) if known[name] != position}
    for place, row in zip(places, rows, strict=True):
        for name in row:
            if name in shared:
                raise DataError(f"{place} names bag {name}, but several bags have that id.")
            if name not in known:
                rule = "no bag has that id" if by_id else f"positions run from 0 to {len(bags) - 1}"
                raise DataError(f"{place} names bag {name}, but {rule}.")
    return np.array([[known[first], known[second]] for first, second in rows], np.int64)


def _check_consistent(bags: Bags, pairs: Pairs, places: Sequence[str]) -> None:
    first_seen: dict[tuple[int, int], int] = {}
    for row, (low, high) in enumerate(np.sort(pairs.positions, axis=1).tolist()):
        if low == high:
            raise DataError(f"{places[row]} pairs bag {bags.ids[low]} with itself.")
        earlier = first_seen.setdefault((low, high), row)
        if pairs.similar[earlier] != pairs.similar[row]:
            other = places[earlier][0].lower() + places[earlier][1:]
            raise DataError(
                f"{places[row]} contradicts {other}: bags {bags.ids[low]} and {bags.ids[high]} "
                "cannot be both similar and dissimilar."
            )
