"""Two small bags in a plane, as text that fits in an address: "0,0 1,2;3,1" holds three points."""

from milviz.bags import Bags
from milviz.errors import DataError

_MOST_CHARACTERS = 2000


def bags_from_text(text: str) -> Bags:
    """Bags A and B. A semicolon parts the bags, spaces the points, and a comma x from y."""
    arrays = [[point.split(",") for point in bag.split()] for bag in text.split(";")]
    if len(arrays) != 2 or len(text) > _MOST_CHARACTERS:
        raise DataError('Drawn points must be two short lists, such as "0,0 1,2;3,1".')
    return Bags(arrays, ["A", "B"], ["A", "B"], feature_names=["x", "y"], name="drawn")


def bags_to_text(bags: Bags) -> str:
    return ";".join(" ".join(f"{x:g},{y:g}" for x, y in bag) for bag in bags)
