"""Which instances were seen together, where a bag holds several images, and at what depth."""

import re
from collections.abc import Mapping

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.runtime.wording import words_of

_IMAGE = re.compile(
    r"(\w*image|img|picture|roi|region|fov|field|fieldofview|core|spot|tile|slide|section|scan|"
    r"sample|file|well|acquisition|frame)(id|name|number|no|nr|num|index)?"
)
_POSITION = re.compile("pos|cent|coord|location|spatial|global")
# With fewer instances to a value, a column names instances, as a slide's "tile" does.
_FEWEST_AN_IMAGE = 4


def names_an_image(name: str) -> bool:
    """Whether it is such as "ROI", "ImageNumber" or "tma_core_id"."""
    words = words_of(name)
    return any(_IMAGE.fullmatch("".join(words[at:])) for at in range(len(words)))


def names_a_depth(name: str) -> bool:
    """Whether it is such as "z" or "Centroid Z µm", and not "z score"."""
    words = words_of(name)
    return "z" in words and (len(words) == 1 or any(map(_POSITION.match, words)))


def image_columns(owners: Ints, columns: Mapping[str, AnyArray]) -> list[str]:
    """Those that divide the bags, and are named like images or have each value in just one bag."""
    found = []
    for name, values in columns.items():
        if names_an_image(name) or values.dtype.kind in "UO":
            pieces = divided(owners, values).max() + 1
            is_dividing = owners.max() + 1 < pieces <= len(values) / _FEWEST_AN_IMAGE
            if is_dividing and (names_an_image(name) or pieces == len(np.unique(values))):
                found.append(name)
    return found


def divided(codes: Ints, values: AnyArray) -> Ints:
    """A number from 0 for each combination of a code and a value."""
    levels, own = np.unique(values, return_inverse=True)
    return np.unique(codes * len(levels) + own, return_inverse=True)[1]
