"""Finding by name: a bag by its id, and the values of a Series or DataFrame by their index."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.runtime.wording import listed, shortened

BagKey = int | np.integer[Any] | str
"""A number is a bag's position, and text is its id, even text such as "7"."""


def position_of(ids: AnyArray, bag: BagKey) -> int:
    if not isinstance(bag, str):
        if not -len(ids) <= bag < len(ids):
            hint = f' For the bag with that id, give "{bag}".' * (str(bag) in ids)
            raise IndexError(f"There is no bag at position {bag}: there are {len(ids)}.{hint}")
        return operator.index(bag) % len(ids)
    if len(found := np.flatnonzero(ids == bag)) != 1:
        cause = f"{len(found)} bags have" if len(found) else "No bag has"
        raise DataError(f"{cause} the id {shortened(bag)}. The ids are {listed(ids)}.")
    return int(found[0])


def positions_of(ids: AnyArray, key: Any) -> Ints:
    """Of a slice, a mask, or several positions or ids."""
    if np.asarray(key).dtype.kind in "UTO" and not isinstance(key, slice):
        key = [position_of(ids, each) for each in key]
    return np.asarray(np.arange(len(ids))[key])


def by_positions(ids: AnyArray, pairs: Mapping[Any, Any]) -> dict[Any, Any]:
    """A mapping from pairs of bags, with a position in place of each id."""
    return {
        tuple(position_of(ids, bag) if isinstance(bag, str) else bag for bag in pair): value
        for pair, value in pairs.items()
    }


def by_index(key: str, values: Any, names: Any, unit: str, places: Ints | None) -> Any:
    """``values`` in the order of ``names``: the bags' ids, the instances' names, or None.

    An index that only numbers the rows says nothing. That is also so when it has been cut with the
    bags, as scikit-learn does, and holds the ``places`` that these had in the whole set.
    """
    if not hasattr(values, "iloc"):
        return values
    index = values.index
    is_numbering = index.name is None and index.dtype.kind in "iu" and index.is_unique
    is_default = getattr(index, "step", 0) == 1 and index.start == 0
    if is_numbering and (is_default or (places is not None and np.array_equal(index, places))):
        return values
    if hasattr(names, "iloc") and index.equals(names.index):
        return values
    wanted = [] if names is None else [level_text(name) for name in np.asarray(names).tolist()]
    given = [level_text(name) for name in index.tolist()]
    if given == wanted:
        return values
    # Bags without ids are numbered, but those are not the numbers of some table's rows.
    if index.name is None and wanted == [str(at) for at in range(len(wanted))]:
        wanted = []
    rows = {name: at for at, name in enumerate(given)}
    absent = [name for name in wanted if name not in rows]
    if wanted and not absent and index.is_unique:
        return values.iloc[[rows[name] for name in wanted]]
    # What a filter leaves of the default index, unless it reads as the names with a slip in them.
    is_filtered = index.is_monotonic_increasing and 2 * len(absent) >= len(wanted)
    if is_numbering and (is_filtered or (not wanted and index.max() >= len(index))):
        return values
    if not wanted:
        cause = f"the {unit} have no names to match it with"
    elif absent:
        cause = f"it lacks the {unit} {listed(absent, 3)}"
    else:
        cause = f"it has {listed(index[index.duplicated()].unique(), 3)} more than once"
    raise DataError(
        f"{key} is matched by its index ({listed(given, 3)}), but {cause}. Index it by the names "
        f"of the {unit}, or pass .to_numpy() of each column if the rows are in the right order."
    )
