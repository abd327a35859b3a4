"""A pandas Series or DataFrame says by its index whose values it holds, in whatever order."""

from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.runtime.wording import listed


def by_index(key: str, values: Any, names: Any, unit: str) -> Any:
    """``values`` in the order of ``names``: the bags' ids, the instances' names, or None.

    An index that only numbers the rows says nothing, and neither does what has no index.
    """
    if not hasattr(values, "iloc"):
        return values
    index = values.index
    is_numbering = index.name is None and index.dtype.kind in "iu" and index.is_monotonic_increasing
    is_default = is_numbering and getattr(index, "step", 0) == 1 and index.start == 0
    if is_default or (hasattr(names, "iloc") and index.equals(names.index)):
        return values
    wanted = [] if names is None else [level_text(name) for name in np.asarray(names).tolist()]
    given = [level_text(name) for name in index.tolist()]
    if given == wanted:
        return values
    # Bags without ids are numbered, but those are not the numbers of some table's rows.
    if index.name is None and wanted == [str(at) for at in range(len(wanted))]:
        wanted = []
    places = {name: at for at, name in enumerate(given)}
    absent = [name for name in wanted if name not in places]
    if wanted and not absent and len(places) == len(given):
        return values.iloc[[places[name] for name in wanted]]
    # What a filter or a fold leaves of the default index, unless it reads as the names with a slip.
    is_unrelated = 2 * len(absent) >= len(wanted) or _is_shifted(np.asarray(index), wanted)
    if is_numbering and index.is_unique and is_unrelated:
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


def _is_shifted(rows: AnyArray, names: list[str]) -> bool:
    """Whether the names count from 1 where the rows count from 0."""
    return names == (rows + 1).astype(str).tolist()
