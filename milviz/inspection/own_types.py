"""The user's own types of instance, such as annotated cell types, in a metadata column."""

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags import Bags
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.inspection.columns import Variable, instance_columns
from milviz.runtime.wording import listed, shortened, words_of

MOST_TYPES = 300
_LIKELY = {"type", "celltype", "phenotype", "annotation", "cluster", "leiden", "louvain", "class"}
_PLACES = {"image", "slide", "section", "fov", "roi", "sample", "batch", "file", "fold", "split"}


def type_columns(bags: Bags) -> list[str]:
    """The columns that can serve as types, the likeliest first."""
    columns = [each for each in instance_columns(bags).values() if _holds_types(each, bags)]
    columns.sort(key=lambda each: (_LIKELY.isdisjoint(words_of(each.name)), -len(each.levels)))
    return [each.name for each in columns]


def _holds_types(column: Variable, bags: Bags) -> bool:
    """Not if it says where an instance came from, or if most of its values are one bag's alone."""
    words = words_of(column.name)
    is_place = _LIKELY.isdisjoint(words) and not _PLACES.isdisjoint(words)
    if is_place or column.type not in ("category", "ordered"):
        return False
    pairs = np.unique(column.codes * len(bags) + bags.bag_of_instance)
    return 1 < len(column.levels) <= MOST_TYPES and len(pairs) >= 2 * len(column.levels)


def own_types(bags: Bags, name: str) -> tuple[Ints, AnyArray]:
    """Each instance's place among the types, and those. Instances with none are "missing"."""
    if (column := instance_columns(bags).get(name)) is None:
        raise DataError(
            f"The instances have no metadata column {shortened(name)} that varies within a bag. "
            f"They have {listed(instance_columns(bags)) or 'none'}."
        )
    levels = column.levels
    if len(levels) > MOST_TYPES or (column.type == "number" and (levels % 1).any()):
        raise DataError(
            f"{shortened(name)} has {len(levels):,} different values, and holds no types. Those "
            f"are up to {MOST_TYPES} names or whole numbers."
        )
    if column.known.all():
        return column.codes, levels
    return column.codes, np.array([*map(level_text, levels.tolist()), "missing"])


def type_titles(name: str, types: AnyArray) -> list[str]:
    """A bare number reads better after the name of its column."""
    texts = map(level_text, types.tolist())
    return [f"{name} {text}" if text.lstrip("-").isdigit() else text for text in texts]
