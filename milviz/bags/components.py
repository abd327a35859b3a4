"""Features that are principal components are known by their names, such as "PC 3 #a1b2c3".

Names follow features through every fold, selection, file and table. The mark tells one projection
from another, so whatever matches features by name refuses components that were fitted apart.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from milviz.arrays import AnyArray
from milviz.errors import DataError

_NAME = re.compile(r"PC [0-9]+ (#[0-9a-f]{6})")


def component_names(count: int, digest: str) -> list[str]:
    return [f"PC {number + 1} #{digest[:6]}" for number in range(count)]


def component_sets(names: Iterable[str]) -> list[list[int]]:
    """The positions of each set of components: names that differ only in their numbers."""
    sets = defaultdict(list)
    for at, name in enumerate(names):
        if "#" in name and _NAME.search(name):
            sets[_NAME.sub(r"\1", name)].append(at)
    return list(sets.values())


def check_same_components(given: AnyArray, fitted: AnyArray) -> None:
    ours, theirs = (set(_NAME.findall("\n".join(names.tolist()))) for names in (given, fitted))
    if ours and theirs and ours.isdisjoint(theirs):
        raise DataError(
            "These bags have principal components of their own, which do not match those of the "
            "first bags. Read their file like the first one (like=), to get the same components."
        )


def component_notes(names: Iterable[str]) -> tuple[str, ...]:
    """What a result on these features must say."""
    note = (
        "The features are principal components, which keep their own scale. They were fitted "
        "without labels, on a sample of all the bags that were first read, test bags included."
    )
    return (note,) if component_sets(names) else ()
